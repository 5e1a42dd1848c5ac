package rules

import (
	"cmp"

	"github.com/weir/weir/plan"
)

// CutJobs makes a step of all that is connected without a temporary tap, in an order in which the steps can run.
// Those that could read what one job wrote at the same time become one, so a temporary tap is read once.
var CutJobs = plan.Partitioner("cut-jobs", plan.PartitionSteps, func(g *plan.Graph) []plan.Step {
	if g.Steps() != nil {
		return nil
	}
	sorted := g.Sorted()
	isTemporary := func(id plan.ID) bool { return isOperator[plan.Temporary](g.Element(id)) }
	jobs := inWaves(g, connect(sorted, func(from plan.ID, _ *plan.Element) bool { return !isTemporary(from) }))

	type reading struct {
		writer plan.ID
		wave   int
	}
	merged, readers := disjointSets{}, map[reading]plan.ID{}
	for i, wave := range waves(g, jobs) {
		for _, id := range jobs[i] {
			merged.unite(id, jobs[i][0])
			for _, input := range g.Element(id).Inputs {
				if isTemporary(input) {
					read := reading{merged.root(input), wave}
					merged.unite(id, cmp.Or(readers[read], id))
					readers[read] = id
				}
			}
		}
	}
	var steps []plan.Step
	for _, job := range inWaves(g, merged.divide(sorted)) {
		steps = append(steps, plan.Step{Elements: job})
	}
	return steps
})
