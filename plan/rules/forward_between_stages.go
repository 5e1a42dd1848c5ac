package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// ForwardBetweenStages cuts a stream that has to wait for a later stage, as one does that is joined with its own total.
// Uncut, its node would wait for itself.
var ForwardBetweenStages = balancing("forward-between-stages", plan.Pattern{}, func(g *plan.Graph, _ *plan.Element) (bool, error) {
	return carryCrossings(g, dagStages, func(crossed [][]plan.Edge) {
		for _, edge := range slices.Concat(crossed...) {
			g.Insert(plan.Shuffle{Route: plan.Forward}, edge)
		}
	}), nil
})
