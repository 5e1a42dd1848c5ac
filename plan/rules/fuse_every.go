package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// FuseEvery makes one element of a GroupBy and the chain of Every elements after it, so that they share one pass.
// Where a chain forks, each branch gets a grouping of its own.
var FuseEvery = on("fuse-every", plan.PreResolve, func(g *plan.Graph, e *plan.Element, _ plan.Every) (bool, error) {
	if !endsGrouping(g, e) {
		return false, nil
	}
	members, above := grouping(g, e)
	group := above.Operator.(plan.GroupBy)
	group.Members = slices.Concat(group.Members, members)
	fused := *above
	fused.ID, fused.Operator = e.ID, group
	g.Put(fused)
	return true, nil
})
