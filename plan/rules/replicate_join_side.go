package rules

import "github.com/weir/weir/plan"

// ReplicateJoinSide stands in for a broadcast, which MapReduce lacks: every task reads the accumulated side itself,
// from the distributed cache. Unless the side is a few steps from a tap of its own, an earlier job stores it first.
func ReplicateJoinSide(temporary plan.TemporaryScheme) plan.Rule {
	broadcast := plan.Is(func(s plan.Shuffle) bool { return s.Route == plan.Broadcast })
	return balancing("replicate-join-side", broadcast, func(g *plan.Graph, e *plan.Element) (bool, error) {
		from := e.Inputs[0]
		if !canReplicate(g, e) {
			from = g.Insert(plan.Temporary{Scheme: temporary}, plan.Edge{To: e.ID}).ID
		}
		g.Replace(g.Element(e.ID), plan.Shuffle{Route: plan.Replicate}, from)
		return true, nil
	})
}

// canReplicate reports whether all between a shuffle and the tap above it can run in every task, with the same result
// and no other effect. A closure may have either.
func canReplicate(g *plan.Graph, shuffle *plan.Element) bool {
	for e := g.Input(shuffle); len(g.EdgesFrom(e.ID)) == 1; e = g.Input(e) {
		switch operator := e.Operator.(type) {
		case plan.Source, plan.Temporary:
			return true
		case plan.Each:
			if operator.Function.Closure {
				return false
			}
		case plan.Name:
		default:
			return false
		}
	}
	return false
}
