package rules

import "github.com/weir/weir/plan"

// ShuffleJoin partitions both sides of a join by their keys, unless an earlier rule has broadcast one.
var ShuffleJoin = balancing("shuffle-join", plan.Is[plan.Join]().Where(lacksShuffle), func(g *plan.Graph, e *plan.Element) (bool, error) {
	for port, keys := range joinKeys(e.Operator.(plan.Join)) {
		route(g, e.ID, port, byKeys(g.Element(e.Inputs[port]).Fields, keys))
	}
	return true, nil
})

// joinKeys returns the positions of the keys in each input.
func joinKeys(join plan.Join) [2][]int { return [2][]int{join.LeftKeys, join.RightKeys} }
