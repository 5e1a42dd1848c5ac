package rules

import (
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// PrepareArguments moves the stages of aggregators that can fail out of their grouping, into Each elements before
// and after it. So a record with a bad argument reaches no aggregator, and an argument of an unused one is not computed.
var PrepareArguments = on("prepare-arguments", plan.PreResolve, func(g *plan.Graph, e *plan.Element, group plan.GroupBy) (bool, error) {
	written := group.Members
	hasStage := func(a op.Aggregator) bool { return a.Prepare != nil || a.Finish != nil }
	if slices.ContainsFunc(written, is[op.GroupAssertion]) ||
		!slices.ContainsFunc(written, func(m plan.Member) bool { return slices.ContainsFunc(aggregatorsOf(m.Operation), hasStage) }) {
		return false, nil
	}
	last := e.Inputs[0]
	var hidden []string
	finishes := false
	group.Members = slices.Clone(written)
	for i, m := range written {
		for _, a := range aggregatorsOf(m.Operation) {
			if finishes = finishes || a.Finish != nil; a.Prepare != nil {
				last, hidden = g.Add(placed(e, m), plan.Each{Function: *a.Prepare}, last), append(hidden, a.Arguments...)
			}
		}
		group.Members[i].Operation = withoutStages(m.Operation)
	}
	last = g.Add(e, group, last)
	if !is[op.Aggregator](written[0]) {
		last = g.Add(e, plan.Each{Function: op.Drop(hidden...)}, last)
	}
	for _, m := range written {
		for _, a := range aggregatorsOf(m.Operation) {
			// Finishing moves results to the end, so all must move to stay in order.
			if a.Finish != nil {
				last = g.Add(placed(e, m), plan.Each{Function: *a.Finish, In: tuple.Names(a.Folded...), Out: tuple.Swap}, last)
			} else if finishes {
				last = g.Add(e, plan.Each{Function: op.Identity(), In: tuple.Names(a.Folded...), Out: tuple.Swap}, last)
			}
		}
	}
	g.Bypass(e.ID, last)
	return true, nil
})

func withoutStages(operation op.GroupOperation) op.GroupOperation {
	bare := func(a op.Aggregator) op.Aggregator {
		a.Prepare, a.Finish, a.Results = nil, nil, a.Folded
		return a
	}
	switch operation := operation.(type) {
	case op.Aggregator:
		return bare(operation)
	case op.Buffer:
		operation.Aggregators = nil
		return operation
	}
	var window op.WindowAggregates
	for _, a := range aggregatorsOf(operation) {
		window.Aggregators = append(window.Aggregators, bare(a))
	}
	return window
}
