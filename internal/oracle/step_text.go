package oracle

import (
	"regexp"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Parse sets the named groups of a pattern. Those in Ints are declared so.
type Parse struct {
	Field, Pattern string
	Ints           []string
}

func (o Parse) groups() []string { return without(regexp.MustCompile(o.Pattern).SubexpNames(), "") }

func (o Parse) groupType(name string) tuple.Type {
	if slices.Contains(o.Ints, name) {
		return tuple.Int
	}
	return tuple.String
}

func (o Parse) fields(in []*stream) tuple.Fields {
	fields := in[0].fields
	require(typeOf(fields, o.Field) == tuple.String)
	for _, name := range o.groups() {
		fields = withField(fields, name, o.groupType(name))
	}
	return fields
}

func (o Parse) needs(_ []*stream, used []string) [][]string {
	return [][]string{append(without(used, o.groups()...), o.Field)}
}

func (o Parse) interpret(s *stage) {
	pattern := regexp.MustCompile(o.Pattern)
	s.each(func(r Record) ([]Record, bool) {
		searched, present := r[o.Field].(string)
		at := pattern.FindStringSubmatchIndex(searched)
		good := !present || at != nil
		for i, name := range pattern.SubexpNames() {
			if good && s.uses(name) {
				var v Value
				if present && at[2*i] >= 0 {
					v, good = convert(searched[at[2*i]:at[2*i+1]], tuple.String, o.groupType(name))
				}
				r = r.with(name, v)
			}
		}
		return []Record{r}, good
	})
}

func (o Parse) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return p.Each(op.Parse(o.Field, o.Pattern, mapped(o.Ints, func(name string) tuple.Declaration { return tuple.Declare(name, tuple.Int) })...))
}

// Tokenize gives a record for each match.
type Tokenize struct{ Field, Pattern, As string }

func (o Tokenize) fields(in []*stream) tuple.Fields {
	require(typeOf(in[0].fields, o.Field) == tuple.String)
	return withField(in[0].fields, o.As, tuple.String)
}

func (o Tokenize) needs(_ []*stream, used []string) [][]string {
	return [][]string{append(without(used, o.As), o.Field)}
}

func (o Tokenize) interpret(s *stage) {
	pattern := regexp.MustCompile(o.Pattern)
	s.each(func(r Record) ([]Record, bool) {
		searched, _ := r[o.Field].(string)
		return mapped(without(pattern.FindAllString(searched, -1), ""), func(match string) Record { return r.with(o.As, match) }), true
	})
}

func (o Tokenize) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return p.Each(op.Tokenize(o.Field, o.Pattern, o.As))
}

// Explode gives a record for each element of an array.
type Explode struct{ Field, As string }

func (o Explode) fields(in []*stream) tuple.Fields {
	require(typeOf(in[0].fields, o.Field) == tuple.JSON)
	return withField(in[0].fields, o.As, tuple.JSON)
}

func (o Explode) needs(_ []*stream, used []string) [][]string {
	return [][]string{append(without(used, o.As), o.Field)}
}

func (o Explode) interpret(s *stage) {
	s.each(func(r Record) ([]Record, bool) {
		if r[o.Field] == nil {
			return nil, true
		}
		elements, isArray := r[o.Field].(JSON).elements()
		return mapped(elements, func(element Value) Record { return r.with(o.As, element) }), isArray
	})
}

func (o Explode) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Each(op.Explode(o.Field, o.As)) }

// Unpivot gives a record for each of some fields.
type Unpivot struct {
	Fields      []string
	Name, Value string
}

func (o Unpivot) fields(in []*stream) tuple.Fields {
	types := slices.Compact(pick(in[0].fields, o.Fields).Types())
	require(len(types) == 1)
	others := pick(in[0].fields, without(in[0].fields.Names(), o.Fields...))
	return append(others, tuple.Field{Name: o.Name, Type: tuple.String}, tuple.Field{Name: o.Value, Type: types[0]})
}

func (o Unpivot) needs(_ []*stream, used []string) [][]string {
	return needsOfSetting(without(used, o.Name), o.Value, o.Fields...)
}

func (o Unpivot) interpret(s *stage) {
	s.each(func(r Record) ([]Record, bool) {
		return mapped(o.Fields, func(name string) Record { return r.with(o.Name, name).with(o.Value, r[name]).only(s.used) }), true
	})
}

func (o Unpivot) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return p.Each(op.Unpivot(o.Fields, o.Name, o.Value))
}
