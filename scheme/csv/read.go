package csv

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var (
	errAfterQuote = errors.New(`text follows a closing quote: double each quote inside a quoted value, or set quote: none if quotes are only text`)
	errOpenQuote  = errors.New(`a quote is never closed, so the record runs to the end of the file: close it, or set quote: none if quotes are only text`)
)

func (l *layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	fields := l.Fields()
	readers := sync.Pool{New: func() any {
		r := &reader{layout: l, converter: textio.NewConverter(l.declared, l.marks(), text.InCSV)}
		r.emitter = textio.NewEmitter(fields, request, r)
		return r
	}}
	return l.settings.NewScan(request.SplitSize, func(in *textio.Input) (textio.ReadChunk, error) {
		h, err := l.readHeader(in)
		if err != nil {
			return nil, err
		}
		shape, known := l.shapes[h.line]
		if !known && h.line != "" {
			return nil, fmt.Errorf("%s: the header changed while the file was being read", h.place)
		}
		skipEmpty := !l.KeepEmptyRows && !in.File.Own
		return func(chunk *textio.Chunk, out scheme.Receiver) error {
			r := readers.Get().(*reader)
			defer readers.Put(r)
			r.syntax, r.shape, r.skipEmpty = h.syntax, shape, skipEmpty
			return r.read(chunk, out)
		}, nil
	}), nil
}

// reader is one worker's state.
type reader struct {
	layout    *layout
	emitter   *textio.Emitter
	converter *textio.Converter
	arena     tuple.Arena

	// These describe the file.
	shape
	skipEmpty bool

	// These describe the chunk, and how much of it has been read.
	lexer
	text          string
	validText     bool
	hasCR         bool
	record, value int
	flaw          int
	emptyRows     int64

	// rows has the first value of each record in the batch.
	rows []int32
	// initials has the first byte of each value in the latest column, and quotedRows marks the quotes among them.
	initials   []byte
	quotedRows []uint64
}

func (r *reader) Span(row int) (start, next int) {
	first := int(r.rows[row])
	return int(r.values[first]), int(r.values[first+r.width])
}

func (r *reader) read(chunk *textio.Chunk, out scheme.Receiver) error {
	r.index(chunk.Text)
	r.text, r.validText = chunk.Text, bytescan.ValidUTF8(chunk.Text)
	r.hasCR = r.usesLastColumn() && strings.IndexByte(r.text, '\r') >= 0
	r.record, r.value, r.flaw, r.emptyRows = 0, 0, 0, 0
	for more := true; more; {
		r.gatherRows()
		more = r.record < len(r.records)-1
		if end := int(r.records[r.record]); !more && end < len(r.text) {
			r.emitter.Reject(end, len(r.text), errOpenQuote)
		}
		r.fillBatch()
		if err := r.emitter.Emit(chunk, out); err != nil {
			return err
		}
	}
	if r.emptyRows > 0 {
		out.Count(scheme.EmptyRows, r.emptyRows)
	}
	return nil
}

func (r *reader) usesLastColumn() bool {
	field := slices.Index(r.columns, r.width-1)
	return field >= 0 && r.emitter.Batch.Columns[field] != nil
}

// gatherRows fills rows with the next well-formed records.
func (r *reader) gatherRows() {
	r.rows = slices.Grow(r.rows[:0], min(r.emitter.Rows, len(r.records)))
	for {
		r.gatherPlainRows()
		if r.record == len(r.records)-1 || len(r.rows) == r.emitter.Rows || r.emitter.Rejected() == r.emitter.Rows {
			return
		}
		r.examineRecord()
	}
}

// gatherPlainRows takes records for as long as their positions alone show that they are good.
func (r *reader) gatherPlainRows() {
	if !r.validText || r.width == 1 && r.comment != "" {
		return
	}
	beforeFlaw := int32(math.MaxInt32)
	if r.flaw < len(r.flaws) {
		beforeFlaw = r.flaws[r.flaw]
	}
	// A record with no room for a value beside its delimiters and line end needs a closer look.
	var longestEmpty int32
	if r.skipEmpty && r.width > 1 {
		longestEmpty = int32((r.width-1)*len(r.delimiter) + mostCRs + 1)
	}
	values, width, value, rows := r.values, r.width, r.value, r.rows
	start, nexts := r.records[r.record], r.records[r.record+1:]
	for _, next := range nexts[:min(len(nexts), r.emitter.Rows-len(rows))] {
		if value+width >= len(values) || values[value+width] != next || next-start <= longestEmpty || next > beforeFlaw {
			break
		}
		rows, value, start = append(rows, int32(value)), value+width, next
	}
	r.record += len(rows) - len(r.rows)
	r.rows, r.value = rows, value
}

// examineRecord takes, rejects or passes over the next record.
func (r *reader) examineRecord() {
	start, next := r.records[r.record], r.records[r.record+1]
	first, flawed := r.value, false
	for r.record++; r.values[r.value] < next; {
		r.value++
	}
	for ; r.flaw < len(r.flaws) && r.flaws[r.flaw] < next; r.flaw++ {
		flawed = true
	}
	var reason error
	switch record, width := r.text[start:next-1], r.value-first; {
	case r.isComment(record), r.width != 1 && width == 1 && r.isBlank(record):
	case r.skipEmpty && r.isEmptyRow(record):
		r.emptyRows++
	case !r.validText && !bytescan.ValidUTF8(record):
		reason = r.layout.settings.EncodingError()
	case flawed:
		reason = errAfterQuote
	case width != r.width:
		reason = r.wrongWidth(record, width)
	default:
		r.rows = append(r.rows, int32(first))
	}
	if reason != nil {
		r.emitter.Reject(int(start), int(next), reason)
	}
}

func (r *reader) wrongWidth(record string, width int) error {
	expected, remedy := "the header has", ""
	if r.layout.NoHeader {
		expected = "fields lists"
	}
	if width > r.width {
		remedy = ": a value that holds the delimiter must be in quotes, with no blank before them"
	}
	for _, other := range usualDelimiters {
		if width == 1 && strings.Count(record, other) == r.width-1 {
			remedy = fmt.Sprintf(": it seems to need delimiter: %q", other)
		}
	}
	has := strconv.Itoa(width) + " columns"
	if width == 1 {
		has = "1 column"
	} else if width > mostColumns {
		has = fmt.Sprintf("more than %d columns", mostColumns)
	}
	return fmt.Errorf("the record has %s, but %s %d%s", has, expected, r.width, remedy)
}
