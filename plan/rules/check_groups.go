package rules

import (
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// CheckGroups turns a grouping's assertions into aggregators, and ordinary assertions on the groups' records.
var CheckGroups = on("check-groups", plan.PreResolve, func(g *plan.Graph, e *plan.Element, group plan.GroupBy) (bool, error) {
	written := group.Members
	if !slices.ContainsFunc(written, is[op.GroupAssertion]) {
		return false, nil
	}
	group.Members = slices.Clone(written)
	var measures []string
	for i, m := range written {
		if assertion, isAssertion := m.Operation.(op.GroupAssertion); isAssertion {
			group.Members[i].Operation, measures = assertion.Measure, append(measures, assertion.Measure.Results...)
		}
	}
	last := g.Add(e, group, e.Inputs...)
	for _, m := range written {
		if assertion, isAssertion := m.Operation.(op.GroupAssertion); isAssertion {
			last = g.Add(placed(e, m), plan.Each{Function: assertion.Check}, last)
		}
	}
	g.Replace(e, plan.Each{Function: op.Drop(measures...)}, last)
	return true, nil
})
