package tuple

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"time"
)

// Column holds one field's values for the records of a [Batch], in the one slice that [Type.Storage] names.
//
// The value in a null row means nothing, but is safe to read. Strings usually point into a buffer that is
// reused for the next batch: copy whatever you keep.
type Column struct {
	Type     Type
	Ints     []int64
	Floats   []float64
	Decimals []Int128 // the digits without the point, which Type.Scale places
	Bools    []bool
	Strings  []string
	// Nulls is true for each null row. It may be empty where no row is null.
	Nulls []bool

	coding *Coding
}

// NewColumn returns a column of no rows.
func NewColumn(t Type) *Column { return &Column{Type: t} }

// NewColumns returns a column of no rows for each type.
func NewColumns(types []Type) []*Column {
	columns := make([]*Column, len(types))
	for i, t := range types {
		columns[i] = NewColumn(t)
	}
	return columns
}

// Len returns the number of rows.
func (c *Column) Len() int {
	return len(c.Ints) + len(c.Floats) + len(c.Decimals) + len(c.Bools) + len(c.Strings)
}

// Resize returns s with length n, in the same memory if it fits. The elements it gains hold any value.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return slices.Grow(s, n-len(s))[:n]
}

// Reset gives the column n rows, none of them null, for the caller to fill.
func (c *Column) Reset(n int) {
	c.Nulls = c.Nulls[:0]
	c.SetLen(n)
}

// SetLen cuts or extends the column to n rows. New rows are not null, and are for the caller to fill.
func (c *Column) SetLen(n int) {
	switch c.Type.Storage() {
	case InInts:
		c.Ints = Resize(c.Ints, n)
	case InFloats:
		c.Floats = Resize(c.Floats, n)
	case InDecimals:
		c.Decimals = Resize(c.Decimals, n)
	case InBools:
		c.Bools = Resize(c.Bools, n)
	case InStrings:
		c.Strings = Resize(c.Strings, n)
	}
	if had := len(c.Nulls); had > 0 {
		c.Nulls = Resize(c.Nulls, n)
		clear(c.Nulls[min(had, n):])
	}
}

// HasNulls reports whether Nulls has an entry for each row. If not, no row is null.
func (c *Column) HasNulls() bool { return len(c.Nulls) > 0 }

// IsNull reports whether a row is null.
func (c *Column) IsNull(row int) bool { return row < len(c.Nulls) && c.Nulls[row] }

// NullMask returns Nulls with an entry for each row, for the caller to change.
func (c *Column) NullMask() []bool {
	if len(c.Nulls) == 0 {
		c.Nulls = Resize(c.Nulls, c.Len())
		clear(c.Nulls)
	}
	return c.Nulls
}

// SetNull makes a row null.
func (c *Column) SetNull(row int) { c.NullMask()[row] = true }

// ResetNull gives the column n rows, all of them null.
func (c *Column) ResetNull(n int) {
	c.Reset(n)
	for i := range c.NullMask() {
		c.Nulls[i] = true
	}
}

// CopyNulls makes the same rows null as in src, which has as many.
func (c *Column) CopyNulls(src *Column) { c.Nulls = append(c.Nulls[:0], src.Nulls...) }

// Gather replaces the column's rows with those rows of src, which must be another column.
func (c *Column) Gather(src *Column, rows []int32) {
	switch c.Type.Storage() {
	case InInts:
		c.Ints = gather(c.Ints, src.Ints, rows)
	case InFloats:
		c.Floats = gather(c.Floats, src.Floats, rows)
	case InDecimals:
		c.Decimals = gather(c.Decimals, src.Decimals, rows)
	case InBools:
		c.Bools = gather(c.Bools, src.Bools, rows)
	case InStrings:
		c.Strings = gather(c.Strings, src.Strings, rows)
	}
	c.Nulls = c.Nulls[:0]
	if src.HasNulls() {
		c.Nulls = gather(c.Nulls, src.Nulls, rows)
	}
}

func gather[T any](dst, src []T, rows []int32) []T {
	dst = Resize(dst, len(rows))
	for i, row := range rows {
		dst[i] = src[row]
	}
	return dst
}

// CopyRow sets one row to a row of src. A string is shared, not copied.
func (c *Column) CopyRow(row int, src *Column, from int) {
	switch c.Type.Storage() {
	case InInts:
		c.Ints[row] = src.Ints[from]
	case InFloats:
		c.Floats[row] = src.Floats[from]
	case InDecimals:
		c.Decimals[row] = src.Decimals[from]
	case InBools:
		c.Bools[row] = src.Bools[from]
	case InStrings:
		c.Strings[row] = src.Strings[from]
	}
	if null := src.IsNull(from); null || c.HasNulls() {
		c.NullMask()[row] = null
	}
}

// KeepRow is CopyRow with a string copied to an arena, so that it outlasts src.
func (c *Column) KeepRow(row int, src *Column, from int, arena *Arena) {
	c.CopyRow(row, src, from)
	if len(c.Strings) > 0 && !src.IsNull(from) {
		c.Strings[row] = arena.Copy(c.Strings[row])
	}
}

// Slice returns rows lo up to hi as a column that shares c's memory, for reading only.
func (c *Column) Slice(lo, hi int) Column {
	return Column{
		Type: c.Type, Ints: part(c.Ints, lo, hi), Floats: part(c.Floats, lo, hi), Decimals: part(c.Decimals, lo, hi),
		Bools: part(c.Bools, lo, hi), Strings: part(c.Strings, lo, hi), Nulls: part(c.Nulls, lo, hi),
	}
}

func part[T any](s []T, lo, hi int) []T {
	if len(s) == 0 {
		return nil
	}
	return s[lo:hi:hi]
}

// Value returns a copy of a row: nil, a string, int64, float64, *big.Rat, bool, time.Time, []byte or json.RawMessage.
func (c *Column) Value(row int) any {
	if c.IsNull(row) {
		return nil
	}
	switch c.Type.Kind {
	case KindInt:
		return c.Ints[row]
	case KindFloat:
		return c.Floats[row]
	case KindDecimal:
		return new(big.Rat).SetFrac(c.Decimals[row].Big(), Pow10(c.Type.Scale).Big())
	case KindBool:
		return c.Bools[row]
	case KindDate:
		return time.Unix(c.Ints[row]*24*60*60, 0).UTC()
	case KindTime:
		return time.UnixMicro(c.Ints[row]).UTC()
	case KindBytes:
		return []byte(c.Strings[row])
	case KindJSON:
		return json.RawMessage(c.Strings[row])
	}
	return strings.Clone(c.Strings[row])
}
