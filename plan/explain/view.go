package explain

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap/store"
)

// location is the index of a step, and of a node in it.
type location struct{ step, node int }

// view is a plan with what every format looks up in it.
type view struct {
	*plan.Plan
	g  *plan.Graph
	in map[plan.ID]location
}

func newView(p *plan.Plan) view {
	v := view{Plan: p, g: &p.Graph, in: map[plan.ID]location{}}
	for s, step := range v.g.Steps() {
		for n, node := range step.Nodes {
			for _, id := range node.Elements {
				v.in[id] = location{s, n}
			}
		}
	}
	return v
}

// after lists the numbers of the steps whose temporary taps a step reads. Steps and nodes are numbered from 1.
func (v view) after(step int) []int {
	var earlier []int
	for _, node := range v.g.Steps()[step].Nodes {
		for _, input := range node.Inputs {
			if from := v.in[input.From].step; from != step {
				earlier = append(earlier, from+1)
			}
		}
	}
	slices.Sort(earlier)
	return slices.Compact(earlier)
}

// inputsInTurn returns a node's inputs in the order in which their pipelines run.
func inputsInTurn(node plan.Node) []plan.Input {
	turn := map[plan.ID]int{}
	for i, pipeline := range node.Pipelines {
		turn[pipeline.Head] = i
	}
	return slices.SortedStableFunc(slices.Values(node.Inputs), func(a, b plan.Input) int { return turn[a.From] - turn[b.From] })
}

var secretName = regexp.MustCompile(`(?i)secret|passw|pwd|token|credential|[._-]key([._-]|$)|(access|api|private)key|jaas|javaopt|java\.opts|\.env$`)

// config returns a step's configuration without its secrets.
func (v view) config(step int) plan.Config {
	shown := plan.Config{Properties: map[string]string{}}
	if step >= len(v.Configs) {
		return shown
	}
	shown.Name = v.Configs[step].Name
	for name, value := range v.Configs[step].Properties {
		if shown.Properties[name] = store.Redact(value); secretName.MatchString(name) {
			shown.Properties[name] = "(hidden)"
		}
	}
	return shown
}

func (v view) stepTitle(step int) string {
	title := fmt.Sprint("step ", step+1)
	if name := v.config(step).Name; name != "" {
		title += ": " + label.Printable(name)
	}
	return title
}

func nodeTitle(index int, node plan.Node) string {
	return fmt.Sprintf("node %d: %s", index+1, node.Role)
}

// describe is Describe with where a source or a sink is.
func (v view) describe(e *plan.Element) string {
	if v.Taps[e.ID] == "" {
		return Describe(e)
	}
	preposition := " to "
	if len(e.Inputs) == 0 {
		preposition = " from "
	}
	return Describe(e) + preposition + label.Printable(v.Taps[e.ID])
}

// fate says why a registry's plan was not the one.
func fate(rival plan.Rival) string {
	switch {
	case rival.Plan != nil:
		return "lost with " + size(rival.Plan)
	case rival.Withdrawal != nil:
		return "withdrew: " + rival.Withdrawal.Error()
	}
	return "was cancelled"
}

func size(p *plan.Plan) string {
	return counted(len(p.Graph.Steps()), "step") + " and " + counted(p.Graph.NodeCount(), "node")
}
