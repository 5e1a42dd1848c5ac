package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/diagram"
	"github.com/weir/weir/plan"
)

// DOT shows a graph for Graphviz, with a frame around each step and node that it has been cut into so far.
func DOT(p *plan.Plan) string { return newView(p).diagram(nil).DOT() }

// SVG draws a plan.
func SVG(p *plan.Plan) string { return AnnotatedSVG(p, nil) }

// AnnotatedSVG is [SVG] with small print for some elements, such as their figures from a run.
func AnnotatedSVG(p *plan.Plan, notes map[plan.ID]string) string {
	return newView(p).diagram(notes).SVG()
}

func (v view) diagram(notes map[plan.ID]string) diagram.Diagram {
	d, boxOf := diagram.Diagram{Title: "plan by " + v.Proof.Registry}, map[plan.ID]int{}
	// In a trace, an element may be in no frame yet, or out of order. It is then drawn as its first consumer is.
	var add func(within []string, ids ...plan.ID)
	add = func(within []string, ids ...plan.ID) {
		for _, id := range ids {
			e := v.g.Element(id)
			if _, drawn := boxOf[id]; drawn || e == nil {
				continue
			}
			box := v.box(e, within, notes[id])
			add(within, e.Inputs...)
			for port, input := range e.Inputs {
				box.Arrows = append(box.Arrows, diagram.Arrow{From: boxOf[input], Label: sideOf(e, port), Dashed: v.g.Element(input).EndsNode()})
			}
			boxOf[id], d.Boxes = len(d.Boxes), append(d.Boxes, box)
		}
	}
	for s, step := range v.g.Steps() {
		for n, node := range step.Nodes {
			add([]string{v.stepTitle(s), nodeTitle(n, node)}, node.Elements...)
		}
		add([]string{v.stepTitle(s)}, step.Elements...)
	}
	for e := range v.g.All() {
		add(nil, e.ID)
	}
	return d
}

func (v view) box(e *plan.Element, within []string, note string) diagram.Box {
	box := diagram.Box{Text: fmt.Sprintf("#%d %s", e.ID, Describe(e)), Note: cmp.Or(note, v.Taps[e.ID]), Within: within}
	if note != "" && v.Taps[e.ID] != "" {
		box.Note += ", " + v.Taps[e.ID]
	}
	box.Tip = strings.TrimSpace(v.describe(e) + "\n" + e.Place.String())
	switch e.Operator.(type) {
	case plan.Source, plan.Sink, plan.Temporary:
		box.Style = diagram.Storage
	default:
		if e.EndsNode() {
			box.Style = diagram.Exchange
		}
	}
	return box
}

// sideOf names an input of a join, and is "" for those of other elements.
func sideOf(e *plan.Element, port int) string {
	if _, isJoin := e.Operator.(plan.Join); isJoin {
		return [...]string{"left", "right"}[port]
	}
	return ""
}
