package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/weir/weir/scheme/internal/bytescan"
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
			r.cutColumn(out.Strings, r.columns[field])
			r.markEmptyAsNull(out)
			r.unquoteColumn(out.Strings)
			r.markNullValues(out, false)
		default:
			texts := r.converter.Texts(batch.Len)
			r.cutColumn(texts.Strings, r.columns[field])
			r.unquoteColumn(texts.Strings)
			r.markNullValues(texts, true)
			r.converter.Convert(field, out, &r.emitter.Faults)
		}
	}
}

// cutColumn fills dst with a column's values as they are written, and initials with the byte at which each starts.
func (r *reader) cutColumn(dst []string, column int) {
	gap, last := len(r.delimiter), column == r.width-1
	if last {
		gap = 1
	}
	r.initials = tuple.Resize(r.initials, len(dst))
	cutValues(dst, r.initials, r.text, r.values[column:], r.rows, int32(gap))
	if last && r.hasCR {
		for row, value := range dst {
			dst[row] = trimCR(value)
		}
	}
}

// cutValues is not inlined, so that all that its loop uses stays in registers.
//
//go:noinline
func cutValues(dst []string, initials []byte, text string, starts, rows []int32, gap int32) {
	dst, initials = dst[:len(rows)], initials[:len(rows)]
	for row, first := range rows {
		pair := (*[2]int32)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(starts)), 4*int(first)))
		start, end := pair[0], pair[1]-gap
		dst[row], initials[row] = textio.Cut(text, start, end), textio.ByteAt(text, int(start))
	}
}

func (r *reader) markEmptyAsNull(out *tuple.Column) {
	// Where a value is empty, its initial is what ends it.
	if !slices.ContainsFunc([]byte{r.delimiter[0], '\n', '\r'}, r.hasInitial) {
		return
	}
	nulls := out.NullMask()[:len(out.Strings)]
	for row, value := range out.Strings {
		nulls[row] = value == ""
	}
}

func (r *reader) hasInitial(b byte) bool { return bytes.IndexByte(r.initials, b) >= 0 }

func (r *reader) unquoteColumn(values []string) {
	if !r.quoted {
		return
	}
	r.quotedRows = bytescan.Masks(r.quotedRows, tuple.View(r.initials), r.quote[0])
	for i, mask := range r.quotedRows {
		for ; mask != 0; mask &= mask - 1 {
			value := &values[i*bytescan.Block+bits.TrailingZeros64(mask)]
			if last := len(*value) - 1; !r.escaped && (*value)[last] == (*value)[0] {
				*value = (*value)[1:last]
			} else {
				*value = r.unquote(*value, &r.arena)
			}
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
