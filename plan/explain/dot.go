package explain

import (
	"fmt"
	"strings"

	"github.com/weir/weir/plan"
)

// DOT shows a graph for Graphviz, with a box around each step and node that it has been cut into so far.
func DOT(p *plan.Plan) string {
	v := newView(p)
	var out strings.Builder
	out.WriteString("digraph plan {\n  node [shape=box, style=rounded, fontname=monospace];\n")
	for e := range v.g.All() {
		fmt.Fprintf(&out, "  e%d [label=%s%s];\n", e.ID, quoteDOT(shorten(fmt.Sprintf("#%d %s", e.ID, Describe(e)))), shapeOf(e))
		for port, input := range e.Inputs {
			label := ""
			if _, isJoin := e.Operator.(plan.Join); isJoin {
				label = fmt.Sprintf(" [label=%s]", [...]string{"left", "right"}[port])
			}
			fmt.Fprintf(&out, "  e%d -> e%d%s;\n", input, e.ID, label)
		}
	}
	members := func(ids []plan.ID) string { return strings.ReplaceAll(list("e", ids), ",", ";") }
	for s, step := range v.g.Steps() {
		fmt.Fprintf(&out, "  subgraph cluster_%d {\n    label=%s;\n", s+1, quoteDOT(v.stepTitle(s)))
		for n, node := range step.Nodes {
			fmt.Fprintf(&out, "    subgraph cluster_%d_%d { label=%s; %s }\n", s+1, n+1, quoteDOT(nodeTitle(n, node)), members(node.Elements))
		}
		if step.Nodes == nil {
			fmt.Fprintf(&out, "    %s\n", members(step.Elements))
		}
		out.WriteString("  }\n")
	}
	return out.String() + "}\n"
}

func isTap(e *plan.Element) bool {
	switch e.Operator.(type) {
	case plan.Source, plan.Sink, plan.Temporary:
		return true
	}
	return false
}

func shapeOf(e *plan.Element) string {
	if isTap(e) {
		return ", shape=cylinder, style=solid"
	} else if e.EndsNode() {
		return ", style=dashed"
	}
	return ""
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quoteDOT(label string) string { return `"` + dotEscapes.Replace(label) + `"` }
