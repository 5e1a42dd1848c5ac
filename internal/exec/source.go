package exec

import (
	"fmt"
	"sync"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// source is the head of a pipeline that reads a tap.
type source struct {
	element *element
	// counted is false for records that were counted where they were first read.
	counted bool
	splits  scheme.Splits
	// numbering is held from asking for a split until it has its number, where order is kept.
	numbering sync.Mutex
	count     int
}

// Request returns what the job wants of the input that gives an element its records.
func (j *Job) Request(e *plan.Element) scheme.Request {
	planned, _ := e.Operator.(plan.Source)
	return scheme.Request{Used: e.Used, Comparisons: planned.Comparisons, SplitSize: j.SplitSize, BatchSize: j.BatchSize}
}

func openSource(p *pipeline, e *element) (head, error) {
	job := &p.run.job
	if job.Task == nil {
		return openInput(p, e, Entry{Input: job.Inputs[e.Pipe], Original: true})
	}
	return openInput(p, e, job.Task.Entries[e.ID])
}

func openInput(p *pipeline, e *element, entry Entry) (head, error) {
	if entry.Input == nil {
		return nil, nil
	}
	splits, err := entry.Input.Splits(p.reading, p.run.job.Request(e.Element))
	return &source{element: e, counted: entry.Original, splits: splits}, err
}

func (s *source) newReader(w *worker, out operator) (reader, error) {
	return &sourceReader{worker: w, from: s, out: out}, nil
}

func (s *source) close() error { return s.splits.Close() }

// sourceReader is also the scheme.Receiver of its splits.
type sourceReader struct {
	*worker
	from    *source
	current scheme.Split
	out     operator
}

func (r *sourceReader) next() (number int, err error) {
	if r.turns != nil {
		r.from.numbering.Lock()
		defer r.from.numbering.Unlock()
	}
	if r.current, err = r.from.splits.Next(r.reading); err == nil && r.turns != nil {
		number = r.from.count
		r.from.count++
	}
	return number, err
}

func (r *sourceReader) read() error { return r.current.Read(r.reading, r) }

func (r *sourceReader) Batch(b *tuple.Batch) error {
	if err := r.reading.Err(); err != nil {
		return err
	}
	if r.from.counted {
		r.from.element.seen.Add(int64(b.Len))
	}
	return r.out(b)
}

func (r *sourceReader) Reject(place tuple.Place, raw string, reason error) error {
	if !r.from.counted {
		return fmt.Errorf("%s: a record that was stored for a later task cannot be read back: %w", place, reason)
	}
	r.from.element.seen.Add(1)
	return r.rejectRaw(r.from.element, place, raw, reason)
}
