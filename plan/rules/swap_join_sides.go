package rules

import (
	"github.com/weir/weir/plan"
)

// SwapJoinSides makes a join's left side the one that is held in a table. A condition that can fail makes the left
// record bad, so such a join keeps its sides, as does one whose author chose its strategy.
var SwapJoinSides = plan.Transformer("swap-join-sides", plan.PostResolve, swappableJoin, func(g *plan.Graph, m plan.Match) (bool, error) {
	if m.With != "" {
		return false, nil
	}
	e := m.Elements[0]
	join, right := e.Operator.(plan.Join), g.Element(e.Inputs[1])
	// The right side takes the names that it has in the result, so that the condition can stay as it is.
	names, kept := right.Fields.Names(), join.Paired[len(join.Paired)-len(join.RightKept):]
	for i, position := range join.RightKept {
		names[position] = kept[i].Name
	}
	renamed, err := renameAll(g, right, names)
	if err != nil {
		return false, err
	}
	mirror := plan.Join{Kind: mirrored[join.Kind], Strategy: join.Strategy, Where: join.Where, NullsMatch: join.NullsMatch}
	for _, key := range join.RightKeys {
		mirror.By = append(mirror.By, names[key])
	}
	if join.RightBy != nil {
		mirror.RightBy = join.By
	}
	swapped, err := g.Derive(e, mirror, renamed, e.Inputs[0])
	if err != nil {
		return false, err
	}
	return true, substituteAs(g, e, swapped.ID, e.Fields.Names())
}).AsChoice("A ⋈ B = B ⋈ A, and A ⟕ B = B ⟖ A")

var swappableJoin = plan.Is(func(j plan.Join) bool { return j.Kind.GivesPairs() && j.Strategy == plan.Auto }).
	Where(func(_ *plan.Graph, e *plan.Element) bool { return !e.CanFail() })

var mirrored = map[plan.JoinKind]plan.JoinKind{
	plan.Inner: plan.Inner, plan.Left: plan.Right, plan.Right: plan.Left, plan.Outer: plan.Outer, plan.Cross: plan.Cross,
}
