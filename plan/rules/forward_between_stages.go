package rules

import "github.com/weir/weir/plan"

// ForwardBetweenStages cuts a stream that has to wait for a later stage, as one does that is joined with its own total.
// Uncut, its node would wait for itself.
var ForwardBetweenStages = balancing("forward-between-stages", plan.Pattern{}, func(g *plan.Graph, _ *plan.Element) (bool, error) {
	crossed := crossings(g, dagStages)
	for _, edges := range crossed {
		for _, edge := range edges {
			g.Insert(plan.Shuffle{Route: plan.Forward}, edge)
		}
	}
	return crossed != nil, nil
})
