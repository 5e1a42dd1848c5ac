// Package sortkey encodes keys as bytes that compare as the keys do.
//
// Each value is a byte that puts nulls last, and then its bytes, inverted if it descends. No encoded value is a prefix
// of another. Samples hash this encoding, so a change to it changes which records they keep.
package sortkey

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/weir/weir/tuple"
)

// Part is one field of a key.
type Part struct {
	Position   int
	Type       tuple.Type
	Descending bool
}

// Ascending returns the parts of a key of those fields.
func Ascending(fields tuple.Fields, positions []int) []Part {
	parts := make([]Part, len(positions))
	for i, position := range positions {
		parts[i] = Part{Position: position, Type: fields[position].Type}
	}
	return parts
}

const (
	present, null = 0, 1
	signBit       = 1 << 63
	// A string ends with 0. Its own bytes 0 and 1 are written as escape and then 1 or 2.
	escape = 1
)

// widths has the bytes that a value of each Storage takes. For a string that is only its end.
var widths = [...]int{tuple.InInts: 8, tuple.InFloats: 8, tuple.InDecimals: 16, tuple.InBools: 1, tuple.InStrings: 1}

// Encoder encodes the keys of batches, on one goroutine.
type Encoder struct {
	parts   []Part
	data    []byte
	starts  []int
	cursors []int
	keys    tuple.Column
}

// NewEncoder returns an encoder of keys with those parts.
func NewEncoder(parts []Part) *Encoder {
	return &Encoder{parts: parts, keys: tuple.Column{Type: tuple.Bytes}}
}

// Encode returns the key of each record. They last until the next call.
func (e *Encoder) Encode(b *tuple.Batch) *tuple.Column {
	e.makeRoom(b)
	for _, part := range e.parts {
		e.encodePart(b.Columns[part.Position], part.flip())
	}
	e.keys.Reset(b.Len)
	for row, start := range e.starts {
		e.keys.Strings[row] = tuple.View(e.data[start:e.cursors[row]])
	}
	return &e.keys
}

// makeRoom gives each row as much room as it could need.
func (e *Encoder) makeRoom(b *tuple.Batch) {
	e.starts = tuple.Resize(e.starts, b.Len)
	clear(e.starts)
	fixed := 0
	for _, part := range e.parts {
		fixed += 1 + widths[part.Type.Storage()]
		c := b.Columns[part.Position]
		for row, s := range c.Strings {
			if !c.IsNull(row) {
				e.starts[row] += 2 * len(s)
			}
		}
	}
	total := 0
	for row, size := range e.starts {
		e.starts[row] = total
		total += fixed + size
	}
	e.data = tuple.Resize(e.data, total)
	e.cursors = append(e.cursors[:0], e.starts...)
}

func (e *Encoder) encodePart(c *tuple.Column, flip uint64) {
	data, storage := e.data, c.Type.Storage()
	if !c.HasNulls() && (storage == tuple.InInts || storage == tuple.InFloats) {
		putNumbers(data, e.cursors, c, flip)
		return
	}
	for row, at := range e.cursors {
		if c.IsNull(row) {
			data[at] = null
			e.cursors[row]++
			continue
		}
		data[at] = present
		value := data[at+1:]
		switch storage {
		case tuple.InInts:
			binary.BigEndian.PutUint64(value, uint64(c.Ints[row])^signBit^flip)
		case tuple.InFloats:
			binary.BigEndian.PutUint64(value, FloatOrder(c.Floats[row])^flip)
		case tuple.InDecimals:
			binary.BigEndian.PutUint64(value, uint64(c.Decimals[row].Hi)^signBit^flip)
			binary.BigEndian.PutUint64(value[8:], c.Decimals[row].Lo^flip)
		case tuple.InBools:
			if value[0] = byte(flip); c.Bools[row] {
				value[0] ^= 1
			}
		case tuple.InStrings:
			at += putString(value, c.Strings[row], flip)
		}
		e.cursors[row] = at + 1 + widths[storage]
	}
}

func putNumbers(data []byte, cursors []int, c *tuple.Column, flip uint64) {
	put := func(row int, order uint64) {
		at := cursors[row]
		value := data[at : at+9 : at+9]
		value[0], cursors[row] = present, at+9
		binary.BigEndian.PutUint64(value[1:], order^flip)
	}
	for row, v := range c.Ints {
		put(row, uint64(v)^signBit)
	}
	for row, v := range c.Floats {
		put(row, FloatOrder(v))
	}
}

// putString writes a string and its end, and returns the length without the end.
func putString(dst []byte, s string, flip uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n, rest := 0, tuple.ViewBytes(s)
	for len(rest) >= 8 {
		word := binary.LittleEndian.Uint64(rest)
		if (word-2*ones)&^word&highs != 0 {
			break
		}
		binary.LittleEndian.PutUint64(dst[n:], word^flip)
		n, rest = n+8, rest[8:]
	}
	for _, c := range rest {
		if c <= escape {
			dst[n] = escape ^ byte(flip)
			n, c = n+1, c+1
		}
		dst[n] = c ^ byte(flip)
		n++
	}
	dst[n] = byte(flip)
	return n
}

// Prefix returns the start of a key that encodes those of its leading parts.
func Prefix(key string, parts []Part) string {
	at := 0
	for _, part := range parts {
		if at++; key[at-1] == null {
			continue
		}
		if part.Type.Storage() == tuple.InStrings {
			at += strings.IndexByte(key[at:], byte(part.flip()))
		}
		at += widths[part.Type.Storage()]
	}
	return key[:at]
}

// Canonical returns the one float that stands for all that equal f as keys: 0 for -0, and a single NaN.
func Canonical(f float64) float64 {
	if f != f {
		return math.NaN()
	}
	return f + 0
}

// FloatOrder returns bits that compare as floats do as keys, with NaN above every number.
func FloatOrder(f float64) uint64 {
	bits := math.Float64bits(Canonical(f))
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

// FloatOfOrder undoes FloatOrder.
func FloatOfOrder(order uint64) float64 {
	return math.Float64frombits(order ^ (uint64(int64(^order)>>63) | signBit))
}
