package rules

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// NarrowJoinSide does for a semi or anti join what swapping does for the others. The right side streams past the left's
// keys, and only what matches is held: each key once, unless a condition needs the records. The rest has no partner, so
// no condition would have seen it.
var NarrowJoinSide = plan.Transformer("narrow-join-side", plan.PostResolve, narrowableJoin, func(g *plan.Graph, m plan.Match) (bool, error) {
	if m.With != "" {
		return false, nil
	}
	e := m.Elements[0]
	join, left, right := e.Operator.(plan.Join), e.Inputs[0], g.Element(e.Inputs[1])
	keys := right.Fields.Pick(join.RightKeys).Names()
	mirror := plan.Join{Kind: plan.Semi, Strategy: plan.Auto, By: keys, NullsMatch: join.NullsMatch}
	if join.RightBy != nil {
		mirror.RightBy = join.By
	}
	narrowed, err := g.Derive(e, mirror, right.ID, left)
	if err == nil && join.Where == nil {
		distinct := slices.Compact(slices.Sorted(slices.Values(keys)))
		narrowed, err = g.Derive(e, plan.Aggregate{Keys: tuple.Names(distinct...)}, narrowed.ID)
	}
	if err != nil {
		return false, err
	}
	joined, err := g.Derive(e, join, left, narrowed.ID)
	if err == nil {
		g.Substitute(e.ID, joined.ID)
	}
	return true, err
}).AsChoice("A ⋉ B = A ⋉ (B ⋉ A), and A ▷ B = A ▷ (B ⋉ A)")

var narrowableJoin = plan.Is(func(j plan.Join) bool { return !j.Kind.GivesPairs() && j.Strategy == plan.Auto })
