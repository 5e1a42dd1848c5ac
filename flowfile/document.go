package flowfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weir/weir/tuple"
)

const (
	maxFileSize = 1 << 20
	// maxExpansion bounds what aliases, and apart from them parameters, may blow a file up to.
	maxExpansion = 4 * maxFileSize
	maxDepth     = 64
)

// lineBreaks are those that YAML counts.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// document checks a file's YAML for what the parser accepts, but nobody can have meant.
type document struct {
	path  string
	lines [][]rune
	// sizes has the expanded size of each anchored node that has been checked to its end.
	sizes map[*yaml.Node]int
}

func parseDocument(path string, content []byte) (*yaml.Node, error) {
	if len(content) > maxFileSize {
		return nil, mistake(path, 1, errors.New("the file is over the limit of 1 MB for a flow file: is it data?"))
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil {
		return nil, mistake(path, 1, err)
	}
	roots, err := decode(text)
	switch {
	case err != nil:
		return nil, syntaxError(path, text, err)
	case len(roots) == 0:
		return nil, mistake(path, 1, errors.New("the flow file is empty: it needs sources and sinks"))
	case len(roots) > 1:
		return nil, mistake(path, roots[1].Line, errors.New("a second YAML document starts here: put each flow in a file of its own"))
	}
	d := document{path: path, sizes: map[*yaml.Node]int{}}
	for line := range strings.SplitSeq(lineBreaks.Replace(text), "\n") {
		d.lines = append(d.lines, []rune(line))
	}
	_, err = d.check(roots[0], 0)
	return roots[0], err
}

// decode returns the root of each document that is not empty.
func decode(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err == io.EOF {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, slices.DeleteFunc(document.Content, isBlank)...)
	}
}

// isBlank reports whether nothing at all was written for a value.
func isBlank(n *yaml.Node) bool { return isNull(n) && n.Value == "" }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

// check returns about how many bytes a node would take with its aliases written out.
func (d *document) check(n *yaml.Node, depth int) (size int, err error) {
	if n.Kind == yaml.AliasNode {
		size, complete := d.sizes[n.Alias]
		if !complete {
			return 0, mistake(d.path, n.Line, fmt.Errorf("the anchor %q contains itself", n.Value))
		}
		return size, nil
	}
	if depth > maxDepth {
		return 0, mistake(d.path, n.Line, fmt.Errorf("lists and mappings are nested more than %d deep", maxDepth))
	}
	if d.lostItsNot(n) {
		return 0, mistake(d.path, n.Line, errors.New(leadingNot))
	}
	if cut := cutAtComma(n); cut != nil {
		return 0, mistake(d.path, cut.Line, fmt.Errorf("YAML cut the value %s at a comma: put the whole value in single quotes", tuple.Excerpt(cut.Value)))
	}
	size = 1 + len(n.Value)
	for _, child := range n.Content {
		more, err := d.check(child, depth+1)
		if err != nil {
			return 0, err
		}
		if size += more; size > maxExpansion {
			return 0, mistake(d.path, child.Line, errors.New("aliases expand the file to over the limit of 4 MB"))
		}
	}
	if n.Anchor != "" {
		d.sizes[n] = size
	}
	return size, nil
}

const leadingNot = "YAML takes a leading ! for a tag, so put the whole value in single quotes, as in '!(a == b)'"

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge"}

// lostItsNot reports whether a value starts with a ! that YAML read as a tag. The parser keeps no trace of the one in
// "! done", which would silently mean "done", so that takes a look at the text.
func (d *document) lostItsNot(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains(standardTags, n.Tag)
	}
	if n.Kind != yaml.ScalarNode || n.Line < 1 || n.Line > len(d.lines) || n.Column < 1 {
		return false
	}
	line := d.lines[n.Line-1]
	at := n.Column - 1
	if n.Anchor != "" {
		for at += len("&") + len(n.Anchor); at < len(line) && (line[at] == ' ' || line[at] == '\t'); {
			at++
		}
	}
	return at < len(line) && line[at] == '!'
}

// cutAtComma finds the "round(a" of {x: round(a, 2)}, whose rest became a key without a value.
func cutAtComma(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.MappingNode || n.Style&yaml.FlowStyle == 0 {
		return nil
	}
	for i := 1; i+2 < len(n.Content); i += 2 {
		v := n.Content[i]
		unclosed := strings.Count(v.Value, "(") > strings.Count(v.Value, ")") || strings.Count(v.Value, `"`)%2 == 1
		if isPlain(v) && unclosed && isBlank(n.Content[i+2]) {
			return v
		}
	}
	return nil
}

// syntaxError finds the line at fault, as the first one with which the file gives this error. The parser's own is
// often where the enclosing block starts, or missing.
func syntaxError(path, text string, failure error) error {
	lines := strings.SplitAfter(lineBreaks.Replace(text), "\n")
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, err := decode(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == failure.Error()
	})
	problem := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(failure.Error(), "")
	return mistake(path, at+1, fmt.Errorf("this is not valid YAML (%s): %s", problem, syntaxHint(problem, lines[at])))
}

func syntaxHint(problem, line string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(problem, "UTF-8") || strings.Contains(problem, "control characters") || strings.Contains(problem, "invalid Unicode character"):
		return "save the file as UTF-8 text"
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	case strings.Contains(line, "\u00a0"):
		return "the line has a no-break space, as text copied from a web page may: type plain spaces"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fences around it"
	case strings.Contains(line, ": !"):
		return leadingNot
	case strings.Contains(problem, "escape") || strings.Contains(problem, "hexdecimal"):
		return "put the value in single quotes, where a backslash is plain text"
	}
	return "check the indentation and brackets, and put a value in single quotes if it has any of , : ? { } [ ] # or starts with a quote or a sign"
}
