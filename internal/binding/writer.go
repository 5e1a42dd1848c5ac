package binding

import (
	"fmt"
	"unsafe"

	"github.com/weir/weir/tuple"
)

// Writer gathers structs into a batch, for one goroutine.
type Writer[T any] struct {
	records []T
	batch   tuple.Batch
	// Members that can be bad, or that point to what the caller may change, are written at once.
	// The others wait, to be written a column at a time.
	atOnce, later []target
	arena         tuple.Arena
}

type target struct {
	*member
	column *tuple.Column
}

// NewWriter returns a writer of the fields in use. A nil used means all.
func (s Struct[T]) NewWriter(used []bool) *Writer[T] {
	w := &Writer[T]{batch: tuple.Batch{Columns: make([]*tuple.Column, len(s.members))}}
	for i := range s.members {
		if used != nil && !used[i] {
			continue
		}
		t := target{&s.members[i], tuple.NewColumn(s.members[i].codec.of)}
		if w.batch.Columns[i] = t.column; t.codec.writeAll == nil || t.null == nilPointer {
			w.atOnce = append(w.atOnce, t)
		} else {
			w.later = append(w.later, t)
		}
	}
	return w
}

// Add appends a record, unless it has a value that its field cannot hold.
func (w *Writer[T]) Add(record T) error {
	w.records = append(w.records, record)
	if w.atOnce == nil {
		return nil
	}
	return w.writeLast()
}

// Lend replaces the records with n for the caller to fill. If each must go through Add, it leaves none and returns nil.
func (w *Writer[T]) Lend(n int) []T {
	if w.Truncate(0); w.atOnce != nil {
		return nil
	}
	w.records = tuple.Resize(w.records, n)
	return w.records
}

func (w *Writer[T]) writeLast() error {
	row := len(w.records) - 1
	for _, t := range w.atOnce {
		t.column.SetLen(row + 1)
		if err := t.writeOne(unsafe.Add(unsafe.Pointer(&w.records[row]), t.offset), row, &w.arena); err != nil {
			w.Truncate(row)
			return fmt.Errorf("%s: %w", t.goName, err)
		}
	}
	return nil
}

func (t target) writeOne(cell unsafe.Pointer, row int, arena *tuple.Arena) error {
	if t.null == nilPointer {
		cell = *(*unsafe.Pointer)(cell)
	}
	switch {
	case cell == nil || t.null == notValid && !*(*bool)(unsafe.Add(cell, t.valid)):
		t.column.SetNull(row)
	case t.codec.writeAll != nil:
		t.codec.writeAll(cells{first: cell, count: 1}, t.column, row)
	default:
		return t.codec.writeOne(cell, t.column, row, arena)
	}
	return nil
}

// Len returns the number of records.
func (w *Writer[T]) Len() int { return len(w.records) }

// Truncate keeps only the first n records.
func (w *Writer[T]) Truncate(n int) {
	w.records = w.records[:n]
	for _, t := range w.atOnce {
		t.column.SetLen(n)
	}
	if n == 0 {
		w.arena.Reset()
	}
}

// Batch returns the records. It lasts until the writer is next changed.
func (w *Writer[T]) Batch() *tuple.Batch {
	w.batch.Len = len(w.records)
	for _, t := range w.later {
		if t.column.Reset(w.batch.Len); w.batch.Len == 0 {
			continue
		}
		from := cellsOf(w.records, t.offset)
		t.codec.writeAll(from, t.column, 0)
		for row := 0; t.null == notValid && row < from.count; row++ {
			if !*(*bool)(unsafe.Add(from.at(row), t.valid)) {
				t.column.SetNull(row)
			}
		}
	}
	return &w.batch
}
