package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// ShuffleSort gives each task a range of a total order, so that their outputs in turn are in that order.
// A sort of which only the first records are wanted runs in one task, and needs no sample.
var ShuffleSort = balancing("shuffle-sort", plan.Is[plan.Sort]().Where(lacksShuffle), func(g *plan.Graph, e *plan.Element) (bool, error) {
	if groups(g, e) {
		return false, nil
	}
	sort := e.Operator.(plan.Sort)
	shuffle := plan.Shuffle{Route: plan.ByRange, Keys: slices.Concat(sort.Keys, sort.Order)}
	if isTop(sort) || len(shuffle.Keys) == 0 {
		shuffle = plan.Shuffle{Route: plan.Gather}
	}
	route(g, e.ID, 0, shuffle)
	return true, nil
})

func isTop(sort plan.Sort) bool { return sort.Leading > 0 && sort.Buffer == nil && len(sort.Keys) == 0 }
