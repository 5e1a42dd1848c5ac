package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// operator takes one worker's records. b is never empty, and is reused on return: copy whatever you keep.
type operator func(b *tuple.Batch) error

// worker is one goroutine of a pipeline. It implements op.Worker.
type worker struct {
	*pipeline
	// split is the number of the split that is being read.
	split int
	// outlets take the records of each element that the worker has reached.
	outlets map[plan.ID]operator
	// inTurn are the sinks that must be flushed in the order of the splits.
	inTurn []*sinkWriter
	// finishers hand over what operators still hold, if all went well, and cleanUps run in any case.
	finishers, cleanUps []func() error
	traps               map[Output]*trapWriter
	counters            map[string]int64
	watch               *watch
}

func newWorker(p *pipeline) *worker {
	w := &worker{pipeline: p, outlets: map[plan.ID]operator{}, traps: map[Output]*trapWriter{}, counters: map[string]int64{}}
	w.watch = p.run.job.Monitor.watch(w)
	return w
}

func (w *worker) Context() context.Context   { return w.ctx }
func (w *worker) Count(name string, n int64) { w.counters[name] += n }
func (w *worker) Defer(cleanUp func() error) { w.cleanUps = append(w.cleanUps, cleanUp) }

func (w *worker) NewSpool(fields tuple.Fields, used []bool) op.Spool {
	spool := w.run.elements[w.Head].space.NewSpool(rows.ShapeOf(fields, used), w.run.job.BatchSize)
	w.free(spool.Reset)
	return spool
}

// free is Defer for a clean-up that cannot fail.
func (w *worker) free(cleanUp func()) {
	w.Defer(func() error {
		cleanUp()
		return nil
	})
}

func (w *worker) onFinish(finish func() error) { w.finishers = append(w.finishers, finish) }

// consumersOf returns the operator that passes an element's records to all that consume them.
func (w *worker) consumersOf(id plan.ID) (operator, error) {
	if out, made := w.outlets[id]; made {
		return out, nil
	}
	var branches []operator
	for _, consumer := range w.run.job.Graph.Consumers(id) {
		e := w.run.elements[consumer]
		for port, input := range e.Inputs {
			if input != id || !w.run.job.Task.has(consumer) {
				continue
			}
			branch, err := w.newOperator(e, port)
			if err != nil {
				return nil, err
			}
			branches = append(branches, w.watch.entering(consumer, branch))
		}
	}
	w.outlets[id] = w.watch.leaving(id, fanOut(branches))
	return w.outlets[id], nil
}

// fanOut also drops empty batches, so that no operator need look for them on its way out.
func fanOut(branches []operator) operator {
	return func(b *tuple.Batch) error {
		for i := 0; i < len(branches) && b.Len > 0; i++ {
			if err := branches[i](b); errors.Is(err, errEnough) {
				branches = slices.Delete(branches, i, i+1)
				i--
			} else if err != nil {
				return err
			}
		}
		if len(branches) == 0 {
			return errEnough
		}
		return nil
	}
}

func (w *worker) newOperator(e *element, port int) (operator, error) {
	if e.held != nil {
		return e.held.newOperator(w, port)
	}
	if exit := w.run.job.Task.exit(e.ID); exit != nil {
		return newExit(w, exit)
	}
	if sink, isSink := e.Operator.(plan.Sink); isSink {
		return newSinkWriter(w, e, sink)
	}
	out, err := w.consumersOf(e.ID)
	if err != nil {
		return nil, err
	}
	switch operator := e.Operator.(type) {
	case plan.Each:
		return newEach(w, e, operator, out)
	case plan.Name:
		return counting(e, out), nil
	case plan.Limit:
		return limiting(w, e, operator.N, out), nil
	case plan.Merge:
		return merging(e, operator.Positions[port], out), nil
	case plan.Checkpoint, plan.Shuffle:
		return out, nil
	}
	return nil, fmt.Errorf("%s cannot be run", e.Operator)
}

func (w *worker) endSplit() error {
	if w.turns == nil {
		return nil
	}
	for _, sink := range w.inTurn {
		if err := sink.writer.Seal(); err != nil {
			return err
		}
	}
	if err := w.turns.wait(w.split); err != nil {
		return err
	}
	for _, sink := range w.inTurn {
		if err := sink.writer.Flush(w.ctx); err != nil {
			return err
		}
	}
	w.turns.pass()
	return nil
}

func (w *worker) finish() error {
	for _, finish := range w.finishers {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) cleanUp() error {
	var failures []error
	for _, cleanUp := range slices.Backward(w.cleanUps) {
		failures = append(failures, cleanUp())
	}
	if w.repeated {
		clear(w.counters)
	}
	w.run.mu.Lock()
	defer w.run.mu.Unlock()
	for name, n := range w.counters {
		w.run.counters[name] += n
	}
	return errors.Join(failures...)
}
