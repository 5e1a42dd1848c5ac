package binding

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Reader makes structs of batches, for one goroutine. What they point to is never reused, so they can be kept.
type Reader[T any] struct {
	Reading[T]
	reading
	records []T
	// targets has the unused end of the values that each pointer member points into.
	targets []cells
}

// NewReader returns a reader for one goroutine.
func (r Reading[T]) NewReader() *Reader[T] {
	return &Reader[T]{Reading: r, targets: make([]cells, len(r.members))}
}

// Read returns a struct for each record, in a slice that the next call reuses. Those in faults mean nothing.
func (r *Reader[T]) Read(b *tuple.Batch, faults *tuple.Faults) []T {
	r.records, r.faults = tuple.Resize(r.records, b.Len), faults
	if b.Len == 0 {
		return r.records
	}
	for i, position := range r.Positions {
		r.member, r.field = &r.members[i], r.fields[position].Name
		r.column(b.Columns[position], cellsOf(r.records, r.member.offset), &r.targets[i])
	}
	return r.records
}

// Copied is about how many bytes all the structs so far have pointed to.
func (r *Reader[T]) Copied() int64 { return r.copied }

func cellsOf[T any](records []T, offset uintptr) cells {
	return cells{unsafe.Add(unsafe.Pointer(&records[0]), offset), unsafe.Sizeof(records[0]), len(records)}
}

// reading is the part of a Reader that codecs see.
type reading struct {
	member *member
	field  string
	faults *tuple.Faults
	keeper
}

func (r *reading) doesNotFit(from *tuple.Column, row int) {
	if !from.IsNull(row) {
		reason := fmt.Sprintf("does not fit %s, whose type is %s", r.member.goName, r.member.goType)
		r.faults.Add(row, tuple.BadValue(r.field, string(text.Append(nil, from, row)), reason))
	}
}

func (r *reading) column(from *tuple.Column, to cells, spare *cells) {
	m := r.member
	if m.null == nilPointer {
		targets := r.newTargets(to.count, spare)
		m.codec.read(r, from, targets)
		for row := range to.count {
			if *(*unsafe.Pointer)(to.at(row)) = targets.at(row); from.IsNull(row) {
				*(*unsafe.Pointer)(to.at(row)) = nil
			}
		}
		return
	}
	m.codec.read(r, from, to)
	for row := 0; m.null == notValid && row < to.count; row++ {
		*(*bool)(unsafe.Add(to.at(row), m.valid)) = !from.IsNull(row)
	}
	var refusal error
	for row, isNull := range from.Nulls[:min(len(from.Nulls), to.count)] {
		if !isNull {
			continue
		}
		if m.codec.zero(to.at(row)); m.null == notNull {
			if refusal == nil {
				refusal = m.nullError(r.field)
			}
			r.faults.Add(row, refusal)
		}
	}
}

// newTargets returns fresh values for pointers to point to. Small batches share an allocation.
func (r *reading) newTargets(count int, spare *cells) cells {
	t := r.member.goType
	if spare.count <= count {
		// One more than is needed, so that what is left over always starts inside the allocation.
		n := max(count, 256) + 1
		*spare = cells{reflect.MakeSlice(reflect.SliceOf(t), n, n).UnsafePointer(), t.Size(), n}
	}
	targets := cells{spare.first, spare.stride, count}
	spare.first, spare.count = spare.at(count), spare.count-count
	r.copied += int64(count) * int64(t.Size())
	return targets
}
