package rules

import "github.com/weir/weir/plan"

// BroadcastHashJoin makes a hash join's right side the accumulated one, which every task gets whole, so that the left
// streams past it wherever it is. A join that keeps unmatched right records cannot run so: each task would give those
// that only another matched.
var BroadcastHashJoin = broadcasting("broadcast-hash-join", func(j plan.Join) bool { return j.Strategy == plan.Hash && len(j.By) > 0 })

// BroadcastCrossJoin does the same for a join without keys, which would otherwise run in one task.
var BroadcastCrossJoin = broadcasting("broadcast-cross-join", func(j plan.Join) bool { return len(j.By) == 0 })

func broadcasting(name string, wanted func(plan.Join) bool) plan.Rule {
	join := plan.Is(wanted, func(j plan.Join) bool { return !j.Kind.KeepsRight() })
	return balancing(name, join.Where(lacksShuffle), func(g *plan.Graph, e *plan.Element) (bool, error) {
		route(g, e.ID, 1, plan.Shuffle{Route: plan.Broadcast})
		return true, nil
	})
}
