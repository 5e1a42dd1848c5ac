package tuple

import "fmt"

// BatchSize is how many records a batch should hold: enough to hide the cost of a call, and few enough to
// stay in the processor's cache. Code that takes batches must accept any size.
const BatchSize = 1024

// Batch is a run of records, stored by column. Whoever passes one on reuses it once the call returns,
// so a receiver never changes it, and copies whatever it keeps.
type Batch struct {
	// Len is the number of records, and of rows in each column.
	Len int
	// Columns has an entry for each field. It is nil for a field that is not in use.
	Columns []*Column
	// Origin knows where the records were read. It is nil once they have been regrouped.
	Origin Origin
}

// NewBatch returns an empty batch with a column for each field that is used. A nil used means all.
func NewBatch(fields Fields, used []bool) *Batch {
	b := &Batch{Columns: make([]*Column, len(fields))}
	for i, f := range fields {
		if used == nil || used[i] {
			b.Columns[i] = NewColumn(f.Type)
		}
	}
	return b
}

// Reset gives the batch n records with no nulls, for the caller to fill.
func (b *Batch) Reset(n int) {
	b.Len = n
	for _, c := range b.Columns {
		if c != nil {
			c.Reset(n)
		}
	}
}

// Gather replaces the batch's records with those rows of src, in the columns that b has.
// The batch refers to rows until it is next filled.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Len = len(rows)
	for i, c := range b.Columns {
		if c != nil {
			c.Gather(src.Columns[i], rows)
		}
	}
	b.DeriveOrigin(src, rows)
}

// Pick returns dst with the batch's columns at those positions.
func (b *Batch) Pick(dst []*Column, positions []int) []*Column {
	dst = dst[:0]
	for _, position := range positions {
		dst = append(dst, b.Columns[position])
	}
	return dst
}

// View makes b show rows lo up to hi of src, in the columns that b has. b must never be filled afterwards.
func (b *Batch) View(src *Batch, lo, hi int) {
	b.Len, b.Origin = hi-lo, nil
	if lo == 0 {
		b.Origin = src.Origin
	}
	for i, c := range b.Columns {
		if c != nil {
			*c = src.Columns[i].Slice(lo, hi)
		}
	}
}

// DeriveOrigin records that b's records came from those rows of src.
func (b *Batch) DeriveOrigin(src *Batch, rows []int32) {
	derived, ok := b.Origin.(*derivedOrigin)
	if !ok || derived.owner != b {
		derived = &derivedOrigin{owner: b}
		b.Origin = derived
	}
	derived.parent, derived.rows = src.Origin, rows
}

// Locate returns where a record was read, or the zero Place if that is not known.
func (b *Batch) Locate(row int) Place {
	if b.Origin == nil {
		return Place{}
	}
	return b.Origin.Locate(row)
}

// Origin finds where a batch's records were read. It is asked only about bad records, so it may be slow.
type Origin interface {
	Locate(row int) Place
}

type derivedOrigin struct {
	owner  *Batch
	parent Origin
	rows   []int32
}

func (o *derivedOrigin) Locate(row int) Place {
	if o.parent == nil {
		return Place{}
	}
	return o.parent.Locate(int(o.rows[row]))
}

// Place is a line of a file: of data, of a flow file or of Go source.
type Place struct {
	File string
	// Line counts from 1. In a format without lines it counts records.
	Line int64
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
