package rules

import "github.com/weir/weir/plan"

// OneStep makes the whole graph one step.
var OneStep = plan.Partitioner("one-step", plan.PartitionSteps, func(g *plan.Graph) []plan.Step {
	if g.Steps() != nil {
		return nil
	}
	return []plan.Step{{Elements: plan.IDs(g.Sorted())}}
})

// OneNode makes each step one node, as a platform with shared memory needs no shuffle.
var OneNode = cuttingNodes("one-node", func(g *plan.Graph, step []*plan.Element) []plan.Node {
	return []plan.Node{newNode(g, plan.Process, plan.IDs(step))}
})
