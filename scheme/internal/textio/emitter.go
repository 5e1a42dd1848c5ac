package textio

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Spans says where in a chunk the records of a batch are.
type Spans interface {
	// Span returns where a record starts, and where the next line does.
	Span(row int) (start, next int)
}

// mostValues bounds the memory of a batch that has thousands of columns.
const mostValues = 128 << 10

// Emitter passes one worker's batches and bad records to a Receiver.
type Emitter struct {
	// Batch is for the parser to fill, with at most Rows records.
	Batch *tuple.Batch
	Rows  int
	// Faults are the rows of Batch that are bad.
	Faults tuple.Faults

	chunk    *Chunk
	spans    Spans
	rejected []rejection
	good     *tuple.Batch
	goodRows []int32
}

type rejection struct {
	start, next int
	reason      error
}

// NewEmitter returns an emitter with a column for each field in use.
func NewEmitter(fields tuple.Fields, request scheme.Request, spans Spans) *Emitter {
	e := &Emitter{Batch: tuple.NewBatch(fields, request.Used), good: tuple.NewBatch(fields, request.Used), spans: spans}
	used := 1
	for _, column := range e.Batch.Columns {
		if column != nil {
			used++
		}
	}
	e.Rows = max(1, min(request.BatchSize, mostValues/used))
	e.Batch.Origin = e
	return e
}

// Locate implements tuple.Origin.
func (e *Emitter) Locate(row int) tuple.Place {
	start, _ := e.spans.Span(row)
	return e.chunk.Place(start)
}

// Reject notes a bad record that has no row in the batch.
func (e *Emitter) Reject(start, next int, reason error) {
	e.rejected = append(e.rejected, rejection{start, next, reason})
}

// Rejected returns how many calls of Reject wait for Emit.
func (e *Emitter) Rejected() int { return len(e.rejected) }

// Emit passes on the bad records, in the file's order, and then the good ones.
func (e *Emitter) Emit(chunk *Chunk, out scheme.Receiver) error {
	e.chunk = chunk
	batch := e.Batch
	if e.Faults.Len() > 0 {
		for _, fault := range e.Faults.All() {
			start, next := e.spans.Span(fault.Row)
			e.Reject(start, next, fault.Err)
		}
		slices.SortFunc(e.rejected, func(a, b rejection) int { return cmp.Compare(a.start, b.start) })
		e.goodRows = e.Faults.Good(e.goodRows[:0], batch.Len)
		e.good.Gather(batch, e.goodRows)
		batch = e.good
		e.Faults.Reset()
	}
	rejected := e.rejected
	e.rejected = e.rejected[:0]
	for _, bad := range rejected {
		raw := strings.TrimSuffix(chunk.Text[bad.start:bad.next-1], "\r")
		if err := out.Reject(chunk.Place(bad.start), raw, bad.reason); err != nil {
			return err
		}
	}
	if batch.Len == 0 {
		return nil
	}
	return out.Batch(batch)
}
