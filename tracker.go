package weir

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// tracker holds the figures of a flow's latest run, for any goroutine to read while it goes on.
type tracker struct {
	mu sync.Mutex
	// stats has the counts of the jobs that have ended. Its slices and maps are replaced, never changed.
	stats  Stats
	jobs   []trackedJob
	meters []*sourceMeter
}

// trackedJob is a plan that has been started.
type trackedJob struct {
	plan    *plan.Plan
	monitor *exec.Monitor
	// counted is true once the tracker's stats include it.
	counted bool
}

type sourceMeter struct {
	source string
	read   func() (bytes, total int64)
	// finished is true once all that was needed has been read, which may be far less than all.
	finished bool
}

// Stats returns the figures of the run in progress, or else of the last one. Any goroutine may call it at any time.
func (f *Flow) Stats() Stats {
	t := f.tracker
	t.mu.Lock()
	defer t.mu.Unlock()
	stats := t.stats
	stats.Name, stats.Status, stats.Span = f.name, cmp.Or(stats.Status, Pending), spanOf(stats.Started, stats.Ended)
	for _, job := range t.jobs {
		figures := job.monitor.Figures()
		for i := range job.plan.Graph.Steps() {
			stats.Steps = append(stats.Steps, job.step(i, figures))
		}
		if !job.counted {
			job.addTo(&stats, figures)
			stats.Progress.Bytes += job.monitor.Bytes()
		}
	}
	for _, meter := range t.meters {
		bytes, total := meter.read()
		if meter.finished {
			bytes = total
		}
		stats.Progress = Progress{Bytes: stats.Progress.Bytes + bytes, Total: stats.Progress.Total + total}
	}
	stats.Progress.Bytes = min(stats.Progress.Bytes, stats.Progress.Total)
	return stats
}

func (t *tracker) change(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

// reset forgets the last run.
func (t *tracker) reset(stats Stats) {
	t.change(func() { t.stats, t.jobs, t.meters = stats, nil, nil })
}

// meter starts to count what is read of the open sources.
func (t *tracker) meter(sources []*source) {
	for _, s := range sources {
		if metered, is := s.input.(tap.Metered); is {
			t.change(func() { t.meters = append(t.meters, &sourceMeter{source: s.name, read: metered.Meter()}) })
		}
	}
}

// finish says that the sources need no more reading.
func (t *tracker) finish(sources []*source) {
	t.change(func() {
		for _, meter := range t.meters {
			meter.finished = meter.finished || slices.ContainsFunc(sources, func(s *source) bool { return s.name == meter.source })
		}
	})
}

// addTo adds the counts of a job that is still running.
func (j trackedJob) addTo(stats *Stats, figures map[plan.ID]exec.Figures) {
	for e := range j.plan.Graph.All() {
		work := workOf(e, figures[e.ID])
		stats.Trapped, stats.Spilled = stats.Trapped+work.Lost, stats.Spilled+work.Spilled
		if tuple.IsHidden(e.Pipe) {
			continue // It is a checkpoint's.
		}
		switch e.Operator.(type) {
		case plan.Source:
			stats.Read += work.In
		case plan.Sink:
			stats.Written += work.Out
		}
	}
}

func (j trackedJob) step(i int, figures map[plan.ID]exec.Figures) StepStats {
	step := StepStats{Name: j.plan.Configs[i].Name, Plan: j.plan}
	step.Status, step.Span = stateOf(j.monitor.Step(i))
	for n, planned := range j.plan.Graph.Steps()[i].Nodes {
		node := j.node(planned, figures)
		// Some platforms tell only of their steps.
		if node.Status, node.Span = stateOf(j.monitor.Node(i, n)); node.Status == Pending && step.Status == Done {
			node.Status = Done
		}
		step.Nodes = append(step.Nodes, node)
	}
	return step
}

func (j trackedJob) node(planned plan.Node, figures map[plan.ID]exec.Figures) NodeStats {
	graph, node := &j.plan.Graph, NodeStats{Role: planned.Role, Counters: map[string]int64{}}
	for _, input := range planned.Inputs {
		if _, isSource := graph.Element(input.From).Operator.(plan.Source); !isSource {
			node.In += figures[input.From].Out
		}
	}
	for _, id := range planned.Elements {
		e := graph.Element(id)
		element := ElementStats{ID: id, Pipe: e.Pipe, Work: workOf(e, figures[id])}
		if element.Kind, _, _ = strings.Cut(e.Operator.String(), " "); e.Place.File != "" {
			element.Place = e.Place.String()
		}
		switch e.Operator.(type) {
		case plan.Source:
			node.In += element.In
		case plan.Sink, plan.Shuffle, plan.Temporary:
			node.Out += element.In - element.Lost
		}
		node.Lost, node.Spilled, node.Busy = node.Lost+element.Lost, node.Spilled+element.Spilled, node.Busy+element.Busy
		for name, n := range figures[id].Counters {
			node.Counters[name] += n
		}
		node.Elements = append(node.Elements, element)
	}
	return node
}

func workOf(e *plan.Element, figures exec.Figures) Work {
	work := Work{In: figures.In, Out: figures.Out, Lost: figures.Lost, Spilled: figures.Spilled, Busy: figures.Busy.Seconds()}
	switch e.Operator.(type) {
	case plan.Source:
		work.In = work.Out + work.Lost
	case plan.Sink:
		work.Out = work.In - work.Lost
	}
	return work
}

func stateOf(span exec.Span) (Status, Span) {
	status := Done
	switch {
	case span.Start.IsZero():
		status = Pending
	case span.End.IsZero():
		status = Running
	case span.Err != nil:
		status = Failed
	}
	return status, spanOf(span.Start, span.End)
}
