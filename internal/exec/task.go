package exec

import (
	"context"
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Input is the part of a [tap.Input] that a run uses.
type Input interface {
	Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error)
}

// Output is the part of a [tap.Output] that a run uses.
type Output interface {
	NewWriter() (tap.Writer, error)
}

// Task is one process's share of a plan that runs on a cluster. Its job has one worker, so that every order is kept.
type Task struct {
	// Elements are those of its node.
	Elements map[plan.ID]bool
	// Entries are by the node's inputs. One that is absent has no records for this task.
	Entries map[plan.ID]Entry
	// Exits take the records that reach some elements, in place of what those would do. They may refuse none.
	Exits map[plan.ID]Output
	// Sinks stand in for the job's Outputs.
	Sinks map[int]Output
	// Rehearsal drops bad records, as the task is only run for a look at the good ones.
	Rehearsal bool
}

// Entry gives a task the records of a source, a temporary tap or a shuffle.
type Entry struct {
	Input Input
	// Original is true if it is the source itself, and not a copy of its good records.
	Original bool
	// Repeated is true if another task reads the same, and accounts for it.
	Repeated bool
}

func (t *Task) has(id plan.ID) bool     { return t == nil || t.Elements[id] }
func (t *Task) repeats(id plan.ID) bool { return t != nil && t.Entries[id].Repeated }

func (t *Task) exit(id plan.ID) Output {
	if t == nil {
		return nil
	}
	return t.Exits[id]
}

func (j *Job) sink(index int) Output {
	if j.Task != nil {
		return j.Task.Sinks[index]
	}
	return j.Outputs[index]
}

// forgetCounts leaves out the join at the pipeline's end, which counts only its other side.
func (p *pipeline) forgetCounts() {
	for _, id := range p.passed() {
		if e := p.run.elements[id]; e.held == nil {
			e.seen.Store(0)
		}
	}
}

// passed lists the pipeline's head and elements.
func (p *pipeline) passed() []plan.ID { return append(slices.Clip(p.Elements), p.Head) }

func newExit(w *worker, to Output) (operator, error) {
	writer, err := to.NewWriter()
	if err != nil {
		return nil, err
	}
	w.onFinish(func() error { return w.flush(writer) })
	var faults tuple.Faults
	return func(b *tuple.Batch) error {
		if err := writer.Write(b, &faults); err != nil || !writer.Full() {
			return err
		}
		return w.flush(writer)
	}, nil
}

// Export copies the good records of a source that only this process can read. The job must be a task.
func (r *Run) Export(ctx context.Context, source plan.ID, to Output) error {
	p, e := &pipeline{Pipeline: plan.Pipeline{Head: source}, run: r}, r.elements[source]
	return p.runAll(ctx,
		func(p *pipeline) (head, error) {
			return openInput(p, e, Entry{Input: r.job.Inputs[e.Pipe], Original: true})
		},
		func(w *worker) (operator, error) {
			out, err := newExit(w, to)
			return fanOut([]operator{out}), err
		})
}

// Import writes what tasks have stored for a sink that only this process can write. The job must be a task.
func (r *Run) Import(ctx context.Context, from Input, sink plan.ID) error {
	p, e := &pipeline{Pipeline: plan.Pipeline{Head: sink}, run: r}, r.elements[sink]
	return p.runAll(ctx,
		func(p *pipeline) (head, error) { return openInput(p, e, Entry{Input: from}) },
		func(w *worker) (operator, error) {
			out, err := newSinkWriter(w, e, e.Operator.(plan.Sink))
			return fanOut([]operator{out}), err
		})
}
