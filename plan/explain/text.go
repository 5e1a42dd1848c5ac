package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan"
)

// Text shows a plan for people: its steps, its auxiliary passes, and the rules that made it.
func Text(p *plan.Plan) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s, planned by the registry %s\n", size(p), label.Printable(p.Proof.Registry))
	for _, rival := range p.Rivals {
		fmt.Fprintf(&out, "  %s\n", label.Printable(rival.Registry+" "+fate(rival)))
	}
	if out.WriteString("\n" + Steps(p)); len(p.Traps) > 0 {
		out.WriteString("\ntraps\n")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Traps)) {
		fmt.Fprintf(&out, "  %s\n", label.Printable(name+" to "+p.Traps[name]))
	}
	if len(p.Auxiliary) > 0 {
		out.WriteString("\nauxiliary passes\n")
	}
	for _, pass := range p.Auxiliary {
		fmt.Fprintf(&out, "  %s for #%d, to %s\n", pass.Kind, pass.Element, pass.Purpose)
	}
	out.WriteString("\nrules applied\n")
	for _, fired := range Rules(p) {
		if out.WriteString("  " + label.Printable(fired.Rule)); fired.Times > 1 {
			fmt.Fprintf(&out, ", %d times", fired.Times)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Fired is a rule that a plan's proof uses, and how often.
type Fired struct {
	Rule  string
	Times int
}

// Rules lists those that made a plan, in the order of their first use.
func Rules(p *plan.Plan) (rules []Fired) {
	for _, step := range p.Proof.Steps {
		at := slices.IndexFunc(rules, func(f Fired) bool { return f.Rule == step.Rule })
		if at < 0 {
			at, rules = len(rules), append(rules, Fired{Rule: step.Rule})
		}
		rules[at].Times++
	}
	return rules
}

// Steps shows a plan's steps and nodes, with what each input passes through. An element takes the records of the line
// before it, unless it names its inputs. Where streams meet, the rest is listed under the last.
func Steps(p *plan.Plan) string {
	v := newView(p)
	var out strings.Builder
	for s, step := range v.g.Steps() {
		if out.WriteString(v.stepTitle(s)); len(v.after(s)) > 0 {
			out.WriteString(", after " + list("step ", v.after(s)))
		}
		out.WriteByte('\n')
		properties := v.config(s).Properties
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			fmt.Fprintf(&out, "  %s\n", label.Printable(name+" = "+properties[name]))
		}
		for n, node := range step.Nodes {
			fmt.Fprintf(&out, "  %s\n", nodeTitle(n, node))
			v.writeNode(&out, node, location{s, n})
		}
	}
	return out.String()
}

func (v view) writeNode(out *strings.Builder, node plan.Node, here location) {
	inputs, under := inputsInTurn(node), map[plan.ID]int{}
	for i, input := range inputs {
		under[input.From] = i
	}
	listed := make([][]*plan.Element, len(inputs))
	for _, id := range node.Elements {
		e := v.g.Element(id)
		for _, input := range e.Inputs {
			under[id] = max(under[id], under[input])
		}
		listed[under[id]] = append(listed[under[id]], e)
	}
	for i, input := range inputs {
		kind := "pipeline"
		if input.Accumulated {
			kind = "accumulated"
		}
		if from := v.in[input.From]; from.step != here.step {
			kind += fmt.Sprintf(" from #%d in step %d", input.From, from.step+1)
		} else if from != here {
			kind += fmt.Sprintf(" from #%d in node %d", input.From, from.node+1)
		}
		fmt.Fprintf(out, "    %s\n", kind)
		before := input.From
		for _, e := range listed[i] {
			fmt.Fprintf(out, "      %-4s %s", fmt.Sprint("#", e.ID), v.describe(e))
			if len(e.Inputs) > 1 || len(e.Inputs) == 1 && e.Inputs[0] != before {
				out.WriteString("  <- " + list("#", e.Inputs))
			}
			before = e.ID
			out.WriteByte('\n')
		}
		for _, edge := range v.g.EdgesFrom(before) {
			if v.in[edge.To] == here && under[edge.To] != i {
				fmt.Fprintf(out, "      into %s\n", v.port(edge))
			}
		}
	}
}

func (v view) port(edge plan.Edge) string {
	if side := sideOf(v.g.Element(edge.To), edge.Port); side != "" {
		return fmt.Sprintf("the %s side of #%d", side, edge.To)
	}
	return fmt.Sprint("#", edge.To)
}

func list[T int | plan.ID](prefix string, numbers []T) string {
	each := make([]string, len(numbers))
	for i, n := range numbers {
		each[i] = fmt.Sprint(prefix, n)
	}
	return strings.Join(each, ", ")
}
