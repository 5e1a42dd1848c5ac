package rules

import (
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// SplitAggregates sorts a grouping's aggregators into classes by how their records must arrive, runs each class in
// the way that suits it, and joins the classes on the keys. Each sees all records, so each gives the same groups.
// No class holds a whole group in memory.
var SplitAggregates = on("split-aggregates", plan.PreResolve, func(g *plan.Graph, e *plan.Element, group plan.GroupBy) (bool, error) {
	classes, ready := classify(group.Members)
	if !ready {
		return false, nil
	}
	last := addClass(g, e, group, classes[0])
	for _, c := range classes[1:] {
		last = joinGroups(g, e, group.Keys, last, addClass(g, e, group, c))
	}
	if len(classes[0].members) < len(group.Members) {
		names := slices.Clone(group.Keys)
		for _, m := range group.Members {
			names = append(names, m.Operation.(op.Aggregator).Folded...)
		}
		last = g.Add(e, plan.Each{Function: op.Keep(names...)}, last)
	}
	g.Bypass(e.ID, last)
	return true, nil
})

type class struct {
	needs op.Arrival
	// argument is what its aggregators need distinct.
	argument string
	members  []plan.Member
}

func classify(members []plan.Member) (classes []class, ready bool) {
	sorted := false
	for _, m := range members {
		a, isAggregator := m.Operation.(op.Aggregator)
		if !isAggregator || a.Prepare != nil || a.Finish != nil {
			return nil, false
		}
		sorted = sorted || a.Needs == op.SortOrder
	}
	for _, m := range members {
		a := m.Operation.(op.Aggregator)
		want := class{needs: a.Needs}
		if a.Needs == op.AnyOrder && sorted {
			want.needs = op.SortOrder
		} else if a.Needs == op.DistinctValues {
			want.argument = a.Arguments[0]
		}
		at := slices.IndexFunc(classes, func(c class) bool { return c.needs == want.needs && c.argument == want.argument })
		if at < 0 {
			at, classes = len(classes), append(classes, want)
		}
		classes[at].add(m)
	}
	return classes, len(classes) > 0
}

func (c *class) add(m plan.Member) {
	for i, earlier := range c.members {
		if both, shared := earlier.Operation.(op.Aggregator).Share(m.Operation.(op.Aggregator)); shared {
			c.members[i].Operation = both
			return
		}
	}
	c.members = append(c.members, m)
}

func addClass(g *plan.Graph, e *plan.Element, group plan.GroupBy, c class) plan.ID {
	keys, like := tuple.Names(group.Keys...), placed(e, c.members[0])
	var aggregators []op.Aggregator
	for _, m := range c.members {
		aggregators = append(aggregators, m.Operation.(op.Aggregator))
	}
	switch c.needs {
	case op.SortOrder:
		return g.Add(like, plan.Sort{Keys: group.Keys, Order: group.Order, Buffer: new(op.InOrder(aggregators...))}, e.Inputs...)
	case op.DistinctValues:
		distinct := plan.Aggregate{Keys: keys, Ignored: group.Order}
		if !slices.Contains(group.Keys, c.argument) {
			distinct.Extra = c.argument
		}
		return g.Add(e, plan.Aggregate{Keys: keys, Members: c.members}, g.Add(like, distinct, e.Inputs...))
	}
	return g.Add(e, plan.Aggregate{Keys: keys, Ignored: group.Order, Members: c.members}, e.Inputs...)
}
