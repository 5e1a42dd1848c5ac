package rules

import "github.com/weir/weir/plan"

// GatherForLimit brings a limit's records to one task, which alone can count them.
var GatherForLimit = balancing("gather-for-limit", plan.Is[plan.Limit]().Where(lacksShuffle), func(g *plan.Graph, e *plan.Element) (bool, error) {
	route(g, e.ID, 0, plan.Shuffle{Route: plan.Gather})
	return true, nil
})
