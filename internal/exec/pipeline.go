package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/plan"
)

// head gives a pipeline its records.
type head interface {
	// newReader returns what reads splits for one worker, and pushes their records to out.
	newReader(w *worker, out operator) (reader, error)
	close() error
}

// reader reads splits on one worker.
type reader interface {
	// next takes another split, or returns io.EOF. Its number counts from 0 in a pipeline that keeps order.
	next() (number int, err error)
	// read pushes the split's records.
	read() error
}

// errEnough says that an operator wants no more records.
var errEnough = errors.New("no more records are needed")

// stopGrace is how long splits in progress may go on after a pipeline stops, so that the first of several bad records
// is the one reported, before whatever still waits for input is interrupted.
const stopGrace = 200 * time.Millisecond

// pipeline is one that is running.
type pipeline struct {
	plan.Pipeline
	run *Run
	// ctx ends soon after a failure, and reading also once enough has been read.
	ctx, reading        context.Context
	cancel, cancelReads context.CancelFunc
	share               int64 // the working memory of one operator on one worker
	ordered             map[plan.ID]bool
	turns               *turns // nil unless order is kept
	stopped, satisfied  atomic.Bool
	repeated            bool // another task accounts for the same records
	mu                  sync.Mutex
	failure             error
}

// Pipeline runs one pipeline on all workers. Those before it in the plan must have run.
func (r *Run) Pipeline(ctx context.Context, planned plan.Pipeline) error {
	p := &pipeline{Pipeline: planned, run: r}
	if p.repeated = r.job.Task.repeats(planned.Head); p.repeated {
		defer p.forgetCounts()
	}
	return p.runAll(ctx, (*pipeline).openHead, func(w *worker) (operator, error) { return w.consumersOf(p.Head) })
}

// openHead returns nil if the pipeline has nothing to do.
func (p *pipeline) openHead() (head, error) {
	first := p.run.elements[p.Head]
	if _, isSource := first.Operator.(plan.Source); isSource || first.EndsNode() {
		return openSource(p, first)
	}
	return first.held.drain(p)
}

func (p *pipeline) runAll(ctx context.Context, open func(*pipeline) (head, error), consumers func(*worker) (operator, error)) error {
	r := p.run
	p.ctx, p.cancel = context.WithCancel(ctx)
	defer p.cancel()
	p.reading, p.cancelReads = context.WithCancel(p.ctx)
	defer p.cancelReads()
	p.share = r.job.Budget.Share(r.job.Workers * p.holders())
	p.findOrder()

	if held := r.elements[p.Head].held; held != nil {
		defer held.release()
	}
	from, err := open(p)
	if err != nil || from == nil {
		return err
	}
	var workers sync.WaitGroup
	for range r.job.Workers {
		workers.Go(func() { p.work(from, consumers) })
	}
	workers.Wait()
	return cmp.Or(context.Cause(ctx), p.failure, from.close())
}

// holders counts the operators of one worker that need working memory.
func (p *pipeline) holders() int {
	count := 0
	for _, id := range p.passed() {
		if p.run.elements[id].held != nil {
			count++
		}
	}
	return count
}

func (p *pipeline) work(from head, consumers func(*worker) (operator, error)) {
	w, returned := newWorker(p), false
	defer func() {
		if cause := recover(); cause != nil {
			p.fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		} else if !returned {
			p.fail(errors.New("a closure ended its goroutine, as runtime.Goexit and testing's Fatal do: return an error instead"))
		}
		p.fail(w.cleanUp())
	}()
	out, err := consumers(w)
	var splits reader
	if err == nil {
		splits, err = from.newReader(w, out)
		splits = w.watch.reading(splits)
	}
	for err == nil && !p.stopped.Load() && p.ctx.Err() == nil {
		if w.split, err = splits.next(); err == nil {
			if err = p.unlessEnough(splits.read()); err == nil {
				err = w.endSplit()
			}
		}
		err = p.unlessEnough(err)
	}
	if err == io.EOF {
		err = nil
	}
	if p.fail(err); !p.failed() && p.ctx.Err() == nil {
		p.fail(w.finish())
	}
	returned = true
}

// unlessEnough returns err, unless it only says that the pipeline has all the records that it needs.
func (p *pipeline) unlessEnough(err error) error {
	if errors.Is(err, errEnough) && !p.satisfied.Swap(true) {
		p.stopped.Store(true)
		time.AfterFunc(stopGrace, p.cancelReads)
	}
	if errors.Is(err, errEnough) || errors.Is(err, context.Canceled) && p.satisfied.Load() {
		return nil
	}
	return err
}

func (p *pipeline) fail(err error) {
	if err == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil {
		p.stopped.Store(true)
		p.turns.abandon()
		time.AfterFunc(stopGrace, p.cancel)
	}
	if p.failure == nil || comesBefore(err, p.failure) {
		p.failure = err
	}
}

func (p *pipeline) failed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure != nil
}

func comesBefore(a, b error) bool {
	first, isBad := errors.AsType[*BadRecordError](a)
	second, isBadToo := errors.AsType[*BadRecordError](b)
	return isBad && isBadToo && cmp.Or(cmp.Compare(first.Place.File, second.Place.File), cmp.Compare(first.Place.Line, second.Place.Line)) < 0
}

// numbered hands out the numbers from 0 up to count, as the splits of what an element has accumulated.
type numbered struct {
	count int
	taken atomic.Int64
	// start returns what reads a split on one worker.
	start func(w *worker, out operator) func(number int) error
}

func (n *numbered) newReader(w *worker, out operator) (reader, error) {
	return &numberReader{from: n, readNumber: n.start(w, out)}, nil
}

func (*numbered) close() error { return nil }

type numberReader struct {
	from       *numbered
	number     int
	readNumber func(int) error
}

func (r *numberReader) next() (int, error) {
	if r.number = int(r.from.taken.Add(1) - 1); r.number >= r.from.count {
		return 0, io.EOF
	}
	return r.number, nil
}

func (r *numberReader) read() error { return r.readNumber(r.number) }
