package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// value numbers a field's content. Fields with the same number are equal in every record, so a key can be followed
// through renames and copies.
type value int

// spread is what is known of which task has each of a stream's records.
type spread struct {
	// values has an entry for each field.
	values []value
	// inOne is true if the first task has all.
	inOne bool
	// hashed has, for each key by whose hash they are partitioned, the values that equal it.
	hashed [][]value
}

// keysAmong returns, for each key that the records are hashed by, its index among some fields. It is nil unless all are.
func (s spread) keysAmong(fields []int) []int {
	var found []int
	for _, equal := range s.hashed {
		at := slices.IndexFunc(fields, func(field int) bool { return slices.Contains(equal, s.values[field]) })
		if at < 0 {
			return nil
		}
		found = append(found, at)
	}
	return found
}

// hashedAlike returns the indexes of a join's keys by which both sides are hashed, in the same order, or nil.
func hashedAlike(join plan.Join, left, right spread) []int {
	if len(left.hashed) != len(right.hashed) {
		return nil
	}
	var keys []int
	for i := range left.hashed {
		// One field may be several keys, so the sides must be looked at together.
		for key, field := range join.LeftKeys {
			if len(keys) == i && slices.Contains(left.hashed[i], left.values[field]) && slices.Contains(right.hashed[i], right.values[join.RightKeys[key]]) {
				keys = append(keys, key)
			}
		}
		if len(keys) == i {
			return nil
		}
	}
	return keys
}

// layout follows the stages and spreads of a graph's elements, from the sources down.
type layout struct {
	stages
	spreads map[plan.ID]spread
	last    value
}

func newLayout(g *plan.Graph, model stageModel) *layout {
	return &layout{stages: newStages(g, model), spreads: map[plan.ID]spread{}}
}

func (l *layout) fresh(count int) []value {
	values := make([]value, count)
	for i := range values {
		l.last++
		values[i] = l.last
	}
	return values
}

// input is the spread in which an element that has been placed takes one of its inputs.
func (l *layout) input(e *plan.Element, port int) spread {
	from := l.g.Element(e.Inputs[port])
	if !waits(from) && l.of[from.ID] != l.of[e.ID] {
		return spread{values: l.spreads[from.ID].values}
	}
	return l.spreads[from.ID]
}

// add works out an element's stage and spread. Its inputs must have been added.
func (l *layout) add(e *plan.Element) {
	l.place(e)
	s := spread{values: l.fresh(len(e.Fields))}
	if len(e.Inputs) == 0 {
		l.spreads[e.ID] = s
		return
	}
	in, inputFields := l.input(e, 0), l.g.Input(e).Fields
	passed := spread{values: s.values, inOne: in.inOne, hashed: in.hashed}
	switch operator := e.Operator.(type) {
	case plan.Name, plan.Limit, plan.Checkpoint:
		s = in
	case plan.Temporary:
		s.values = in.values
	case plan.Shuffle:
		s = shuffled(operator, in, inputFields)
	case plan.Each:
		s = passed
		for i, output := range operator.Outputs {
			if output < len(in.values) {
				s.values[i] = in.values[output]
			}
		}
	case plan.Aggregate:
		s = passed
		for i, key := range operator.KeyPositions {
			s.values[i] = in.values[key]
		}
	case plan.Sort:
		s = passed
		for i, f := range e.Fields {
			if operator.Buffer == nil || operator.Bound.KeepsKeys && slices.Contains(operator.Keys, f.Name) {
				s.values[i] = in.values[inputFields.Index(f.Name)]
			}
		}
	case plan.Join:
		s = l.joined(operator, in, l.input(e, 1))
	}
	l.spreads[e.ID] = s
}

func shuffled(shuffle plan.Shuffle, in spread, fields tuple.Fields) spread {
	if shuffle.InPlace {
		return in
	}
	s := spread{values: in.values, inOne: shuffle.Route == plan.Gather}
	if shuffle.Route == plan.ByHash {
		for _, key := range shuffle.Keys {
			s.hashed = append(s.hashed, []value{in.values[fields.Index(key)]})
		}
	}
	return s
}

// joined numbers each side's values anew, since both sides may come from one stream. A side's key no longer tells a
// record's partition if the join puts nulls in its place.
func (l *layout) joined(join plan.Join, left, right spread) spread {
	renumber := func(values []value) (renumbered []value, to map[value]value) {
		renumbered, to = l.fresh(len(values)), map[value]value{}
		for i, v := range values {
			to[v] = cmp.Or(to[v], renumbered[i])
			renumbered[i] = to[v]
		}
		return renumbered, to
	}
	leftValues, leftTo := renumber(left.values)
	rightValues, rightTo := renumber(right.values)
	sharesKeys := join.RightBy == nil
	if sharesKeys && join.Kind.KeepsRight() {
		for _, key := range join.LeftKeys {
			leftValues[key] = l.fresh(1)[0]
		}
	}
	s := spread{values: leftValues, inOne: left.inOne}
	if join.Kind.GivesPairs() {
		for _, kept := range join.RightKept {
			s.values = append(s.values, rightValues[kept])
		}
	}
	translate := func(values []value, to map[value]value) (translated []value) {
		for _, v := range values {
			if to[v] != 0 {
				translated = append(translated, to[v])
			}
		}
		return translated
	}
	keys := hashedAlike(join, left, right)
	for i := range left.hashed {
		var equal []value
		if !join.Kind.KeepsRight() {
			equal = translate(left.hashed[i], leftTo)
		}
		if keys != nil && !join.Kind.KeepsLeft() {
			equal = append(equal, translate(right.hashed[i], rightTo)...)
		}
		if keys != nil && sharesKeys {
			equal = append(equal, leftValues[join.LeftKeys[keys[i]]])
		}
		s.hashed = append(s.hashed, slices.Compact(slices.Sorted(slices.Values(equal))))
	}
	return s
}
