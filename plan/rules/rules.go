// Package rules holds the planner's rules, one to a file.
package rules

import "github.com/weir/weir/plan"

// Common returns the rules that every platform needs before it partitions, in order.
func Common() []plan.Rule {
	return []plan.Rule{
		AssertGrouping, AssertGroupOperations,
		ApplyLevels, FuseEvery, CheckGroups, PrepareArguments, WindowToJoin, SplitAggregates, SortGroups, ClusterForSink,
		PushFilter, ConditionToKeys, ReuseOrder, DropLostOrder, TopN, ShareWork, PushFilterIntoSource,
		ReorderJoins, SwapJoinSides, NarrowJoinSide, ChooseJoinStrategy,
	}
}

// on makes a rule that matches elements with one type of operator.
func on[O plan.Operator](name string, phase plan.Phase, apply func(g *plan.Graph, e *plan.Element, operator O) (bool, error)) plan.Rule {
	return plan.Transformer(name, phase, plan.Is[O](), func(g *plan.Graph, m plan.Match) (bool, error) {
		return apply(g, m.Elements[0], m.Elements[0].Operator.(O))
	})
}

func isOperator[O plan.Operator](e *plan.Element) bool {
	_, matches := e.Operator.(O)
	return matches
}
