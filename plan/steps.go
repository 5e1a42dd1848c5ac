package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Step is one job of a plan. A graph's steps, and a step's nodes, are in an order in which they can run.
type Step struct {
	// Elements are those of its nodes, each after its inputs. A temporary tap is in the step that writes it.
	Elements []ID
	Nodes    []Node
}

// Role is what a node is to its platform.
type Role string

// The roles of nodes.
const (
	Process Role = "process" // the whole of a local run
	Map     Role = "map"
	Reduce  Role = "reduce"
	Stage   Role = "stage" // of a DAG
)

// Node is one stage of a step.
//
// On a cluster it has a task for each split of the taps that it streams, and a task for each partition if it streams
// shuffles, but at least one. Each task runs the pipelines with its own part of the streamed inputs, and all of the
// accumulated ones.
type Node struct {
	Role   Role
	Inputs []Input
	// Elements are its sources and all that take records in it, each after its inputs. A shuffle or a temporary tap is
	// in the node that gives it records.
	Elements []ID
	// Pipelines are in an order in which they can run one after another. Each input heads one.
	Pipelines []Pipeline
}

// Input is a source, a temporary tap or a shuffle from which a node takes records.
type Input struct {
	From ID
	// Accumulated is true if every task gets all of it, as the right side of a join. Other inputs are streamed.
	Accumulated bool
}

// Pipeline is what one stream of records passes through without stopping.
type Pipeline struct {
	// Head is one of the node's inputs, or an element that gives what it has accumulated.
	Head ID
	// Elements are those that take the records.
	Elements []ID
	// Deferred are the joins among them that cannot stream yet, and so store their left side for later.
	Deferred []ID
	// Once is true if only the task of the first partition runs it, as its head has all of its records there.
	Once bool
}

// Steps returns the graph's division into jobs, once the partitioning phases have made one.
// The caller must not change it.
func (g *Graph) Steps() []Step { return g.steps }

// NodeCount is the number of nodes in all steps.
func (g *Graph) NodeCount() (count int) {
	for _, step := range g.steps {
		count += len(step.Nodes)
	}
	return count
}

// CloneSteps returns steps whose fields, and whose nodes' fields, may be assigned to.
func (g *Graph) CloneSteps() []Step {
	steps := slices.Clone(g.steps)
	for i := range steps {
		steps[i].Nodes = slices.Clone(steps[i].Nodes)
	}
	return steps
}

// setSteps replaces the graph's division.
func (g *Graph) setSteps(steps []Step) {
	g.steps, g.stepsSum = steps, sha256.Sum256(fmt.Append(nil, steps))
}
