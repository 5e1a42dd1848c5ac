package weir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// The kinds of join.
const (
	InnerJoin = plan.Inner
	LeftJoin  = plan.Left
	RightJoin = plan.Right
	OuterJoin = plan.Outer
	SemiJoin  = plan.Semi
	AntiJoin  = plan.Anti
	CrossJoin = plan.Cross
)

// On describes a join of two pipes.
type On struct {
	// By names the keys, which need the same types on both sides. A cross join has none.
	By []string
	// RightBy names the right side's keys, which then stay in the result.
	// If it is nil they are By too, and each key appears once, with the value of whichever side has one.
	RightBy []string
	// Kind is InnerJoin by default.
	Kind plan.JoinKind
	// Prefix goes before the name of each of the right side's fields.
	Prefix string
	// Where is a further condition for a match, on both sides' fields. If it is bad for any pair, the left record is.
	Where *expr.Expr
	// NullsMatch lets null keys match each other.
	NullsMatch bool
	// Strategy changes speed, never results. It is [plan.Auto] by default.
	Strategy plan.Strategy
}

// Join matches p's records with those of another pipe, which should be the smaller.
// The result has p's name and fields, and then the other's fields.
func (p *Pipe) Join(with *Pipe, on On) *Pipe {
	join := on.operator()
	joined := p.join(caller(), with, join)
	joined.err = join.Validate()
	return joined
}

func (on On) operator() plan.Join {
	return plan.Join{
		Kind: cmp.Or(on.Kind, plan.Inner), Strategy: cmp.Or(on.Strategy, plan.Auto), By: slices.Clone(on.By),
		RightBy: slices.Clone(on.RightBy), Prefix: on.Prefix, Where: on.Where, NullsMatch: on.NullsMatch,
	}
}

func (p *Pipe) join(place tuple.Place, with *Pipe, join plan.Join) *Pipe {
	return &Pipe{name: p.name, operator: join, inputs: []*Pipe{p, with}, place: place}
}

// Side is one input of a [CoGroup] or [HashJoin].
type Side struct {
	Pipe *Pipe
	// By names its keys. Every side needs as many, of the same types. With none, all records match.
	By []string
	// Optional keeps the keys that this side lacks, with nulls for its fields. If all sides are, that is an outer join.
	Optional bool
	// Prefix goes before the names of its fields. The first side has none.
	Prefix string
}

// CoGroup joins any number of pipes by partitioning them all. The result has the first side's name, and the fields of
// each side in turn; if all sides name their keys alike, each key appears once. Null keys match nothing.
//
// An Every may follow: aggregators see the joined records grouped by the keys, and a buffer over the sides of a
// co-group sees each side's own records.
func CoGroup(first Side, others ...Side) *Pipe {
	sides := append([]Side{first}, others...)
	joined := joinSides(caller(), plan.CoGroup, sides)
	if joined.err == nil {
		joined.sides = sides
	}
	return joined
}

// HashJoin gives the same records as CoGroup, by streaming the first side past tables of the others.
// Tables that outgrow memory are partitioned instead.
func HashJoin(first Side, others ...Side) *Pipe {
	return joinSides(caller(), plan.Hash, append([]Side{first}, others...))
}

// joinSides joins one side after another. Each join is on keys that have the value of whichever side had one,
// so a record that is missing from an optional side in the middle still meets the later ones.
func joinSides(place tuple.Place, strategy plan.Strategy, sides []Side) *Pipe {
	if err := checkSides(sides); err != nil {
		return (&Pipe{operator: plan.Source{}}).refuse(place, err)
	}
	keys, keyed := sides[0].By, func(s Side) *Pipe { return s.Pipe }
	if !shareKeys(sides) {
		keys, keyed = hiddenKeys(len(keys)), func(s Side) *Pipe { return s.withHiddenKeys(place) }
	}
	joined, required := keyed(sides[0]), !sides[0].Optional
	for _, side := range sides[1:] {
		kind := map[[2]bool]plan.JoinKind{{true, true}: plan.Inner, {true, false}: plan.Left, {false, true}: plan.Right, {false, false}: plan.Outer}
		on := On{By: keys, Kind: kind[[2]bool{required, !side.Optional}], Prefix: side.Prefix, Strategy: strategy}
		joined, required = joined.join(place, keyed(side), on.operator()), required || !side.Optional
	}
	if !shareKeys(sides) {
		joined = joined.then(place, plan.Each{Function: op.Drop(keys...)})
	}
	return joined
}

func checkSides(sides []Side) error {
	for _, side := range sides {
		switch {
		case side.Pipe == nil:
			return errors.New("a side of the join has no pipe")
		case len(side.By) != len(sides[0].By):
			return fmt.Errorf("every side needs as many keys, but %q has %d and %q has %d", sides[0].Pipe.name, len(sides[0].By), side.Pipe.name, len(side.By))
		}
	}
	switch {
	case len(sides) < 2:
		return errors.New("a join needs at least two sides")
	case sides[0].Prefix != "":
		return errors.New("the first side takes no prefix: rename its fields instead")
	}
	return nil
}

func shareKeys(sides []Side) bool {
	return !slices.ContainsFunc(sides, func(s Side) bool { return !slices.Equal(s.By, sides[0].By) })
}

func hiddenKeys(count int) []string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = tuple.Hidden(fmt.Sprint("key ", i+1))
	}
	return keys
}

func (s Side) withHiddenKeys(place tuple.Place) *Pipe {
	p := s.Pipe
	for i, key := range hiddenKeys(len(s.By)) {
		p = p.then(place, plan.Each{Function: op.Set(key, expr.Field(s.By[i]))})
	}
	return p
}

// regrouped returns the result of a CoGroup grouped by all of its sides' keys, and any other pipe as it is.
func (p *Pipe) regrouped(place tuple.Place) *Pipe {
	if p.sides == nil {
		return p
	}
	keys := slices.Clone(p.sides[0].By)
	if !shareKeys(p.sides) {
		for _, side := range p.sides[1:] {
			for _, key := range side.By {
				keys = append(keys, side.Prefix+key)
			}
		}
	}
	return p.then(place, plan.GroupBy{Keys: keys})
}

// groupSides groups the sides' records unjoined, as a buffer over a co-group expects them: see [op.SideTag].
func groupSides(sides []Side, place tuple.Place) *Pipe {
	keys, shown := sides[0].By, map[string]string{}
	for i, key := range hiddenKeys(len(keys)) {
		shown[key] = keys[i]
	}
	union := &Pipe{name: sides[0].Pipe.name, operator: plan.Merge{Union: true}, place: place}
	for i, side := range sides {
		p := side.withHiddenKeys(place)
		for _, function := range []op.Function{op.AsSide(i), op.Rename(shown), op.Set(op.SideTag, fmt.Sprint(i))} {
			p = p.then(place, plan.Each{Function: function})
		}
		union.inputs = append(union.inputs, p)
	}
	return union.then(place, plan.GroupBy{Keys: keys, Order: []string{"-" + op.SideTag}})
}
