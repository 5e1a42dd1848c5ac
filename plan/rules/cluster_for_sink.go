package rules

import "github.com/weir/weir/plan"

// ClusterForSink sorts the records of a sink that needs them together by some fields, as a partitioned folder does.
// The sort is stable, so an order that the flow gave them holds within each partition.
var ClusterForSink = on("cluster-for-sink", plan.PreResolve, func(g *plan.Graph, e *plan.Element, sink plan.Sink) (bool, error) {
	if len(sink.ClusterBy) == 0 {
		return false, nil
	}
	g.Replace(e, plan.Sink{Index: sink.Index}, g.Add(e, plan.Sort{Keys: sink.ClusterBy, Stable: true}, e.Inputs...))
	return true, nil
})
