package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// checkComplete refuses a graph that would run only in part, or out of order, whichever rules made it.
func (g *Graph) checkComplete() error {
	if err := cmp.Or(g.checkResolved(), g.checkSteps()); err != nil {
		return fmt.Errorf("the plan is not complete: %w", err)
	}
	return nil
}

func (g *Graph) checkResolved() error {
	for e := range g.All() {
		if e.Used == nil || len(e.Needs) != len(e.Inputs) {
			return e.mistake("a rule added it after the phase Resolve, and did not resolve it")
		}
	}
	return nil
}

func (e *Element) mistake(what string) error {
	return At(e.Place, fmt.Errorf("%s: %s", e.Operator, what))
}

func (g *Graph) checkSteps() error {
	placed := map[ID]bool{}
	for s, step := range g.steps {
		var inNodes []ID
		for n, node := range step.Nodes {
			if err := g.checkNode(node, placed); err != nil {
				return fmt.Errorf("in node %d of step %d: %w", n+1, s+1, err)
			}
			inNodes = append(inNodes, node.Elements...)
		}
		if slices.Sort(inNodes); len(inNodes) == 0 || !slices.Equal(inNodes, slices.Sorted(slices.Values(step.Elements))) {
			return fmt.Errorf("no rule has cut all of step %d into nodes", s+1)
		}
	}
	for e := range g.All() {
		if !placed[e.ID] {
			return e.mistake("no rule has put it in a step")
		}
	}
	return nil
}

// checkNode adds the node's elements to those that have been placed.
func (g *Graph) checkNode(node Node, placed map[ID]bool) error {
	if len(node.Elements) == 0 {
		return errors.New("it is empty")
	}
	piped := map[ID]bool{}
	for _, pipeline := range node.Pipelines {
		piped[pipeline.Head] = true
		for _, id := range pipeline.Elements {
			piped[id] = true
		}
	}
	for _, id := range node.Elements {
		switch e := g.Element(id); {
		case e == nil:
			return fmt.Errorf("the graph has no element %d", id)
		case placed[id]:
			return e.mistake("it would run twice")
		case slices.ContainsFunc(e.Inputs, func(input ID) bool { return !placed[input] }):
			return e.mistake("it would run before its input")
		case !piped[id]:
			return e.mistake("no rule has put it in a pipeline")
		}
		placed[id] = true
	}
	return nil
}
