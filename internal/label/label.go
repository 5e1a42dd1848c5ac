// Package label spells the names of fields in the descriptions of operators. People read those in plans, and they are
// hashed too, so different names are never spelt alike.
package label

import (
	"strconv"
	"strings"
	"unicode"
)

// Name quotes a name unless it is one word, which may follow the "-" of a descending order or be a hidden name's.
func Name(name string) string {
	word := strings.TrimPrefix(name, "-")
	if inner, opens := strings.CutPrefix(name, "‹"); opens && strings.HasSuffix(inner, "›") {
		word = strings.ReplaceAll(strings.TrimSuffix(inner, "›"), " ", "_")
	}
	for i, r := range word {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return strconv.Quote(name)
		}
	}
	if word == "" {
		return strconv.Quote(name)
	}
	return name
}

// List spells names as a flow file does: [a, "b c"].
func List(names []string) string {
	spelt := make([]string, len(names))
	for i, name := range names {
		spelt[i] = Name(name)
	}
	return "[" + strings.Join(spelt, ", ") + "]"
}

// Pattern quotes a regular expression, without doubling its backslashes where it can.
func Pattern(pattern string) string {
	if strconv.CanBackquote(pattern) {
		return "`" + pattern + "`"
	}
	return strconv.Quote(pattern)
}
