// Package report describes a run in one HTML page that needs no network and no scripts.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/diagram"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
)

// Run is what a report is about.
type Run struct {
	// Cascade may be nil.
	Cascade *weir.Cascade
	Stats   weir.CascadeStats
	Version string
}

//go:embed report.html
var layout string

// mostUnfolded is the most flows whose plans all show at once.
const mostUnfolded = 5

type page struct {
	Run
	Picture  template.HTML
	Timeline []bar
	Flows    []flow
}

type flow struct {
	weir.Stats
	Plans []shownPlan
	Bad   []badRecord
	// Unfolded is true if its plans show at once.
	Unfolded bool
}

type shownPlan struct {
	Picture  template.HTML
	Registry string
	Rules    []explain.Fired
	Elements []element
}

// Busiest returns the elements that took longest, if the plan is too large to tell at a glance.
func (p shownPlan) Busiest() []element {
	const most, large = 5, 20
	if len(p.Elements) < large {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(p.Elements), func(a, b element) int { return cmp.Compare(b.Busy, a.Busy) })[:most]
}

type element struct {
	weir.ElementStats
	Text string
}

// Write writes the page. It reads the start of each trap's file, for examples.
func Write(ctx context.Context, w io.Writer, run Run) error {
	t, err := template.New("report").Funcs(template.FuncMap{"count": humanize.Comma, "counters": Counters, "records": Records, "bytes": size, "seconds": seconds}).Parse(layout)
	if err != nil {
		return err
	}
	p := page{Run: run, Timeline: timeline(run.Stats)}
	if run.Cascade != nil && len(run.Stats.Flows) > 1 {
		p.Picture = picture(cascadeDiagram(run).SVG())
	}
	for _, stats := range run.Stats.Flows {
		unfolded := len(run.Stats.Flows) <= mostUnfolded || stats.Status == weir.Failed
		p.Flows = append(p.Flows, flow{Stats: stats, Plans: plansOf(stats), Bad: badRecords(ctx, stats), Unfolded: unfolded})
	}
	return t.Execute(w, p)
}

// picture trusts package diagram, which escapes all text.
func picture(svg string) template.HTML { return template.HTML(svg) }

// Records spells a number of them.
func Records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return humanize.Comma(n) + " records"
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func seconds(s float64) string {
	unit := 10 * time.Millisecond
	switch {
	case s < 0.01:
		return fmt.Sprintf("%.1fms", 1000*s)
	case s < 1:
		unit = time.Millisecond
	case s >= 60:
		unit = time.Second
	}
	return time.Duration(s * float64(time.Second)).Round(unit).String()
}

var styles = map[weir.Status]diagram.Style{weir.Done: diagram.Good, weir.Failed: diagram.Bad, weir.Blocked: diagram.Warning}

func cascadeDiagram(run Run) diagram.Diagram {
	d, boxes := diagram.Diagram{Title: "the cascade"}, map[*weir.Flow]int{}
	for i, f := range run.Cascade.Flows() {
		stats := run.Stats.Flows[i]
		note := string(stats.Status)
		if stats.Status == weir.Done {
			note = fmt.Sprintf("%s in, %s out, %s", humanize.Comma(stats.Read), humanize.Comma(stats.Written), seconds(stats.Seconds))
		}
		boxes[f], d.Boxes = i, append(d.Boxes, diagram.Box{Text: stats.Name, Note: note, Tip: stats.Reason, Style: styles[stats.Status]})
	}
	drawn := map[[2]int]bool{}
	for _, link := range run.Cascade.Links() {
		if from, to := boxes[link.From], boxes[link.To]; !drawn[[2]int{from, to}] {
			drawn[[2]int{from, to}], d.Boxes[to].Arrows = true, append(d.Boxes[to].Arrows, diagram.Arrow{From: from})
		}
	}
	return d
}

// plansOf gives a flow with checkpoints a plan for each of its parts.
func plansOf(stats weir.Stats) (shown []shownPlan) {
	var plans []*plan.Plan
	elements := map[*plan.Plan][]element{}
	for _, step := range stats.Steps {
		if len(plans) == 0 || plans[len(plans)-1] != step.Plan {
			plans = append(plans, step.Plan)
		}
		for _, node := range step.Nodes {
			for _, e := range node.Elements {
				elements[step.Plan] = append(elements[step.Plan], element{e, explain.Describe(step.Plan.Graph.Element(e.ID))})
			}
		}
	}
	for _, p := range plans {
		shown = append(shown, shownPlan{Picture: picture(explain.AnnotatedSVG(p, notesOn(elements[p]))), Registry: p.Proof.Registry, Rules: explain.Rules(p), Elements: elements[p]})
	}
	return shown
}

func notesOn(elements []element) map[plan.ID]string {
	notes := map[plan.ID]string{}
	for _, e := range elements {
		figures := []string{humanize.Comma(e.Out) + " out", seconds(e.Busy)}
		if e.Lost > 0 {
			figures = append(figures, humanize.Comma(e.Lost)+" trapped")
		}
		if e.Spilled > 0 {
			figures = append(figures, size(e.Spilled)+" spilled")
		}
		notes[e.ID] = strings.Join(figures, ", ")
	}
	return notes
}
