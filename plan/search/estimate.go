package search

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
	"github.com/weir/weir/tap"
)

// estimate is what an element is expected to give.
type estimate struct {
	records float64
	// unfiltered is how many there would be if no filter dropped any.
	unfiltered float64
	// fromTap is true if a source's records get here one by one, so that unfiltered is more than a guess.
	fromTap bool
	columns []column
}

// estimator works out estimates from the sources down. They outlast changes to the graph, since no rule that a search
// applies changes what an element gives.
type estimator struct {
	g *plan.Graph
	// samples are by the sources' IDs.
	samples map[plan.ID]*tap.Sample
	known   map[plan.ID]*estimate
}

// of returns nil if nothing is known of one of the element's sources.
func (s *estimator) of(id plan.ID) *estimate {
	if known, done := s.known[id]; done {
		return known
	}
	e := s.g.Element(id)
	var made *estimate
	if inputs := s.ofAll(e.Inputs); len(inputs) == len(e.Inputs) {
		made = s.derive(e, inputs)
	}
	s.known[id] = made
	return made
}

// ofAll returns nil unless all are known.
func (s *estimator) ofAll(ids []plan.ID) (all []*estimate) {
	for _, id := range ids {
		if all = append(all, s.of(id)); all[len(all)-1] == nil {
			return nil
		}
	}
	return all
}

func (s *estimator) derive(e *plan.Element, inputs []*estimate) *estimate {
	if len(inputs) == 0 {
		return sampled(e, s.samples[e.ID])
	}
	in := inputs[0]
	out := &estimate{records: in.records, unfiltered: in.unfiltered}
	// passed gives the input's column for a field, if there is one.
	passed := e.Origin
	switch operator := e.Operator.(type) {
	case plan.Name, plan.Checkpoint:
		return in
	case plan.Join:
		return joined(e, operator, inputs)
	case plan.Each:
		out.fromTap = in.fromTap && !operator.Function.Closure && (!operator.Bound.Always || len(operator.Bound.Results) == 0)
	case plan.Limit:
		out.records = min(in.records, float64(operator.N))
	case plan.Aggregate:
		keys := operator.KeysInUse(e.Used)
		out.records, out.unfiltered = in.groups(keys, in.records), in.groups(keys, in.unfiltered)
		passed = func(field int) (int, bool) {
			if field >= len(keys) {
				return 0, false
			}
			return keys[field], true
		}
	case plan.Sort:
		fields := s.g.Input(e).Fields
		if keys, _ := fields.FindAll(operator.Keys); operator.Leading > 0 {
			out.records = min(in.records, in.groups(keys, in.records)*float64(operator.Leading))
		}
		passed = func(field int) (int, bool) {
			position := fields.Index(e.Fields[field].Name)
			return position, position >= 0 && fields[position].Type == e.Fields[field].Type
		}
	case plan.Merge:
		for _, other := range inputs[1:] {
			out.records, out.unfiltered = out.records+other.records, out.unfiltered+other.unfiltered
		}
		passed = func(field int) (int, bool) { return operator.Positions[0][field], operator.Positions[0][field] >= 0 }
	}
	for field, f := range e.Fields {
		if position, is := passed(field); is {
			out.columns = append(out.columns, in.columns[position])
		} else {
			out.columns = append(out.columns, guessedColumn(f.Type, out.unfiltered))
		}
	}
	out.filter(e)
	return out
}

func sampled(source *plan.Element, sample *tap.Sample) *estimate {
	if sample == nil || !(sample.Records >= 0 && sample.Records <= mostRecords) {
		return nil
	}
	out := &estimate{records: sample.Records, unfiltered: sample.Records, fromTap: true}
	for position, f := range source.Fields {
		out.columns = append(out.columns, sampledColumn(f.Type, sample, position))
	}
	return out
}

// groups estimates how many combinations of some fields' values there are in so many records.
func (t *estimate) groups(keys []int, records float64) float64 {
	groups := 1.0
	for _, key := range keys {
		groups *= t.columns[key].domain()
	}
	return min(groups, max(records, 1))
}

// filter allows for the records that an element drops, if it is a filter.
func (t *estimate) filter(e *plan.Element) {
	each, _ := e.Operator.(plan.Each)
	if each.Function.Condition == nil || !each.Out.IsDefault() {
		return
	}
	for _, conjunct := range each.Function.Condition.Conjuncts() {
		share := shareOf(conjunct, func(name string) column { return t.columns[e.Fields.Index(name)] })
		t.records *= share
		if names := conjunct.Fields(); len(names) == 1 {
			c := &t.columns[e.Fields.Index(names[0])]
			before := c.domain
			c.domain = func() float64 { return max(before()*share, 1) }
		}
	}
}

func joined(e *plan.Element, join plan.Join, sides []*estimate) *estimate {
	left, right := sides[0], sides[1]
	records := pairOf(e, join, sides).size(joins.Every(2)).records
	switch join.Kind {
	case plan.Semi:
		records = min(records, left.records)
	case plan.Anti:
		records = max(left.records-records, left.records*guessedShare)
	}
	if join.Kind.GivesPairs() && join.Kind.KeepsLeft() {
		records = max(records, left.records)
	}
	if join.Kind.KeepsRight() {
		records = max(records, right.records)
	}
	out := &estimate{records: records, unfiltered: max(records, left.unfiltered), columns: slices.Clone(left.columns)}
	for i := 0; join.Kind.GivesPairs() && i < len(join.RightKept); i++ {
		out.unfiltered, out.columns = max(out.unfiltered, right.unfiltered), append(out.columns, right.columns[join.RightKept[i]])
	}
	// A sample's values no longer stand side by side, as both sides may be from the same one.
	for i := range out.columns {
		out.columns[i].sample = nil
	}
	return out
}

// pairOf returns one join, of any kind, as a problem of two tables.
func pairOf(e *plan.Element, join plan.Join, sides []*estimate) *problem {
	p := newProblem(sides, e.Needs, keysOf(join))
	if join.Where != nil {
		for range join.Where.Conjuncts() {
			p.Shares = append(p.Shares, share{Tables: joins.Every(2), Share: guessedShare})
		}
	}
	return p
}

func keysOf(join plan.Join) (keys [][]joins.Column) {
	for i, key := range join.LeftKeys {
		keys = append(keys, []joins.Column{{Table: 0, Field: key}, {Table: 1, Field: join.RightKeys[i]}})
	}
	return keys
}

// blockOf returns a block as a problem.
func blockOf(block *joins.Block, tables []*estimate) *problem {
	var used [][]bool
	for _, table := range block.Tables {
		used = append(used, table.Used)
	}
	p := newProblem(tables, used, block.Keys)
	for _, c := range block.Conditions {
		p.Shares = append(p.Shares, share{Tables: c.Tables, Share: shareIn(c, tables)})
	}
	return p
}

func shareIn(c joins.Condition, tables []*estimate) float64 {
	if c.Tables.Len() > 1 {
		return guessedShare
	}
	return shareOf(c.Expr, func(name string) column { return tables[c.Tables.First()].columns[c.Columns[name].Field] })
}
