package exec

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/plan"
)

// Monitor follows one job while it runs. It is safe for concurrent use, and a nil Monitor ignores what it is told.
//
// The engine feeds it the elements' figures. A platform says when each step and node starts and ends, and if its tasks
// run elsewhere, adds the figures of their own monitors.
type Monitor struct {
	// OnStep, if set, is called after a step has started, and after it has ended.
	OnStep func(step int)
	// Slots, if set, is shared by jobs that run side by side. A worker holds one while it works.
	Slots chan struct{}

	meters map[plan.ID]*meter
	bytes  atomic.Int64
	mu     sync.Mutex
	spans  map[spanKey]Span
}

// Figures are what one element has done.
type Figures struct {
	// In counts the records that reached it, Out those that it passed on, and Lost those that were bad.
	In, Out, Lost int64
	// Spilled is in bytes.
	Spilled int64
	// Busy sums the time that all workers spent in it, without the elements after it.
	Busy time.Duration
	// Counters are those of the pipeline that it heads.
	Counters map[string]int64
}

// IsZero reports whether the element has done nothing.
func (f Figures) IsZero() bool {
	return f.In == 0 && f.Out == 0 && f.Lost == 0 && f.Spilled == 0 && f.Busy == 0 && len(f.Counters) == 0
}

type meter struct {
	in, out, lost, spilled, busy atomic.Int64
	// counters is guarded by the monitor's mutex.
	counters map[string]int64
}

func (m *meter) count(counters map[string]int64) {
	for name, n := range counters {
		m.counters[name] += n
	}
}

// Span is when a step or node ran. A time that has not come is zero.
type Span struct {
	Start, End time.Time
	Err        error
}

// spanKey has the node wholeStep for a step.
type spanKey struct{ step, node int }

const wholeStep = -1

// NewMonitor returns a monitor for a job with that plan.
func NewMonitor(graph *plan.Graph) *Monitor {
	m := &Monitor{meters: map[plan.ID]*meter{}, spans: map[spanKey]Span{}}
	for e := range graph.All() {
		m.meters[e.ID] = &meter{counters: map[string]int64{}}
	}
	return m
}

// StartStep says that a step has started, and returns what says that it has ended, with its error if it failed.
func (m *Monitor) StartStep(step int) (end func(error)) {
	if m == nil || m.OnStep == nil {
		return m.StartNode(step, wholeStep)
	}
	endSpan := m.StartNode(step, wholeStep)
	m.OnStep(step)
	return func(err error) {
		endSpan(err)
		m.OnStep(step)
	}
}

// StartNode is StartStep for one of a step's nodes.
func (m *Monitor) StartNode(step, node int) (end func(error)) {
	if m == nil {
		return func(error) {}
	}
	set := func(span Span) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.spans[spanKey{step, node}] = span
	}
	start := time.Now()
	set(Span{Start: start})
	return func(err error) { set(Span{Start: start, End: time.Now(), Err: err}) }
}

// Step returns when a step ran.
func (m *Monitor) Step(step int) Span { return m.Node(step, wholeStep) }

// Node returns when a node ran.
func (m *Monitor) Node(step, node int) Span {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spans[spanKey{step, node}]
}

// Figures returns those of each element so far.
func (m *Monitor) Figures() map[plan.ID]Figures {
	m.mu.Lock()
	defer m.mu.Unlock()
	figures := make(map[plan.ID]Figures, len(m.meters))
	for id, e := range m.meters {
		figures[id] = Figures{
			In: e.in.Load(), Out: e.out.Load(), Lost: e.lost.Load(), Spilled: e.spilled.Load(),
			Busy: time.Duration(e.busy.Load()), Counters: maps.Clone(e.counters),
		}
	}
	return figures
}

// Add adds the figures of a task that ran elsewhere.
func (m *Monitor) Add(figures map[plan.ID]Figures) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for id, f := range figures {
		if e := m.meters[id]; e != nil {
			e.in.Add(f.In)
			e.out.Add(f.Out)
			e.lost.Add(f.Lost)
			e.spilled.Add(f.Spilled)
			e.busy.Add(int64(f.Busy))
			e.count(f.Counters)
		}
	}
}

// AddBytes counts bytes of the sources, as they are stored, that a task has read elsewhere.
func (m *Monitor) AddBytes(n int64) {
	if m != nil {
		m.bytes.Add(n)
	}
}

// Bytes returns the sum of what AddBytes was told.
func (m *Monitor) Bytes() int64 { return m.bytes.Load() }
