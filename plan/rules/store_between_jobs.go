package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// StoreBetweenJobs puts a temporary tap wherever records must reach a later job, as a reducer's must to be shuffled
// again. It comes as late in the stream as it can, so the steps that follow a grouping run in its reducer. Nothing is
// read or computed twice.
func StoreBetweenJobs(temporary plan.TemporaryScheme) plan.Rule {
	return balancing("store-between-jobs", plan.Pattern{}, func(g *plan.Graph, _ *plan.Element) (bool, error) {
		return carryCrossings(g, mapReduceStages, func(crossed [][]plan.Edge) {
			for _, edges := range beforeNames(g, crossed) {
				g.Insert(plan.Temporary{Scheme: temporary}, edges...)
			}
		}), nil
	})
}

// beforeNames moves crossings up past the elements that only name a pipe, so that the branches of a split share a tap.
func beforeNames(g *plan.Graph, crossed [][]plan.Edge) (moved [][]plan.Edge) {
	from := map[plan.ID][]plan.Edge{}
	for _, edges := range crossed {
		from[g.Element(edges[0].To).Inputs[edges[0].Port]] = edges
	}
	for _, e := range slices.Backward(g.Sorted()) {
		switch edges := from[e.ID]; {
		case edges == nil:
		case isOperator[plan.Name](e) && len(g.EdgesFrom(e.ID)) == 1:
			from[e.Inputs[0]] = append(from[e.Inputs[0]], plan.Edge{To: e.ID})
		default:
			moved = append(moved, edges)
		}
	}
	slices.Reverse(moved)
	return moved
}
