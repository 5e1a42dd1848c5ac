package exec

import (
	"sync"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// source is the head of a pipeline that reads a tap.
type source struct {
	element *element
	splits  scheme.Splits
	// numbering is held from asking for a split until it has its number, where order is kept.
	numbering sync.Mutex
	count     int
}

func openSource(p *pipeline, e *element, planned plan.Source) (head, error) {
	job := &p.run.job
	request := scheme.Request{Used: e.Used, Comparisons: planned.Comparisons, SplitSize: job.SplitSize, BatchSize: job.BatchSize}
	splits, err := job.Inputs[e.Pipe].Splits(p.reading, request)
	return &source{element: e, splits: splits}, err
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
	r.from.element.seen.Add(int64(b.Len))
	return r.out(b)
}

func (r *sourceReader) Reject(place tuple.Place, raw string, reason error) error {
	r.from.element.seen.Add(1)
	return r.rejectRaw(r.from.element, place, raw, reason)
}
