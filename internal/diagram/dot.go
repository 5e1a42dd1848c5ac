package diagram

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/label"
)

// DOT describes the diagram to Graphviz.
func (d Diagram) DOT() string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph %s {\n  graph [fontname=monospace, labeljust=l];\n  edge [fontname=monospace, fontsize=10];\n", quote(label.Printable(d.Title)))
	out.WriteString("  node [fontname=monospace, fontsize=12, shape=box, style=\"rounded,filled\"];\n")
	var open []string
	indent := func() string { return strings.Repeat("  ", len(open)+1) }
	enter := func(frames []string, box int) {
		for shared := sharedFrames(open, frames); len(open) > shared; {
			open = open[:len(open)-1]
			fmt.Fprintf(&out, "%s}\n", indent())
		}
		for _, title := range frames[len(open):] {
			fmt.Fprintf(&out, "%ssubgraph cluster_%d_%d {\n%[1]s  label=%[4]s;\n", indent(), box, len(open), quote(label.Printable(title)))
			open = append(open, title)
		}
	}
	for i, b := range d.Boxes {
		enter(b.Within, i)
		fmt.Fprintf(&out, "%sb%d [label=%s, color=%q, fillcolor=%q];\n",
			indent(), i, quote(append(wrap(b.Text), wrap(b.Note)...)...), palette[b.Style].line, palette[b.Style].fill)
	}
	enter(nil, 0)
	for i, b := range d.Boxes {
		for _, arrow := range b.Arrows {
			var attributes []string
			if arrow.Label != "" {
				attributes = append(attributes, "label="+quote(label.Printable(arrow.Label)))
			}
			if arrow.Dashed {
				attributes = append(attributes, "style=dashed")
			}
			if fmt.Fprintf(&out, "  b%d -> b%d", arrow.From, i); attributes != nil {
				fmt.Fprintf(&out, " [%s]", strings.Join(attributes, ", "))
			}
			out.WriteString(";\n")
		}
	}
	return out.String() + "}\n"
}

// Graphviz reads both backslashes and HTML entities in a label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)

func quote(lines ...string) string { return `"` + dotEscapes.Replace(strings.Join(lines, "\n")) + `"` }
