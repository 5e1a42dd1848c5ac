package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// placed returns an element like e that was written at a member's place.
func placed(e *plan.Element, m plan.Member) *plan.Element {
	return &plan.Element{Pipe: e.Pipe, Place: m.Place}
}

// grouping follows a chain of Every elements up from e. It returns their operations and what is above them.
func grouping(g *plan.Graph, e *plan.Element) (members []plan.Member, above *plan.Element) {
	every, isEvery := e.Operator.(plan.Every)
	if !isEvery {
		return nil, e
	}
	members, above = grouping(g, g.Input(e))
	return append(members, plan.Member{Operation: every.Operation, Place: e.Place}), above
}

// endsGrouping reports whether an Every gives its records to anything but more Every elements.
func endsGrouping(g *plan.Graph, e *plan.Element) bool {
	for _, id := range g.Consumers(e.ID) {
		if _, isEvery := g.Element(id).Operator.(plan.Every); !isEvery {
			return true
		}
	}
	return false
}

// aggregatorsOf returns the aggregators that an operation runs.
func aggregatorsOf(operation op.GroupOperation) []op.Aggregator {
	switch operation := operation.(type) {
	case op.Aggregator:
		return []op.Aggregator{operation}
	case op.Buffer:
		return operation.Aggregators
	case op.WindowAggregates:
		return operation.Aggregators
	case op.GroupAssertion:
		return []op.Aggregator{operation.Measure}
	}
	return nil
}

// onlyMember returns a grouping's one operation, if it has just one, of that type.
func onlyMember[T op.GroupOperation](group plan.GroupBy) (operation T, found bool) {
	if len(group.Members) == 1 {
		operation, found = group.Members[0].Operation.(T)
	}
	return operation, found
}

// joinGroups joins two streams on a grouping's keys.
func joinGroups(g *plan.Graph, like *plan.Element, keys []string, left, right plan.ID) plan.ID {
	return g.Add(like, plan.Join{Kind: plan.Inner, Strategy: plan.Auto, By: keys, NullsMatch: true}, left, right)
}

func is[T op.GroupOperation](m plan.Member) bool {
	_, matches := m.Operation.(T)
	return matches
}
