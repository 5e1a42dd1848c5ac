package oracle

import (
	"cmp"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Set computes a field.
type Set struct {
	Name string
	To   *Expr
}

func (o Set) fields(in []*stream) tuple.Fields {
	o.To.check(in[0].fields)
	return withField(in[0].fields, o.Name, o.To.Type)
}

func (o Set) needs(_ []*stream, used []string) [][]string {
	return needsOfSetting(used, o.Name, o.To.reads()...)
}

// needsOfSetting is for a step that only computes one field from some others.
func needsOfSetting(used []string, name string, from ...string) [][]string {
	if !slices.Contains(used, name) {
		return [][]string{used}
	}
	return [][]string{append(without(used, name), from...)}
}

// set computes a field, if it is in use.
func (s *stage) set(name string, compute func(Record) (v Value, good bool)) {
	if !s.uses(name) {
		s.rows = s.in[0].rows
		return
	}
	s.each(func(r Record) ([]Record, bool) {
		v, good := compute(r)
		return []Record{r.with(name, v)}, good
	})
}

func (o Set) interpret(s *stage)                        { s.set(o.Name, o.To.evaluate) }
func (o Set) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Each(op.Set(o.Name, o.To.String())) }

// Cast converts a field in place.
type Cast struct {
	Name string
	To   tuple.Type
}

func (o Cast) fields(in []*stream) tuple.Fields {
	require(convertible(typeOf(in[0].fields, o.Name), o.To))
	return withField(in[0].fields, o.Name, o.To)
}

func (Cast) needs(_ []*stream, used []string) [][]string { return [][]string{used} }

func (o Cast) interpret(s *stage) {
	s.set(o.Name, func(r Record) (Value, bool) { return convert(r[o.Name], typeOf(s.in[0].fields, o.Name), o.To) })
}

func (o Cast) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return p.Each(op.Cast(tuple.Declare(o.Name, o.To)))
}

// Filter keeps the records for which a condition is true. With Assert, the others are bad.
type Filter struct {
	Where  *Expr
	Assert bool
}

func (o Filter) fields(in []*stream) tuple.Fields {
	o.Where.check(in[0].fields)
	return in[0].fields
}

func (o Filter) needs(_ []*stream, used []string) [][]string {
	return [][]string{slices.Concat(used, o.Where.reads())}
}

func (o Filter) interpret(s *stage) {
	s.each(func(r Record) ([]Record, bool) {
		v, good := o.Where.evaluate(r)
		return keptIf(v == true, r), good && (v == true || !o.Assert)
	})
}

func keptIf(keep bool, r Record) []Record {
	if keep {
		return []Record{r}
	}
	return nil
}

func (o Filter) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	if o.Assert {
		return p.Each(op.Assert(o.Where.String()))
	}
	return p.Each(op.Where(o.Where.String()))
}

// Keep chooses and orders fields. With Drop, it removes them.
type Keep struct {
	Names []string
	Drop  bool
}

func (o Keep) fields(in []*stream) tuple.Fields {
	if named := pick(in[0].fields, o.Names); !o.Drop {
		return named
	}
	return pick(in[0].fields, without(in[0].fields.Names(), o.Names...))
}

func (Keep) needs(_ []*stream, used []string) [][]string { return [][]string{used} }

func (Keep) interpret(s *stage) {
	s.each(func(r Record) ([]Record, bool) { return []Record{r.only(s.used)}, true })
}

func (o Keep) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	if o.Drop {
		return p.Each(op.Drop(o.Names...))
	}
	return p.Each(op.Keep(o.Names...))
}

// Rename maps old names to new ones.
type Rename struct{ Names map[string]string }

func (o Rename) newName(old string) string { return cmp.Or(o.Names[old], old) }

func (o Rename) fields(in []*stream) tuple.Fields {
	for old := range o.Names {
		typeOf(in[0].fields, old)
	}
	return mapped(in[0].fields, func(f tuple.Field) tuple.Field { return tuple.Field{Name: o.newName(f.Name), Type: f.Type} })
}

func (o Rename) needs(in []*stream, used []string) [][]string {
	return [][]string{filtered(in[0].fields.Names(), func(old string) bool { return slices.Contains(used, o.newName(old)) })}
}

func (o Rename) interpret(s *stage) {
	s.each(func(r Record) ([]Record, bool) {
		renamed := Record{}
		for _, old := range s.needed {
			renamed[o.newName(old)] = r[old]
		}
		return []Record{renamed}, true
	})
}

func (o Rename) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Each(op.Rename(o.Names)) }
