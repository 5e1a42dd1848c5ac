package rules

import "github.com/weir/weir/plan"

// OneStep makes the whole graph one step.
var OneStep = plan.Partitioner("one-step", plan.PartitionSteps, func(g *plan.Graph) []plan.Step {
	if g.Steps() != nil {
		return nil
	}
	return []plan.Step{{}}
})

// OneNode makes the one step one node, as a platform with shared memory needs no shuffle.
var OneNode = plan.Partitioner("one-node", plan.PartitionNodes, func(g *plan.Graph) []plan.Step {
	if steps := g.Steps(); len(steps) != 1 || steps[0].Nodes != nil {
		return nil
	}
	return []plan.Step{{Nodes: []plan.Node{{}}}}
})
