package explain

import (
	"fmt"
	"strings"

	"github.com/weir/weir/internal/diagram"
	"github.com/weir/weir/plan"
)

// DOT shows a graph for Graphviz, with a frame around each step and node that it has been cut into so far.
func DOT(p *plan.Plan) string { return newView(p).diagram().DOT() }

// SVG draws a plan.
func SVG(p *plan.Plan) string { return newView(p).diagram().SVG() }

func (v view) diagram() diagram.Diagram {
	d, boxOf := diagram.Diagram{Title: "plan by " + v.Proof.Registry}, map[plan.ID]int{}
	var drawn []*plan.Element
	add := func(within []string, ids ...plan.ID) {
		for _, id := range ids {
			if _, has := boxOf[id]; !has && v.g.Element(id) != nil {
				boxOf[id], drawn = len(drawn), append(drawn, v.g.Element(id))
				d.Boxes = append(d.Boxes, v.box(v.g.Element(id), within))
			}
		}
	}
	for s, step := range v.g.Steps() {
		for n, node := range step.Nodes {
			add([]string{v.stepTitle(s), nodeTitle(n, node)}, node.Elements...)
		}
		add([]string{v.stepTitle(s)}, step.Elements...)
	}
	for _, e := range v.g.Sorted() {
		add(nil, e.ID)
	}
	for i, e := range drawn {
		for port, input := range e.Inputs {
			d.Boxes[i].Arrows = append(d.Boxes[i].Arrows, diagram.Arrow{From: boxOf[input], Label: sideOf(e, port), Dashed: v.g.Element(input).EndsNode()})
		}
	}
	return d
}

func (v view) box(e *plan.Element, within []string) diagram.Box {
	box := diagram.Box{Text: fmt.Sprintf("#%d %s", e.ID, Describe(e)), Note: v.Taps[e.ID], Within: within}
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
