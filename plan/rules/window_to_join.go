package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// WindowToJoin computes a window as the join of its input with that input's aggregates.
// Null keys match, as they form one group, so every record finds exactly one partner.
var WindowToJoin = on("window-to-join", plan.PreResolve, func(g *plan.Graph, e *plan.Element, group plan.GroupBy) (bool, error) {
	window, isWindow := onlyMember[op.WindowAggregates](group)
	if !isWindow {
		return false, nil
	}
	place := group.Members[0].Place
	group.Members = nil
	// The results cross the join under hidden names, so that a clash is not reported as a join's.
	hide, show := map[string]string{}, map[string]string{}
	for _, a := range window.Aggregators {
		if a.Prepare != nil || a.Finish != nil {
			return false, nil
		}
		group.Members = append(group.Members, plan.Member{Operation: a, Place: place})
		for _, name := range a.Results {
			hide[name] = tuple.Hidden("window " + name)
			show[hide[name]] = name
		}
	}
	var totals plan.Operator = group
	if len(group.Members) == 0 {
		totals = plan.Aggregate{Keys: tuple.Names(group.Keys...), Ignored: group.Order}
	}
	hidden := g.Add(e, plan.Each{Function: op.Rename(hide)}, g.Add(e, totals, e.Inputs...))
	g.Replace(e, plan.Each{Function: op.Rename(show)}, joinGroups(g, e, group.Keys, e.Inputs[0], hidden))
	return true, nil
})
