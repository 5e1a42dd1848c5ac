// Package rows stores records one after another, for the operators that keep, sort or spill them.
//
// A row is its length in four bytes, a bit for each null, and its values. A string is its length, in one byte or in
// five, and its bytes. Package native writes rows to files, so a change to them needs a new version there.
package rows

import (
	"encoding/binary"
	"math"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/tuple"
)

const (
	lengthSize = 4
	// longString, as a string's first byte, says that its length is in the next four.
	longString = 255
)

var (
	le     = binary.LittleEndian
	widths = [...]int{tuple.InInts: 8, tuple.InFloats: 8, tuple.InDecimals: 16, tuple.InBools: 1, tuple.InStrings: 1}
)

// Codec turns columns of some types into rows and back, a column at a time. It is for one goroutine.
type Codec struct {
	types   []tuple.Type
	header  int // the size of a row's length and null bits
	fixed   int // and of a row whose strings are empty
	cursors []int
	starts  []int
	nulls   []byte
}

// NewCodec returns a codec for rows of those types.
func NewCodec(types []tuple.Type) *Codec {
	c := &Codec{types: types, nulls: make([]byte, (len(types)+7)/8)}
	c.header = lengthSize + len(c.nulls)
	c.fixed = c.header
	for _, t := range types {
		c.fixed += widths[t.Storage()]
	}
	return c
}

// Size returns the length of the row with which data starts.
func Size(data []byte) int { return int(le.Uint32(data)) }

// FirstString returns the first value of the row with which data starts.
func (c *Codec) FirstString(data []byte) string {
	size := int(data[c.header])
	if size == longString {
		size = int(le.Uint32(data[c.header+1:]))
	}
	return tuple.View(data[c.FirstStringAt(size):][:size])
}

// FirstStringAt returns where in a row its first value is, if that is a string of the given size.
func (c *Codec) FirstStringAt(size int) int {
	if size >= longString {
		return c.header + 5
	}
	return c.header + 1
}

// Append appends n rows to dst, which must be nil or from [memory.Grow]. starts has where each begins and then
// where the last ends, and lasts until the next call.
func (c *Codec) Append(dst []byte, columns []*tuple.Column, n int) (data []byte, starts []int) {
	c.measure(columns, n)
	end := len(dst)
	c.starts = tuple.Resize(c.starts, n+1)
	for row, size := range c.cursors {
		c.starts[row] = end
		end += size
	}
	c.starts[n] = end
	data = memory.Grow(dst, end)[:end]
	for row, start := range c.starts[:n] {
		le.PutUint32(data[start:], uint32(c.cursors[row]))
		c.cursors[row] = start + c.header
	}
	for i := range c.nulls {
		for _, start := range c.starts[:n] {
			data[start+lengthSize+i] = 0
		}
	}
	for i, column := range columns {
		for row, null := range column.Nulls {
			if null {
				data[c.starts[row]+lengthSize+i/8] |= 1 << (i % 8)
			}
		}
		putValues(data, c.cursors, column)
	}
	return data, c.starts
}

// measure sets cursors to the rows' sizes.
func (c *Codec) measure(columns []*tuple.Column, n int) {
	c.cursors = tuple.Resize(c.cursors, n)
	sizes := c.cursors
	for row := range sizes {
		sizes[row] = c.fixed
	}
	for _, column := range columns {
		for row, s := range column.Strings {
			if column.IsNull(row) {
				continue
			}
			if sizes[row] += len(s); len(s) >= longString {
				sizes[row] += 4
			}
		}
	}
}

func putValues(data []byte, cursors []int, column *tuple.Column) {
	for row, v := range column.Ints {
		le.PutUint64(data[cursors[row]:], uint64(v))
		cursors[row] += 8
	}
	for row, v := range column.Floats {
		le.PutUint64(data[cursors[row]:], math.Float64bits(v))
		cursors[row] += 8
	}
	for row, v := range column.Decimals {
		le.PutUint64(data[cursors[row]:], v.Lo)
		le.PutUint64(data[cursors[row]+8:], uint64(v.Hi))
		cursors[row] += 16
	}
	for row, v := range column.Bools {
		if data[cursors[row]] = 0; v {
			data[cursors[row]] = 1
		}
		cursors[row]++
	}
	for row, s := range column.Strings {
		if column.IsNull(row) {
			s = ""
		}
		at := cursors[row]
		if data[at] = byte(min(len(s), longString)); len(s) >= longString {
			le.PutUint32(data[at+1:], uint32(len(s)))
			at += 4
		}
		cursors[row] = at + 1 + copy(data[at+1:], s)
	}
}

// Decode fills the columns that are not nil with the rows that begin at starts. Strings point into data.
func (c *Codec) Decode(data []byte, starts []int, columns []*tuple.Column) {
	c.cursors = tuple.Resize(c.cursors, len(starts))
	for row, start := range starts {
		c.cursors[row] = start + c.header
	}
	for i := range c.nulls {
		var seen byte
		for _, start := range starts {
			seen |= data[start+lengthSize+i]
		}
		c.nulls[i] = seen
	}
	for len(columns) > 0 && columns[len(columns)-1] == nil {
		columns = columns[:len(columns)-1]
	}
	// Values of a fixed width move every cursor alike, so only strings need to move them.
	skip := 0
	for i, column := range columns {
		storage := c.types[i].Storage()
		if column != nil {
			column.Reset(len(starts))
			c.decodeNulls(data, starts, i, column)
		}
		if storage == tuple.InStrings {
			getStrings(data, c.cursors, skip, column)
			skip = 0
			continue
		}
		if column != nil {
			getValues(data, c.cursors, skip, column)
		}
		skip += widths[storage]
	}
}

func (c *Codec) decodeNulls(data []byte, starts []int, i int, column *tuple.Column) {
	if bit := byte(1) << (i % 8); c.nulls[i/8]&bit != 0 {
		nulls := column.NullMask()
		for row, start := range starts {
			nulls[row] = data[start+lengthSize+i/8]&bit != 0
		}
	}
}

func getValues(data []byte, cursors []int, skip int, column *tuple.Column) {
	for row := range column.Ints {
		column.Ints[row] = int64(le.Uint64(data[cursors[row]+skip:]))
	}
	for row := range column.Floats {
		column.Floats[row] = math.Float64frombits(le.Uint64(data[cursors[row]+skip:]))
	}
	for row := range column.Decimals {
		value := data[cursors[row]+skip:]
		column.Decimals[row] = tuple.Int128{Lo: le.Uint64(value), Hi: int64(le.Uint64(value[8:]))}
	}
	for row := range column.Bools {
		column.Bools[row] = data[cursors[row]+skip] != 0
	}
}

func getStrings(data []byte, cursors []int, skip int, column *tuple.Column) {
	text := tuple.View(data)
	for row, at := range cursors {
		size := int(text[at+skip])
		if at += skip + 1; size == longString {
			size, at = int(le.Uint32(data[at:])), at+4
		}
		if cursors[row] = at + size; column != nil {
			column.Strings[row] = text[at : at+size]
		}
	}
}
