package rules

import (
	"errors"
	"fmt"

	"github.com/weir/weir/plan"
)

// assertPartitioning refuses a plan in which an element would not get all the records that it needs in one task.
// The registries' own order never leads to one, but a user's rule or a proof's order might.
func assertPartitioning(model stageModel) plan.Rule {
	return plan.Assert("assert-partitioning", plan.PostSteps, plan.Pattern{}, func(g *plan.Graph, _ plan.Match) error {
		l := newLayout(g, model)
		for _, e := range g.Sorted() {
			if l.add(e); !l.isServed(e) {
				return plan.At(e.Place, fmt.Errorf("%s: no shuffle brings together the records that it needs", e.Operator))
			}
			if route := shuffleOf(e).Route; model == mapReduceStages && route == plan.Broadcast || route == plan.Replicate && !canReplicate(g, e) {
				return plan.At(e.Place, errors.New("a join's accumulated side does not come from a tap of its own"))
			}
		}
		if crossed := crossings(g, model); crossed != nil {
			e := g.Element(crossed[0][0].To)
			return plan.At(e.Place, fmt.Errorf("%s: nothing brings its records from an earlier stage", e.Operator))
		}
		return nil
	})
}

func (l *layout) isServed(e *plan.Element) bool {
	if len(e.Inputs) == 0 || e.PerTask {
		return true
	}
	in, lastRoute := l.input(e, 0), shuffleOf(l.g.Element(e.Inputs[len(e.Inputs)-1])).Route
	// An element that gives something for no records must know that it is in the first task alone.
	inOne := in.inOne && lastRoute == plan.Gather
	if keys, isGrouping := groupingKeys(l.g, e); isGrouping {
		return inOne || in.keysAmong(keys) != nil
	}
	switch operator := e.Operator.(type) {
	case plan.Sort:
		return inOne || lastRoute == plan.ByRange
	case plan.Limit:
		return inOne
	case plan.Join:
		right, whole := l.input(e, 1), lastRoute == plan.Broadcast || lastRoute == plan.Replicate
		return inOne && right.inOne || hashedAlike(operator, in, right) != nil || whole && !operator.Kind.KeepsRight()
	}
	return true
}
