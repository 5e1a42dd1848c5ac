package diagram

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/internal/label"
)

const (
	inkColour   = "#1f2328"
	faintColour = "#59636e"
	arrowLength = 6
)

var frameFills = [...]string{"#f0f2f5", "#fbfcfd"}

type frame struct {
	title       string
	depth       int
	top, bottom float64
}

// drawing is a layout that has been given its size.
type drawing struct {
	*layout
	frames        []*frame
	width, height float64
	out           strings.Builder
}

// SVG draws the diagram. The result has no script, style sheet or id, so it can also stand in a page as it is.
func (d Diagram) SVG() string {
	w := &drawing{layout: newLayout(d)}
	w.stack()
	w.fit()
	w.printf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="monospace" font-size="%d" fill="%s">`,
		w.width, w.height, textSize, inkColour)
	w.printf(`<title>%s</title><rect width="100%%" height="100%%" fill="#ffffff"/>`, escape(d.Title))
	for _, f := range w.frames {
		w.printf(`<rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="6" fill="%s" stroke="#c4ccd4"/>`,
			f.left(), f.top, w.width-2*f.left(), f.bottom-f.top, frameFills[f.depth%2])
	}
	for _, s := range w.boxes {
		w.drawArrows(s)
	}
	for _, f := range w.frames {
		// An outline in the frame's colour keeps the title clear of arrows that pass behind it.
		w.printf(`<text x="%.0f" y="%.0f" font-weight="bold" stroke="%s" stroke-width="5" paint-order="stroke">%s</text>`,
			f.left()+padding, f.top+lineHeight, frameFills[f.depth%2], escape(f.title))
	}
	for _, s := range w.boxes {
		w.drawBox(s)
	}
	return w.out.String() + "</svg>\n"
}

func (w *drawing) printf(format string, values ...any) { fmt.Fprintf(&w.out, format+"\n", values...) }

func escape(text string) string { return html.EscapeString(label.Printable(text)) }

func (f *frame) left() float64 { return float64(f.depth+1) * padding }

// stack places the rows and the frames from the top down.
func (w *drawing) stack() {
	var open []*frame
	var titles []string
	enter := func(within []string) {
		for shared := sharedFrames(titles, within); len(open) > shared; open = open[:len(open)-1] {
			w.height += padding
			open[len(open)-1].bottom = w.height
		}
		w.height += padding
		for _, title := range within[len(open):] {
			f := &frame{title: title, depth: len(open), top: w.height}
			open, w.frames, w.height = append(open, f), append(w.frames, f), w.height+titleHeight
		}
		titles = within
	}
	for i, r := range w.rows {
		if i == 0 || !slices.Equal(r.within, titles) {
			enter(r.within)
		} else {
			w.height += rowGap
		}
		for _, s := range r.slots {
			r.height = max(r.height, s.height)
		}
		r.top, w.height = w.height, w.height+r.height
	}
	enter(nil)
}

// fit works out the width, and centres the rows in it.
func (w *drawing) fit() {
	const margin = 3 * padding
	left, right := math.Inf(1), math.Inf(-1)
	for _, r := range w.rows {
		for _, s := range r.slots {
			left, right = min(left, s.x-s.width/2), max(right, s.x+s.width/2)
		}
	}
	w.width = max(right-left, 0) + 2*margin
	for _, f := range w.frames {
		w.width = max(w.width, widest([]string{label.Printable(f.title)})+2*margin)
	}
	for _, r := range w.rows {
		for _, s := range r.slots {
			s.x += (w.width - left - right) / 2
		}
	}
}

// drawArrows draws those that lead to a box. They arrive side by side, in the order in which they come from the left.
func (w *drawing) drawArrows(to *slot) {
	last := func(a Arrow) *slot { return w.boxes[a.From].in(to.row - 1) }
	arrows := slices.SortedStableFunc(slices.Values(to.box.Arrows), func(a, b Arrow) int { return cmp.Compare(last(a).x, last(b).x) })
	for i, arrow := range arrows {
		from := w.boxes[arrow.From]
		x, y := from.x, w.rows[from.row].top+from.height
		var path strings.Builder
		fmt.Fprintf(&path, "M%.0f %.0f", x, y)
		endX, endY := to.x+to.width*(float64(i+1)/float64(len(arrows)+1)-0.5), w.rows[to.row].top
		for r := from.row + 1; r <= to.row; r++ {
			nextX, nextY := endX, endY-arrowLength
			if r < to.row {
				nextX, nextY = from.in(r).x, w.rows[r].top
			}
			if y = w.rows[r-1].top + w.rows[r-1].height; math.Round(nextX) != math.Round(x) {
				fmt.Fprintf(&path, "V%.0fC%.0f %.0f %.0f %.0[3]f %.0[4]f %.0f", y, x, (y+nextY)/2, nextX, nextY)
			}
			x = nextX
		}
		colour, dashes := faintColour, ""
		if arrow.Dashed {
			colour, dashes = palette[Exchange].line, ` stroke-dasharray="5 3"`
		}
		w.printf(`<path d="%sV%.0f" fill="none" stroke="%s"%s/><path d="M%.0f %.0fl-3.5 -7h7z" fill="%[3]s"/>`, &path, endY-arrowLength, colour, dashes, endX, endY)
		if arrow.Label != "" {
			w.printf(`<text x="%.0f" y="%.0f" font-size="9" fill="%s">%s</text>`, endX+5, endY-3, faintColour, escape(arrow.Label))
		}
	}
}

func (w *drawing) drawBox(s *slot) {
	top, colours := w.rows[s.row].top, palette[s.box.Style]
	var tip []string
	for line := range strings.SplitSeq(cmp.Or(s.box.Tip, s.box.Text), "\n") {
		tip = append(tip, escape(line))
	}
	w.printf(`<g text-anchor="middle"><title>%s</title><rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" rx="5" fill="%s" stroke="%s"/>`,
		strings.Join(tip, "\n"), s.x-s.width/2, top, s.width, s.height, colours.fill, colours.line)
	for i, line := range slices.Concat(s.text, s.note) {
		small := ""
		if i >= len(s.text) {
			small = fmt.Sprintf(` font-size="%d" fill="%s"`, noteSize, faintColour)
		}
		w.printf(`<text x="%.0f" y="%.0f"%s>%s</text>`, s.x, top+float64(i+1)*lineHeight, small, html.EscapeString(line))
	}
	w.printf("</g>")
}
