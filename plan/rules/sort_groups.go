package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// SortGroups runs a grouping with a buffer, or with no operation at all, as a sort by its keys and its secondary order.
var SortGroups = on("sort-groups", plan.PreResolve, func(g *plan.Graph, e *plan.Element, group plan.GroupBy) (bool, error) {
	sorted := *e
	sort := plan.Sort{Keys: group.Keys, Order: group.Order}
	if buffer, isBuffer := onlyMember[op.Buffer](group); isBuffer {
		sort.Buffer, sorted.Place = &buffer, group.Members[0].Place
	} else if len(group.Members) > 0 {
		return false, nil
	}
	sorted.Operator = sort
	g.Put(sorted)
	return true, nil
})
