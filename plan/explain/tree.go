// Package explain shows graphs and plans: as text, JSON, DOT and SVG, and as a trace of their making.
package explain

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/plan"
)

// Tree shows a graph from its sinks up, an element to a line. The inputs of an element that has several are indented.
// One that several elements read is shown once, with a number by which the others refer to it.
func Tree(g *plan.Graph) string {
	var out strings.Builder
	numbers := map[plan.ID]int{}
	var show func(e *plan.Element, first, rest string)
	show = func(e *plan.Element, first, rest string) {
		if n := numbers[e.ID]; n > 0 {
			fmt.Fprintf(&out, "%s#%d\n", first, n)
			return
		}
		if out.WriteString(first); len(g.Consumers(e.ID)) > 1 {
			numbers[e.ID] = len(numbers) + 1
			fmt.Fprintf(&out, "#%d ", len(numbers))
		}
		fmt.Fprintln(&out, Describe(e))
		if len(e.Inputs) == 1 {
			show(g.Input(e), rest, rest)
			return
		}
		for _, id := range e.Inputs {
			show(g.Element(id), rest+"- ", rest+"  ")
		}
	}
	for e := range g.All() {
		if len(g.Consumers(e.ID)) == 0 {
			show(e, "", "  ")
		}
	}
	return out.String()
}

// Describe says in one line what an element does.
func Describe(e *plan.Element) string {
	described := e.Operator.String()
	switch operator := e.Operator.(type) {
	case plan.Source:
		_, conditions, _ := strings.Cut(described, operator.Fields.String())
		if operator.Fields == nil {
			conditions = ""
		}
		described = fmt.Sprintf("read %s (%s)%s", e.Pipe, strings.Join(fieldsInUse(e, operator), ", "), conditions)
	case plan.Name:
		described += " " + e.Pipe
	case plan.Sink:
		described = strings.Replace(described, fmt.Sprint(operator.Index), e.Pipe, 1)
	}
	if e.PerTask {
		described = "in each task: " + described
	}
	return label.Printable(described)
}

func fieldsInUse(e *plan.Element, source plan.Source) []string {
	var names []string
	for i, f := range source.Fields {
		if e.Used == nil || e.Used[i] {
			names = append(names, label.Name(f.Name))
		}
	}
	return names
}
