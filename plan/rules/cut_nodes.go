package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// CutMapAndReduce cuts each job at its shuffles. One job can carry several, so all that receives one is its reducer.
var CutMapAndReduce = cuttingNodes("cut-map-and-reduce", func(g *plan.Graph, job []*plan.Element) []plan.Node {
	reduces := map[plan.ID]bool{}
	for _, stage := range cutAtEnds(g, job) {
		shuffled := slices.ContainsFunc(inputsOf(g, stage), func(in plan.Input) bool { return isOperator[plan.Shuffle](g.Element(in.From)) })
		for _, id := range stage {
			reduces[id] = shuffled
		}
	}
	sides := map[bool][]plan.ID{}
	for _, e := range job {
		sides[reduces[e.ID]] = append(sides[reduces[e.ID]], e.ID)
	}
	nodes := []plan.Node{newNode(g, plan.Map, sides[false])}
	if sides[true] != nil {
		nodes = append(nodes, newNode(g, plan.Reduce, sides[true]))
	}
	return nodes
})

// CutStages makes a node of all that is connected without a shuffle, in an order in which the nodes can run.
var CutStages = cuttingNodes("cut-stages", func(g *plan.Graph, job []*plan.Element) (nodes []plan.Node) {
	for _, stage := range inWaves(g, cutAtEnds(g, job)) {
		nodes = append(nodes, newNode(g, plan.Stage, stage))
	}
	return nodes
})

// cuttingNodes makes a rule that cuts each step, once.
func cuttingNodes(name string, cut func(g *plan.Graph, step []*plan.Element) []plan.Node) plan.Rule {
	return plan.Partitioner(name, plan.PartitionNodes, func(g *plan.Graph) []plan.Step {
		steps := g.CloneSteps()
		if len(steps) == 0 || steps[0].Nodes != nil {
			return nil
		}
		for i, step := range steps {
			steps[i].Nodes = cut(g, elementsOf(g, step.Elements))
		}
		return steps
	})
}

func cutAtEnds(g *plan.Graph, elements []*plan.Element) [][]plan.ID {
	return connect(elements, func(from plan.ID, _ *plan.Element) bool { return !g.Element(from).EndsNode() })
}

func newNode(g *plan.Graph, role plan.Role, elements []plan.ID) plan.Node {
	return plan.Node{Role: role, Inputs: inputsOf(g, elements), Elements: elements}
}

// inputsOf lists the sources among some elements, and the shuffles and temporary taps that they take records from.
func inputsOf(g *plan.Graph, elements []plan.ID) []plan.Input {
	var inputs []plan.Input
	listed := map[plan.ID]bool{}
	for _, e := range elementsOf(g, elements) {
		if len(e.Inputs) == 0 {
			inputs = append(inputs, plan.Input{From: e.ID, Accumulated: isReplicated(g, e)})
		}
		for _, from := range elementsOf(g, e.Inputs) {
			if from.EndsNode() && !listed[from.ID] {
				listed[from.ID] = true
				inputs = append(inputs, plan.Input{From: from.ID, Accumulated: shuffleOf(from).Route == plan.Broadcast || isReplicated(g, from)})
			}
		}
	}
	return inputs
}

// isReplicated reports whether a tap leads to nothing but a join's side that every task reads for itself.
func isReplicated(g *plan.Graph, e *plan.Element) bool {
	for len(g.Consumers(e.ID)) == 1 {
		if e = g.Element(g.Consumers(e.ID)[0]); !isOperator[plan.Each](e) && !isOperator[plan.Name](e) {
			return shuffleOf(e).Route == plan.Replicate
		}
	}
	return false
}
