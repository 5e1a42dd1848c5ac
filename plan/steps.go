package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Step is one job of a plan.
type Step struct{ Nodes []Node }

// Node is one stage of a step.
type Node struct {
	// Pipelines are in an order in which they can run one after another.
	Pipelines []Pipeline
}

// Pipeline is what one stream of records passes through without stopping.
type Pipeline struct {
	// Head is a source, or an element that gives what it has accumulated.
	Head ID
	// Elements are those that take the records.
	Elements []ID
	// Deferred are the joins among them that cannot stream yet, and so store their left side for later.
	Deferred []ID
}

// Steps returns the graph's division into jobs, once the partitioning phases have made one.
// The caller must not change it.
func (g *Graph) Steps() []Step { return g.steps }

// CloneSteps returns steps whose fields, and whose nodes' fields, may be assigned to.
func (g *Graph) CloneSteps() []Step {
	steps := slices.Clone(g.steps)
	for i := range steps {
		steps[i].Nodes = slices.Clone(steps[i].Nodes)
	}
	return steps
}

// SetSteps replaces the graph's division.
func (g *Graph) SetSteps(steps []Step) {
	g.steps, g.stepsSum = steps, sha256.Sum256(fmt.Append(nil, steps))
}
