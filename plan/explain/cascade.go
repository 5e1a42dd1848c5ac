package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/diagram"
	"github.com/weir/weir/internal/label"
)

// Cascade is some flows, each after those whose output it reads.
type Cascade []Flow

// Flow is one of a Cascade.
type Flow struct {
	Name string
	// Stale is why it would run, or "" if it is up to date.
	Stale string
	// Reads and Writes say where its sources are, and its sinks and traps.
	Reads, Writes []string
	Links         []Link
}

// Link says that one of a flow's Reads takes what an earlier flow writes.
type Link struct {
	Source string `json:"source"`
	// Flow is the earlier one's name, and Sink is one of its Writes.
	Flow string `json:"flow"`
	Sink string `json:"sink"`
}

func (f Flow) status() string {
	if f.Stale == "" {
		return "up to date"
	}
	return "stale (" + f.Stale + ")"
}

// feeders names the flows that write what one of the flow's sources reads.
func (f Flow) feeders(source string) (names []string) {
	for _, link := range f.Links {
		if link.Source == source && !slices.Contains(names, link.Flow) {
			names = append(names, link.Flow)
		}
	}
	return names
}

func (c Cascade) summary() string {
	stale := 0
	for _, f := range c {
		if f.Stale != "" {
			stale++
		}
	}
	return fmt.Sprintf("%s, %d stale", counted(len(c), "flow"), stale)
}

// Text shows the cascade for people.
func (c Cascade) Text() string {
	lines := []string{c.summary()}
	for _, f := range c {
		lines = append(lines, "", f.Name+": "+f.status())
		for _, source := range f.Reads {
			line := "  reads  " + source
			if feeders := f.feeders(source); feeders != nil {
				line += "  <- " + strings.Join(feeders, ", ")
			}
			lines = append(lines, line)
		}
		for _, sink := range f.Writes {
			lines = append(lines, "  writes "+sink)
		}
	}
	var out strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&out, label.Printable(line))
	}
	return out.String()
}

type cascadeJSON struct {
	Version int        `json:"version"`
	Flows   []flowJSON `json:"flows"`
}

type flowJSON struct {
	Name   string   `json:"name"`
	Stale  bool     `json:"stale"`
	Reason string   `json:"reason,omitempty"`
	Reads  []string `json:"reads"`
	Writes []string `json:"writes"`
	Links  []Link   `json:"links"`
}

// JSON shows the cascade for programs.
func (c Cascade) JSON() string {
	shown := cascadeJSON{Version: jsonVersion}
	for _, f := range c {
		shown.Flows = append(shown.Flows, flowJSON{Name: f.Name, Stale: f.Stale != "", Reason: f.Stale, Reads: f.Reads, Writes: f.Writes, Links: f.Links})
	}
	return indented(shown)
}

// DOT shows the cascade for Graphviz.
func (c Cascade) DOT() string { return c.diagram().DOT() }

// SVG draws the cascade.
func (c Cascade) SVG() string { return c.diagram().SVG() }

// diagram has a box for each flow and each of its sinks, and for each source that no flow feeds.
func (c Cascade) diagram() diagram.Diagram {
	d := diagram.Diagram{Title: c.summary()}
	type place struct{ writer, tap string }
	boxes := map[place]int{}
	boxOf := func(at place, arrows ...diagram.Arrow) int {
		if _, drawn := boxes[at]; !drawn {
			boxes[at], d.Boxes = len(d.Boxes), append(d.Boxes, diagram.Box{Text: at.tap, Style: diagram.Storage, Arrows: arrows})
		}
		return boxes[at]
	}
	for _, f := range c {
		box := diagram.Box{Text: f.Name, Note: f.status(), Tip: f.Name + ": " + f.status(), Style: diagram.Good}
		if f.Stale != "" {
			box.Style = diagram.Warning
		}
		for _, source := range f.Reads {
			if f.feeders(source) == nil {
				box.Arrows = append(box.Arrows, diagram.Arrow{From: boxOf(place{tap: source})})
			}
		}
		for _, link := range f.Links {
			box.Arrows = append(box.Arrows, diagram.Arrow{From: boxOf(place{link.Flow, link.Sink})})
		}
		slices.SortFunc(box.Arrows, func(a, b diagram.Arrow) int { return cmp.Compare(a.From, b.From) })
		box.Arrows = slices.Compact(box.Arrows)
		d.Boxes = append(d.Boxes, box)
		written := diagram.Arrow{From: len(d.Boxes) - 1}
		for _, sink := range f.Writes {
			boxOf(place{f.Name, sink}, written)
		}
	}
	return d
}
