package explain

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/plan"
)

// The measures of a drawing, in pixels.
const (
	rowHeight = 26
	laneWidth = 18
	margin    = 12
	charWidth = 8 // a little more than that of the font
)

const svgStyle = `text{font:13px monospace;fill:#1f2328;white-space:pre}.title{font-weight:bold}` +
	`.step{fill:#f3f5f7;stroke:#8c959f}.node{fill:#fff;stroke:#c4ccd4}path{fill:none;stroke:#57606a;stroke-width:1.5}` +
	`path.moves{stroke:#bc4c00;stroke-dasharray:5 3}circle{fill:#fff;stroke:#57606a;stroke-width:2}` +
	`circle.tap{fill:#0969da;stroke:#0969da}circle.moves{fill:#bc4c00;stroke:#bc4c00}`

// drawing gives each element a row, and a lane in which its records run down to its consumers. So no line crosses a label.
type drawing struct {
	view
	rows   []*plan.Element
	y      map[plan.ID]int
	lane   map[plan.ID]int
	lanes  int
	frames []frame
	height int
}

type frame struct {
	class, title       string
	depth, top, bottom int
}

// SVG draws a plan.
func SVG(p *plan.Plan) string {
	d := drawing{view: newView(p), y: map[plan.ID]int{}, lane: map[plan.ID]int{}, height: margin}
	d.stack()
	d.assignLanes()
	labelX := d.x(d.lanes)
	longest := 0
	labels := make([]string, len(d.rows))
	for i, e := range d.rows {
		labels[i] = shorten(fmt.Sprintf("#%d %s", e.ID, Describe(e)))
		longest = max(longest, utf8.RuneCountInString(labels[i]))
	}
	for _, f := range d.frames {
		longest = max(longest, utf8.RuneCountInString(f.title))
	}
	width := labelX + longest*charWidth + 3*margin

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n<style>%s</style>\n", width, d.height, svgStyle)
	for _, f := range d.frames {
		fmt.Fprintf(&out, `<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="6"/>`, f.class, f.depth*margin, f.top, width-2*f.depth*margin, f.bottom-f.top)
		fmt.Fprintf(&out, `<text class="title" x="%d" y="%d">%s</text>`+"\n", labelX, f.top+rowHeight-8, html.EscapeString(f.title))
	}
	for _, e := range d.rows {
		for _, from := range e.Inputs {
			fromX, toX, toY := d.x(d.lane[from]), d.x(d.lane[e.ID]), d.y[e.ID]
			fmt.Fprintf(&out, `<path class="%s" d="M%d %dV%dQ%[2]d %[5]d %[6]d %[5]d"/>`+"\n", class(d.g.Element(from)), fromX, d.y[from], toY-rowHeight/2, toY, toX)
		}
	}
	for i, e := range d.rows {
		tip := html.EscapeString(Describe(e) + "\n" + printable(e.Place.String()))
		fmt.Fprintf(&out, `<g><title>%s</title><circle class="%s" cx="%d" cy="%d" r="5"/>`, tip, class(e), d.x(d.lane[e.ID]), d.y[e.ID])
		fmt.Fprintf(&out, `<text x="%d" y="%d">%s</text></g>`+"\n", labelX, d.y[e.ID]+4, html.EscapeString(labels[i]))
	}
	return out.String() + "</svg>\n"
}

func (*drawing) x(lane int) int { return 3*margin + 4 + lane*laneWidth }

func class(e *plan.Element) string {
	if isTap(e) {
		return "tap"
	} else if e.EndsNode() {
		return "moves"
	}
	return "plain"
}

// stack places the steps, nodes and elements from the top down.
func (d *drawing) stack() {
	framed := func(f frame, content func()) {
		at := len(d.frames)
		f.top, d.height = d.height, d.height+rowHeight
		d.frames = append(d.frames, f)
		content()
		d.frames[at].bottom, d.height = d.height, d.height+margin
	}
	for s, step := range d.g.Steps() {
		framed(frame{class: "step", title: shorten(d.stepTitle(s)), depth: 1}, func() {
			for n, node := range step.Nodes {
				framed(frame{class: "node", title: nodeTitle(n, node), depth: 2}, func() {
					for _, id := range node.Elements {
						d.rows, d.y[id], d.height = append(d.rows, d.g.Element(id)), d.height+rowHeight/2, d.height+rowHeight
					}
				})
			}
		})
	}
}

// assignLanes gives each element the leftmost lane that is free once its inputs have reached it.
func (d *drawing) assignLanes() {
	var busyUntil []int
	for _, e := range d.rows {
		lane := slices.IndexFunc(busyUntil, func(y int) bool { return y <= d.y[e.ID] })
		if lane < 0 {
			lane, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		d.lane[e.ID] = lane
		for _, consumer := range d.g.Consumers(e.ID) {
			busyUntil[lane] = max(busyUntil[lane], d.y[consumer])
		}
	}
	d.lanes = len(busyUntil)
}
