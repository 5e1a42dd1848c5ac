package flowfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// mapping is a value that has keys.
type mapping struct {
	value
	entries []entry
}

type entry struct {
	key string
	value
}

// mapping reads v's entries in the order written. Null has none.
func (v value) mapping() mapping {
	m := mapping{value: v}
	switch {
	case !v.given() || isNull(v.node):
	case v.is(yaml.MappingNode):
		m.entries = v.entries()
	case v.is(yaml.SequenceNode):
		v.failf("%s must have keys and values, as in {key: value}, but this is a list", v.label)
	default:
		v.failf("%s must have keys and values, as in {key: value}, but this is %s", v.label, tuple.Excerpt(v.node.Value))
	}
	return m
}

// entries puts those that a merge key brings in its place, except where the mapping has that key itself.
func (v value) entries() []entry {
	pairs := v.node.Content
	own, lines := map[int]entry{}, map[string]int{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i].Tag == "!!merge" {
			continue
		}
		line := pairs[i].Line
		key := strings.ReplaceAll(v.child(pairs[i], "a key", line).raw(), "$${", "${")
		own[i] = entry{key, v.child(pairs[i+1], tuple.Excerpt(key), line)}
		if first, repeated := lines[key]; repeated {
			own[i].failf("the key %q is there twice: the first is on line %d", key, first)
		}
		if key == "" {
			own[i].failf("a key cannot be empty")
		}
		lines[key] = line
	}
	var entries []entry
	for i := 0; i < len(pairs); i += 2 {
		if e, isOwn := own[i]; isOwn {
			entries = append(entries, e)
			continue
		}
		for _, merged := range v.child(pairs[i+1], "<<", pairs[i].Line).items() {
			for _, e := range merged.mapping().entries {
				if _, taken := lines[e.key]; !taken {
					entries, lines[e.key] = append(entries, e), e.line
				}
			}
		}
	}
	return entries
}

// options reads a mapping that may have only those keys.
func (v value) options(keys ...string) mapping {
	m := v.mapping()
	m.allow("key", keys...)
	return m
}

// allow refuses all other keys. kind is what the message calls one.
func (m mapping) allow(kind string, keys ...string) {
	for _, e := range m.entries {
		if slices.Contains(keys, e.key) {
			continue
		}
		err := suggest.Unknown(kind, e.key, keys)
		switch {
		case strings.Contains(e.key, ":"):
			err = fmt.Errorf("%w (a colon needs a space after it)", err)
		case isBlank(e.node) && m.node.Style&yaml.FlowStyle != 0:
			err = fmt.Errorf("%w (if YAML cut a value at a comma, put the whole value in single quotes)", err)
		}
		e.fail(err)
		return
	}
}

func (m mapping) get(key string) value {
	for _, e := range m.entries {
		if e.key == key {
			return e.value
		}
	}
	return value{b: m.b, label: key, line: m.line}
}

// need is get for a key that must be there.
func (m mapping) need(key string) value {
	v := m.get(key)
	if !v.given() {
		m.failf("%s needs the key %q", m.label, key)
	}
	return v
}

// some returns the entries of a mapping that cannot be empty.
func (m mapping) some() []entry {
	if len(m.entries) == 0 {
		m.failf("%s needs at least one entry: check the indentation of the lines below it", m.label)
	}
	return m.entries
}

// sorted returns the entries by key, so that their order in the file is not part of the flow's logic.
func (m mapping) sorted() []entry {
	return slices.SortedFunc(slices.Values(m.entries), func(a, b entry) int { return strings.Compare(a.key, b.key) })
}
