package exec

import (
	"io"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/sorter"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// sorting is the state of a Sort, and the head of its pipeline.
type sorting struct {
	element *element
	planned plan.Sort
	sorter  *sorter.Sorter
	ranges  *sorter.Ranges
}

func newSorting(r *Run, e *element, planned plan.Sort) *sorting {
	fields := r.input(e, 0).Fields
	order := sorter.Order{
		Parts: planned.Parts, Group: len(planned.Keys), Whole: planned.Buffer != nil, Leading: planned.Leading,
		Carried: rows.Shape{Fields: fields, Positions: planned.Carried(e.Used)},
	}
	if planned.Stable {
		order.Parts = append(order.Parts[:len(order.Parts):len(order.Parts)], sortkey.Part{Position: len(fields), Type: tuple.Int})
	}
	return &sorting{element: e, planned: planned, sorter: sorter.New(order, e.space)}
}

func (s *sorting) newOperator(w *worker, _ int) (operator, error) {
	writer := s.sorter.NewWriter(w.share)
	w.onFinish(writer.Close)
	if s.planned.Stable {
		return numbering(w, writer.Add), nil
	}
	return writer.Add, nil
}

// numbering appends a column that rises with the order of the splits, and within each.
func numbering(w *worker, out operator) operator {
	const bitsWithinSplit = 36
	var numbered tuple.Batch
	numbers, next := tuple.NewColumn(tuple.Int), int64(0)
	return func(b *tuple.Batch) error {
		next = max(next, int64(w.split)<<bitsWithinSplit)
		numbers.Reset(b.Len)
		for row := range numbers.Ints {
			numbers.Ints[row] = next
			next++
		}
		numbered.Len, numbered.Columns = b.Len, append(append(numbered.Columns[:0], b.Columns...), numbers)
		return out(&numbered)
	}
}

func (s *sorting) drain(p *pipeline) (_ head, err error) {
	s.ranges, err = s.sorter.Ranges(p.ctx, p.share)
	return s, err
}

func (s *sorting) release()     { s.sorter.Release() }
func (s *sorting) close() error { return nil }

func (s *sorting) newReader(w *worker, out operator) (_ reader, err error) {
	r := &sortReader{w: w, element: s.element, ranges: s.ranges.NewReader(w.reading, w.run.job.BatchSize), kernel: passOn, out: out}
	w.free(r.ranges.Close)
	if s.planned.Buffer != nil {
		r.kernel, err = s.planned.Bound.Start(w, s.element.Used)
	}
	return r, err
}

func passOn(in op.Groups, out op.BufferOutput) error {
	for {
		b, err := in.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = out.Emit(b.Batch)
		}
		if err != nil {
			return err
		}
	}
}

// sortReader is also the op.BufferOutput of its kernel.
type sortReader struct {
	w       *worker
	element *element
	ranges  *sorter.Reader
	kernel  op.BufferKernel
	out     operator
}

func (r *sortReader) next() (int, error) { return r.ranges.NextRange() }
func (r *sortReader) read() error        { return r.kernel(r.ranges, r) }

func (r *sortReader) Emit(b *tuple.Batch) error {
	r.element.seen.Add(int64(b.Len))
	return r.out(b)
}

func (r *sortReader) Reject(fields tuple.Fields, b *tuple.Batch, faults *tuple.Faults) error {
	r.element.seen.Add(int64(faults.Len()))
	return r.w.reject(r.element, fields, nil, b, faults)
}
