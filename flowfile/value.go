package flowfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// value is a part of the file. Reading it as the wrong kind of thing records a mistake; reading an absent one does not.
// Both give the zero value.
type value struct {
	b *builder
	// node is never an alias. It is nil if the value is absent.
	node *yaml.Node
	// label is what messages call the value.
	label string
	// line is that of its key, if it has one.
	line int
}

func (v value) child(n *yaml.Node, label string, line int) value {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return value{b: v.b, node: n, label: label, line: line}
}

func (v value) given() bool { return v.node != nil }

func (v value) is(kind yaml.Kind) bool { return v.given() && v.node.Kind == kind }

func (v value) place() tuple.Place { return tuple.Place{File: v.b.path, Line: int64(v.line)} }

// fail records a mistake, unless err is nil or there has been one.
func (v value) fail(err error) {
	if err != nil && v.b.err == nil {
		v.b.err = mistake(v.b.path, v.line, err)
	}
}

func (v value) failf(format string, args ...any) { v.fail(fmt.Errorf(format, args...)) }

// raw returns a scalar as it was typed, so that 007 and 1.50 stay as they are.
func (v value) raw() string {
	switch {
	case !v.given():
	case !v.is(yaml.ScalarNode):
		v.failf("%s must be a single value: if it is one, put it in single quotes", v.label)
	case isBlank(v.node):
		v.failf("%s has no value: if it starts with # or YAML cut it at a comma, put it in single quotes", v.label)
	default:
		return v.node.Value
	}
	return ""
}

// word is text where null is a name like any other, as in a list of fields.
func (v value) word() string { return v.substitute(v.raw()) }

// text returns a scalar with its parameters replaced.
func (v value) text() string {
	word := v.word()
	if v.given() && isNull(v.node) {
		v.failf("%s cannot be null: give it a value, leave it out, or put the word in quotes", v.label)
	}
	return word
}

// name is text that cannot be empty.
func (v value) name() string {
	word := v.word()
	if v.given() && word == "" {
		v.failf("%s cannot be empty", v.label)
	}
	return word
}

// items returns a list's items. Anything else stands for a list of itself.
func (v value) items() []value {
	if !v.given() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{v}
	}
	items := make([]value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.child(n, "an item of "+v.label, n.Line)
	}
	return items
}

func (v value) words() []string {
	var words []string
	for _, item := range v.items() {
		words = append(words, item.word())
	}
	return words
}

// someWords is words for a list that cannot be empty.
func (v value) someWords() []string {
	words := v.words()
	if v.given() && len(words) == 0 {
		v.failf("%s cannot be an empty list", v.label)
	}
	return words
}

// choice returns one of some words, or "" if the value is absent.
func (v value) choice(words ...string) string {
	word := v.text()
	if v.given() && !slices.Contains(words, word) {
		v.fail(suggest.Unknown(v.label, word, words))
	}
	return word
}

// parsed converts a scalar. want says what parse accepts.
func parsed[T any](v value, want string, parse func(string) (T, error)) (result T) {
	if !v.given() {
		return result
	}
	text := v.text()
	result, err := parse(strings.TrimSpace(text))
	if err != nil {
		v.failf("%s must be %s, not %s", v.label, want, tuple.Excerpt(text))
	}
	return result
}

func (v value) bool() bool {
	return parsed(v, "true or false", func(s string) (bool, error) {
		switch strings.ToLower(s) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return false, strconv.ErrSyntax
	})
}

func (v value) integer() int64 { return parsed(v, "a whole number", parseInteger) }

func parseInteger(s string) (int64, error) {
	return strconv.ParseInt(strings.ReplaceAll(s, "_", ""), 10, 64)
}

func (v value) count() int64 { return parsed(v, "a whole number, 0 or more", parseCount) }

func parseCount(s string) (int64, error) {
	n, err := parseInteger(s)
	if n < 0 {
		return 0, strconv.ErrRange
	}
	return n, err
}

func (v value) size() int64 { return parsed(v, "a size such as 1000B or 64MB", ParseSize) }
