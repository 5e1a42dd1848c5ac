package oracle

import (
	"maps"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

func groupsOf(rows []row, by []string) (groups [][]row) {
	places := map[string]int{}
	for _, r := range rows {
		key := r.key(by)
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], r)
	}
	return groups
}

// Unique gives the distinct values of some fields, or of all.
type Unique struct{ By []string }

func (o Unique) fields(in []*stream) tuple.Fields { return pick(in[0].fields, namedOrAll(in[0], o.By)) }

func (o Unique) needs(in []*stream, _ []string) [][]string {
	return [][]string{namedOrAll(in[0], o.By)}
}

func (o Unique) interpret(s *stage) {
	for _, group := range groupsOf(s.in[0].rows, s.fields.Names()) {
		s.emit(group[0].asKey(s.fields.Names()), 0)
	}
}

func (o Unique) build(p *weir.Pipe, _ *builder) *weir.Pipe { return p.Unique(o.By...) }

// Grouping is the keys and the secondary sort of a step that works on groups.
type Grouping struct{ By, Sort []string }

func (g Grouping) check(in tuple.Fields) {
	pick(in, g.By)
	checkOrder(in, g.Sort)
}

func (g Grouping) reads() []string { return slices.Concat(g.By, sortFields(g.Sort)) }

func (g Grouping) groups(rows []row) [][]row {
	return mapped(groupsOf(rows, g.By), func(group []row) []row { return sorted(group, g.Sort) })
}

// groupsOrOne is groups for a step that has one group even of no records, if it has no keys.
func (g Grouping) groupsOrOne(rows []row) [][]row {
	if len(rows)+len(g.By) == 0 {
		return [][]row{nil}
	}
	return g.groups(rows)
}

func (g Grouping) keyOf(group []row) Record {
	if len(group) == 0 {
		return Record{}
	}
	return group[0].asKey(g.By)
}

func (g Grouping) every(p *weir.Pipe, operations ...op.GroupOperation) *weir.Pipe {
	if p = p.GroupBy(g.By...); len(g.Sort) > 0 {
		p = p.SortBy(g.Sort...)
	}
	return p.Every(operations...)
}

// Take gives the first N records of each group.
type Take struct {
	Grouping
	N int
}

func (o Take) fields(in []*stream) tuple.Fields {
	o.check(in[0].fields)
	require(len(o.Sort) > 0)
	return in[0].fields
}

func (o Take) needs(_ []*stream, used []string) [][]string {
	return [][]string{append(o.reads(), used...)}
}

func (o Take) interpret(s *stage) {
	for _, group := range o.groups(s.in[0].rows) {
		for _, r := range leading(group, o.N, s.used) {
			s.emit(r.Record, 0)
		}
	}
}

func (o Take) build(p *weir.Pipe, _ *builder) *weir.Pipe { return o.every(p, op.Take(o.N)) }

// Mode says what a Group gives.
type Mode string

// The modes of a Group.
const (
	Reduce Mode = "aggregate"
	Scan   Mode = "scan"
	Window Mode = "window"
)

// Group computes aggregates.
type Group struct {
	Mode Mode
	Grouping
	Aggregates []Aggregate
}

func (o Group) fields(in []*stream) tuple.Fields {
	o.check(in[0].fields)
	fields := slices.Clone(in[0].fields)
	if o.Mode == Reduce {
		fields = pick(fields, o.By)
	}
	for _, a := range o.Aggregates {
		a.Of.check(in[0].fields)
		require(len(o.Sort) > 0 || o.Mode != Scan && !a.followsOrder())
		fields = append(fields, tuple.Field{Name: a.Name, Type: a.resultType()})
	}
	return fields
}

func (o Group) inUse(used []string) []Aggregate {
	return filtered(o.Aggregates, func(a Aggregate) bool { return slices.Contains(used, a.Name) })
}

func (o Group) needs(_ []*stream, used []string) [][]string {
	needed := o.reads()
	for _, a := range o.inUse(used) {
		needed, used = append(needed, a.Of.reads()...), without(used, a.Name)
	}
	return [][]string{append(needed, used...)}
}

func (o Group) interpret(s *stage) {
	aggregates := o.inUse(s.used)
	for _, group := range o.groupsOrOne(withArguments(s, aggregates)) {
		results := mapped(group, func(r row) Record { return r.only(s.used) })
		if o.Mode == Reduce {
			results = []Record{o.keyOf(group)}
		}
		for _, a := range aggregates {
			if o.Mode == Scan {
				a.scan(s, group, results)
				continue
			}
			total := a.over(s, group)
			for _, r := range results {
				r[a.Name] = total
			}
		}
		for _, r := range results {
			if o.Mode == Window {
				maps.Copy(r, o.keyOf(group))
			}
			s.emit(r, 0)
		}
	}
}

// withArguments returns the records for which all arguments are good, and sets those.
func withArguments(s *stage, aggregates []Aggregate) (rows []row) {
	for _, r := range s.in[0].rows {
		prepared, good := r.only(s.needed), true
		for i := 0; i < len(aggregates) && good; i++ {
			prepared[aggregates[i].argumentName()], good = aggregates[i].argument(r.Record)
		}
		if good {
			rows = append(rows, row{Record: prepared})
		} else {
			s.losses = append(s.losses, loss{record: r.only(s.needed), partial: true})
		}
	}
	return rows
}

func (o Group) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	switch o.Mode {
	case Scan:
		return o.every(p, op.Scan(mapped(o.Aggregates, Aggregate.build)...))
	case Window:
		return o.every(p, op.Window(mapped(o.Aggregates, Aggregate.build)...))
	}
	return o.every(p, mapped(o.Aggregates, func(a Aggregate) op.GroupOperation { return a.build() })...)
}
