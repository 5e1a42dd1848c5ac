package op

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/regex"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Parse searches a string field with an RE2 pattern, and sets each named group as a field: a string, unless it is
// declared. A group that took no part is null, as are all of them for a null input. No match is a bad record.
func Parse(field, pattern string, declared ...tuple.Declaration) Function {
	described := fmt.Sprintf("parse %s %s", label.Name(field), label.Pattern(pattern))
	for _, d := range declared {
		described += fmt.Sprint(", ", d)
	}
	return Function{Label: described, Bind: func(arguments tuple.Fields) (Bound, error) {
		at, compiled, err := bindPattern(arguments, field, pattern)
		if err != nil {
			return Bound{}, err
		}
		groups, err := namedGroups(compiled, declared)
		if err != nil {
			return Bound{}, err
		}
		bound := Bound{Takes: []int{at}, Always: true, CanFail: true}
		for _, group := range groups {
			bound.Results = append(bound.Results, group.Field())
		}
		bound.Start = func(_ Worker, used []bool) (Kernel, error) {
			p := &parser{field: field, at: at, matcher: compiled.NewMatcher(), results: make([]*tuple.Column, len(groups))}
			for _, i := range tuple.Marked(used) {
				c := capture{group: groups[i], text: tuple.NewColumn(tuple.String)}
				if c.value = c.text; c.Type != tuple.String {
					c.value = tuple.NewColumn(c.Type)
					var err error
					if c.parser, err = text.NewParser(c.Declaration, text.Marks{}); err != nil {
						return nil, err
					}
				}
				p.captures, p.results[i] = append(p.captures, c), c.value
			}
			return p.apply, nil
		}
		return bound, nil
	}}
}

func bindPattern(arguments tuple.Fields, field, pattern string) (int, *regex.Pattern, error) {
	at, err := findTyped(arguments, field, tuple.String)
	if err != nil {
		return 0, nil, err
	}
	compiled, err := regex.Compile(pattern)
	return at, compiled, err
}

func findTyped(arguments tuple.Fields, field string, want tuple.Type) (int, error) {
	at, err := arguments.Find(field)
	if err == nil && arguments[at].Type != want {
		err = fmt.Errorf("field %q has the type %s, but this step needs %s: declare or cast it", field, arguments[at].Type, want)
	}
	return at, err
}

// group is a named group of a pattern.
type group struct {
	tuple.Declaration
	number int
}

func namedGroups(pattern *regex.Pattern, declared []tuple.Declaration) ([]group, error) {
	var groups []group
	var names []string
	for number, name := range pattern.Names() {
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("the pattern has two groups named %q", name)
		}
		if name != "" {
			groups, names = append(groups, group{tuple.Declare(name, tuple.String), number}), append(names, name)
		}
	}
	for _, d := range declared {
		at := slices.Index(names, d.Name)
		if at < 0 {
			return nil, suggest.Unknown("group", d.Name, names)
		}
		if d.Path != "" {
			return nil, errors.New("a group of a pattern takes no path")
		}
		if _, err := text.NewParser(d, text.Marks{}); err != nil {
			return nil, err
		}
		groups[at].Declaration = d
	}
	return groups, nil
}

// capture collects a group that is in use.
type capture struct {
	group
	text, value *tuple.Column
	parser      *text.Parser // nil for a string
}

type parser struct {
	field    string
	at       int
	matcher  *regex.Matcher
	captures []capture
	results  []*tuple.Column
	faults   tuple.Faults
}

func (p *parser) apply(in *tuple.Batch, out Output) error {
	p.faults.Reset()
	for i := range p.captures {
		p.captures[i].text.Reset(in.Len)
	}
	input := in.Columns[p.at]
	for row, s := range input.Strings[:in.Len] {
		var found []int
		if !input.IsNull(row) {
			if found = p.matcher.Find(s); found == nil {
				p.faults.Add(row, tuple.BadValue(p.field, s, "does not match the pattern"))
			}
		}
		for i := range p.captures {
			c := &p.captures[i]
			if start := 2 * c.number; start < len(found) && found[start] >= 0 {
				c.text.Strings[row] = s[found[start]:found[start+1]]
			} else {
				c.text.Strings[row] = ""
				c.text.SetNull(row)
			}
		}
	}
	for i := range p.captures {
		if c := &p.captures[i]; c.parser != nil {
			c.parser.Parse(c.text, c.value, &p.faults)
		}
	}
	return out.EmitAll(p.results, &p.faults)
}
