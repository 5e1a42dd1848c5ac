package jsonl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type layout struct {
	declared []tuple.Declaration
	settings textio.Settings
	// byHand is false if the fields were found in the data.
	byHand bool
}

func (l *layout) Fields() tuple.Fields { return textio.FieldsOf(l.declared) }

func (l *layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	readers := sync.Pool{New: func() any { return l.newReader(request) }}
	read := func(chunk *textio.Chunk, out scheme.Receiver) error {
		r := readers.Get().(*reader)
		defer readers.Put(r)
		return r.read(chunk, out)
	}
	return l.settings.NewScan(request.SplitSize, func(in *textio.Input) (textio.ReadChunk, error) {
		return read, in.DetectNewline()
	}), nil
}

// lineReader goes through the lines of chunks.
type lineReader struct {
	*scanner
	settings  textio.Settings
	index     textio.LineIndex
	chunk     *textio.Chunk
	validText bool
}

// errBlank marks a line that is passed over.
var errBlank = errors.New("the line is blank")

// begin returns where a chunk's lines start, and then its length.
func (r *lineReader) begin(chunk *textio.Chunk) []int32 {
	r.chunk, r.validText = chunk, bytescan.ValidUTF8(chunk.Text)
	return r.index.Starts(chunk)
}

// readLine fills found, which must be clear. If the line is no record, it says why. Only fatal fails the flow.
func (r *lineReader) readLine(start, next int32) (reason, fatal error) {
	isObject := r.scan(r.chunk.Text, int(start), int(next-1))
	if isObject && r.validText {
		return nil, nil
	}
	line := r.chunk.Text[start : next-1]
	if !isObject {
		if jsonscan.SkipSpace(line, 0) == len(line) {
			return errBlank, nil
		}
		if reason = diagnose(strings.TrimSuffix(line, "\r")); reason == jsonscan.ErrTooDeep {
			return reason, fmt.Errorf("%s: %w", r.chunk.Place(int(start)), reason)
		}
	}
	if !r.validText && !bytescan.ValidUTF8(line) {
		reason = r.settings.EncodingError()
	}
	return reason, nil
}

// reader is one worker's state.
type reader struct {
	lineReader
	emitter   *textio.Emitter
	converter *textio.Converter
	arena     tuple.Arena
	// fieldSlots has the slot of each field in use.
	fieldSlots []int
	// rows has the line of each record in the batch, and values has the slots of one after another.
	rows   []span
	values []span
	// kinds describes the latest column.
	kinds []uint8
	// counters names the count of the records that have each field, if it was declared by hand.
	counters []string
}

func (l *layout) newReader(request scheme.Request) *reader {
	r := &reader{lineReader: lineReader{scanner: newScanner(), settings: l.settings}, fieldSlots: make([]int, len(l.declared))}
	r.emitter, r.converter = textio.NewEmitter(l.Fields(), request, r), textio.NewConverter(l.declared, text.Marks{}, text.InDeclaration)
	for field, column := range r.emitter.Batch.Columns {
		if column != nil {
			r.fieldSlots[field] = r.want(pathOf(l.declared[field]))
		}
		if d := l.declared[field]; l.byHand {
			r.counters = append(r.counters, scheme.RecordsWith+cmp.Or(d.Path, d.Name))
		}
	}
	return r
}

func (r *reader) Span(row int) (start, next int) { return int(r.rows[row].start), int(r.rows[row].end) }

func (r *reader) read(chunk *textio.Chunk, out scheme.Receiver) error {
	for starts := r.begin(chunk); len(starts) > 1; {
		lines := min(r.emitter.Rows, len(starts)-1)
		fatal := r.gatherRows(starts[:lines+1])
		r.fillBatch()
		r.countPresent(out)
		if err := cmp.Or(r.emitter.Emit(chunk, out), fatal); err != nil {
			return err
		}
		starts = starts[lines:]
	}
	return nil
}

func (r *reader) gatherRows(starts []int32) error {
	r.rows, r.values = r.rows[:0], tuple.Resize(r.values, (len(starts)-1)*r.slots)
	clear(r.values)
	clear(r.irregular)
	for i, next := range starts[1:] {
		r.found = r.values[len(r.rows)*r.slots:][:r.slots]
		reason, fatal := r.readLine(starts[i], next)
		switch {
		case reason == nil:
			r.rows = append(r.rows, span{starts[i], next})
		case fatal != nil:
			return fatal
		case reason != errBlank:
			clear(r.found)
			r.emitter.Reject(int(starts[i]), int(next), reason)
		}
	}
	return nil
}

func (r *reader) countPresent(out scheme.Receiver) {
	for field, counter := range r.counters {
		column, present := r.emitter.Batch.Columns[field], len(r.rows)
		if column == nil || present == 0 {
			continue
		}
		for row := range column.Nulls {
			present -= int(textio.One(r.values[row*r.slots+r.fieldSlots[field]].end == 0))
		}
		out.Count(counter, int64(present))
	}
}
