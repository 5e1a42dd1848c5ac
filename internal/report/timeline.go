package report

import (
	"fmt"

	"github.com/weir/weir"
)

// bar is when a flow or a node ran, in hundredths of the run.
type bar struct {
	Name         string
	Status       weir.Status
	IsNode       bool
	Start, Width float64
	Seconds      float64
}

// timeline lists the nodes of a flow only if it has several.
func timeline(stats weir.CascadeStats) (bars []bar) {
	add := func(name string, status weir.Status, isNode bool, span weir.Span) {
		if !span.Started.IsZero() && stats.Seconds > 0 {
			start := 100 * span.Started.Sub(stats.Started).Seconds() / stats.Seconds
			bars = append(bars, bar{name, status, isNode, start, min(100*span.Seconds/stats.Seconds, 100-start), span.Seconds})
		}
	}
	for _, f := range stats.Flows {
		add(f.Name, f.Status, false, f.Span)
		for s, step := range f.Steps {
			for n, node := range step.Nodes {
				if len(f.Steps) > 1 || len(step.Nodes) > 1 {
					add(fmt.Sprintf("step %d, %s %d", s+1, node.Role, n+1), node.Status, true, node.Span)
				}
			}
		}
	}
	return bars
}
