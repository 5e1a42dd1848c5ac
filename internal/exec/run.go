// Package exec runs the pipelines of a plan.
//
// Each worker takes a split and pushes its batches through operators of its own. What an operator accumulates is
// handed to its element's shared state when the worker ends, and a later pipeline drains that.
package exec

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Job is a plan with all that it needs to run.
type Job struct {
	Graph *plan.Graph
	// Inputs are by the sources' names, and Outputs by the sinks' indexes.
	Inputs  map[string]tap.Input
	Outputs []tap.Output
	// Traps are by the name that they cover, or plan.AnyPipe.
	Traps              map[string]Trap
	Workers, BatchSize int
	SplitSize          int64
	Budget             *memory.Budget
	Temp               string
	// Monitor may be nil.
	Monitor *Monitor
	// Part says which part of a flow with checkpoints this is, to a worker that has rebuilt the whole.
	Part []byte
	// Task is set if the run has only one node of the plan.
	Task *Task
}

// Counts are what a run has done.
type Counts struct {
	Read    int64
	Written []int64
	Spilled int64
	// Losses are in order of name.
	Losses []Loss
	// Tallies are by the names of the sources and pipes.
	Tallies  map[string]Tally
	Counters map[string]int64
}

// Run is the state that a job's pipelines share.
type Run struct {
	job      Job
	elements map[plan.ID]*element
	pipes    map[string]*pipe
	mu       sync.Mutex
	counters map[string]int64
}

// element is a plan's element with its state in one run.
type element struct {
	*plan.Element
	pipe *pipe
	// seen and lost count the records that reached it, and those of them that were bad.
	seen, lost atomic.Int64
	space      *spill.Space
	// held is set if it accumulates records.
	held accumulated
	// straight is true if its records come from sources one by one, so that no choice of plan loses their place.
	straight bool
	// restored is true if some come from a checkpoint, a place in which would mean nothing to users.
	restored bool
}

// accumulated is what an element holds until its own pipeline drains it.
type accumulated interface {
	// newOperator returns what takes one worker's records for one of the element's inputs.
	newOperator(w *worker, port int) (operator, error)
	// drain returns the head of the element's pipeline, or nil if that has nothing to do.
	drain(p *pipeline) (head, error)
	// release frees everything. It may be called more than once.
	release()
}

// NewRun prepares to run a job. The run must be closed.
func NewRun(job Job) *Run {
	r := &Run{
		job: job, elements: map[plan.ID]*element{}, pipes: map[string]*pipe{}, counters: map[string]int64{},
	}
	for _, planned := range job.Graph.Sorted() {
		e := &element{Element: planned, pipe: r.pipeNamed(planned.Pipe), space: &spill.Space{Budget: job.Budget, Temp: job.Temp}}
		e.pipe.elements = append(e.pipe.elements, e)
		if job.Task.has(e.ID) {
			e.held = r.newAccumulated(e)
		}
		r.traceRecords(e)
		r.elements[e.ID] = e
	}
	return r
}

// traceRecords finds where an element's records come from, once that is known of its inputs.
func (r *Run) traceRecords(e *element) {
	e.restored = slices.ContainsFunc(e.Inputs, func(id plan.ID) bool { return r.elements[id].restored })
	switch e.Operator.(type) {
	case plan.Source:
		e.restored = tuple.IsHidden(e.Pipe)
		e.straight = !e.restored
	case plan.Name, plan.Each, plan.Merge, plan.Sink:
		e.straight = !slices.ContainsFunc(e.Inputs, func(id plan.ID) bool { return !r.elements[id].straight })
	}
}

// newAccumulated returns nil for an element that holds no records.
func (r *Run) newAccumulated(e *element) accumulated {
	switch operator := e.Operator.(type) {
	case plan.Aggregate:
		if e.PerTask {
			return combining{newAggregation(r, e, operator)}
		}
		return newAggregation(r, e, operator)
	case plan.Sort:
		return newSorting(r, e, operator)
	case plan.Join:
		return newJoin(r, e, operator)
	}
	return nil
}

func (r *Run) input(e *element, port int) *element { return r.elements[e.Inputs[port]] }

// Close frees the run's memory and spill files.
func (r *Run) Close() {
	for _, e := range r.elements {
		if e.held != nil {
			e.held.release()
		}
	}
}

// Counts returns the figures so far. No pipeline may be running.
func (r *Run) Counts() Counts {
	counts := Counts{Written: make([]int64, len(r.job.Outputs)), Losses: r.losses(), Counters: maps.Clone(r.counters)}
	counts.Tallies = map[string]Tally{}
	for name, p := range r.pipes {
		counts.Tallies[name] = p.tally()
	}
	for _, e := range r.elements {
		counts.Spilled += e.space.Spilled.Load()
		switch operator := e.Operator.(type) {
		case plan.Source:
			counts.Read += e.seen.Load()
		case plan.Sink:
			counts.Written[operator.Index] = e.seen.Load() - e.lost.Load()
		}
	}
	return counts
}
