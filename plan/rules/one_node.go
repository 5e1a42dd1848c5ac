package rules

import "github.com/weir/weir/plan"

// OneStep makes the whole graph one step.
var OneStep = plan.Rule{Name: "one-step", Phase: plan.PartitionSteps, Whole: true, Apply: func(g *plan.Graph, _ *plan.Element) (bool, error) {
	if g.Steps != nil {
		return false, nil
	}
	g.Steps = []plan.Step{{}}
	return true, nil
}}

// OneNode makes the one step one node, as a platform with shared memory needs no shuffle.
var OneNode = plan.Rule{Name: "one-node", Phase: plan.PartitionNodes, Whole: true, Apply: func(g *plan.Graph, _ *plan.Element) (bool, error) {
	if len(g.Steps) != 1 || g.Steps[0].Nodes != nil {
		return false, nil
	}
	g.Steps = []plan.Step{{Nodes: []plan.Node{{}}}}
	return true, nil
}}
