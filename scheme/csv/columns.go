package csv

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// fillBatch converts the values of the gathered rows, in the columns that are in use.
func (r *reader) fillBatch() {
	batch := r.emitter.Batch
	if batch.Len = len(r.rows); batch.Len == 0 {
		return
	}
	r.arena.Reset()
	for field, out := range batch.Columns {
		switch {
		case out == nil:
		case r.columns[field] < 0:
			out.ResetNull(batch.Len)
		case out.Type == tuple.String:
			out.Reset(batch.Len)
			r.cutColumn(out, r.columns[field])
			markEmptyAsNull(out)
			r.unquoteColumn(out)
			r.markNullValues(out, false)
		default:
			texts := r.converter.Texts(batch.Len)
			r.cutColumn(texts, r.columns[field])
			r.unquoteColumn(texts)
			r.markNullValues(texts, true)
			r.converter.Convert(field, out, &r.emitter.Faults)
		}
	}
}

// cutColumn fills out with a column's values as they are written.
func (r *reader) cutColumn(out *tuple.Column, column int) {
	text, starts, cut := r.text, r.values[column:], out.Strings[:len(r.rows)]
	if column == r.width-1 {
		for row, first := range r.rows {
			cut[row] = trimCR(textio.Cut(text, starts[first], starts[first+1]-1))
		}
		return
	}
	gap := int32(len(r.delimiter))
	for row, first := range r.rows {
		cut[row] = textio.Cut(text, starts[first], starts[first+1]-gap)
	}
}

func markEmptyAsNull(out *tuple.Column) {
	first := slices.Index(out.Strings, "")
	if first < 0 {
		return
	}
	nulls := out.NullMask()[first:]
	for row, value := range out.Strings[first:] {
		nulls[row] = value == ""
	}
}

func (r *reader) unquoteColumn(out *tuple.Column) {
	if !r.quoted {
		return
	}
	quote := r.quote[0]
	for row, value := range out.Strings {
		// An empty value is followed by a delimiter or a line end, so looking there saves a branch that is hard to predict.
		if *unsafe.StringData(value) == quote {
			out.Strings[row] = r.unquote(value, &r.arena)
		}
	}
}

func (r *reader) markNullValues(out *tuple.Column, ignoreBlanks bool) {
	spellings := r.layout.NullValues
	if len(spellings) == 0 {
		return
	}
	for row, value := range out.Strings {
		if ignoreBlanks {
			value = strings.TrimSpace(value)
		}
		if slices.Contains(spellings, value) {
			out.SetNull(row)
		}
	}
}
