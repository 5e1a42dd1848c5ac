package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/parser/utils"

	"github.com/weir/weir/tuple"
)

var reservedWords = []string{
	"$env", "params", "nil", "true", "false", "not", "and", "or", "in", "matches", "contains", "startsWith", "endsWith",
	"let", "if", "else",
}

// isPlainName reports whether a field can be written without $env.
func isPlainName(name string) bool {
	return utils.IsValidIdentifier(name) && !slices.Contains(reservedWords, name)
}

// isAwkwardName reports whether text needs $env, and is not just as likely to be a number or an operator.
func isAwkwardName(name string) bool {
	return !utils.IsValidIdentifier(name) && strings.ContainsFunc(name, unicode.IsLetter)
}

const quotedPattern = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`"

var (
	quoted = regexp.MustCompile(quotedPattern)
	// betweenNames matches what the names of columns seldom hold.
	betweenNames = regexp.MustCompile(quotedPattern +
		`|[,<>=!?:*+|]|&&|\w+\(|\s[-/]\s|\s%\s+\w+|\b(?:and|or|not|contains|startsWith|endsWith|matches)\b|\bin\s*\[|$`)
)

// misreadField reports a field whose name stands in source as it is, where it reads as something else.
func misreadField(source string, in tuple.Fields) error {
	source = quoted.ReplaceAllString(source, `""`)
	longest := ""
	for _, name := range in.Names() {
		if len(name) <= len(longest) || !isAwkwardName(name) || !standsIn(source, name) {
			continue
		}
		// Beside the fields a and b, a-b is more likely to be their difference.
		if alone := From(name); alone.err == nil {
			if _, err := bind(alone, in); err == nil {
				continue
			}
		}
		longest = name
	}
	if longest == "" {
		return nil
	}
	return fmt.Errorf("%q is not a plain name: write %s for that field", longest, Field(longest))
}

// standsIn reports whether source holds name, and not only inside longer words.
func standsIn(source, name string) bool {
	const edge = `[^\pL\pN_]`
	if !strings.Contains(source, name) {
		return false
	}
	found, _ := regexp.MatchString(edge+regexp.QuoteMeta(name)+edge, " "+source+" ") // A name may not be UTF-8.
	return found
}

// nameAround returns the text around a byte of source, if it could be a field's awkward name.
// It is a guess, since syntax is checked before any field is known.
func nameAround(source string, at int) (name string, found bool) {
	start := 0
	for _, between := range betweenNames.FindAllStringIndex(source, -1) {
		if at <= between[0] {
			name = source[start:between[0]]
			break
		}
		if start = between[1]; at < start {
			return "", false
		}
	}
	name = strings.TrimLeft(name, "(- \t\n")
	for name = strings.TrimSpace(name); strings.HasSuffix(name, ")") && strings.Count(name, ")") > strings.Count(name, "("); {
		name = strings.TrimSpace(name[:len(name)-1])
	}
	return name, isAwkwardName(name) && !strings.ContainsAny(name, "\n\"'`")
}

func ifField(name string) string {
	return fmt.Sprintf("if %s is a field, write %s", tuple.Excerpt(name), Field(name).brief())
}
