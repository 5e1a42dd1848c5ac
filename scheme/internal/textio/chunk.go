package textio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Chunk is some whole records of a file.
type Chunk struct {
	// Text ends with Newline, and is followed by Padding. Only at the file's end can its last record be unfinished.
	Text string
	// Offset is where Text starts in the file.
	Offset  int64
	Newline byte

	in *Input
	// line is that of Text[at]. Both follow the latest question, so that asking about every record takes one pass.
	line int64
	at   int
}

// Place returns the file and line of a position in Text.
func (c *Chunk) Place(at int) tuple.Place { return c.in.placeOf(c.lineAt(at)) }

func (c *Chunk) lineAt(at int) int64 {
	between := int64(bytes.Count(tuple.ViewBytes(c.Text[min(at, c.at):max(at, c.at)]), []byte{c.Newline}))
	if at < c.at {
		between = -between
	}
	c.line, c.at = c.line+between, at
	return c.line
}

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

// Cut is text[start:end] without the checks, for positions from an index of a chunk's text.
func Cut(text string, start, end int32) string {
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), start)), uint32(end-start))
}

// ByteAt is text[at] without the check, for a position in a chunk's text or its padding.
func ByteAt(text string, at int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// WordAt returns the eight bytes from such a position on, the first of them lowest.
func WordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
}

// One returns 1 for true and 0 for false. It compiles to no branch, so it suits conditions that are hard to predict.
func One(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
