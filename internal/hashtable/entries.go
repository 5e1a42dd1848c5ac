package hashtable

import (
	"math"
	"unsafe"

	"github.com/weir/weir/tuple"
)

// Positions returns dst with the positions of the entries from lo up to hi, in order of insertion.
func (t *Table) Positions(dst []uint32, lo, hi int) []uint32 {
	dst = dst[:0]
	for i := lo; i < hi; i++ {
		dst = append(dst, uint32(i*t.stride))
	}
	return dst
}

// Partitions returns dst with what [Keys.Partitions] gave for the keys of some entries.
func (t *Table) Partitions(dst []uint8, at []uint32) []uint8 {
	dst = dst[:0]
	for _, position := range at {
		dst = append(dst, partitionOf(t.words[position]))
	}
	return dst
}

// Decode fills the columns that are not nil with the keys of some entries. Strings point into the table.
func (t *Table) Decode(at []uint32, columns []*tuple.Column) {
	for i, c := range columns {
		if c == nil {
			continue
		}
		c.Reset(len(at))
		place := t.layout.columns[i]
		values := t.words[place.word:]
		for row := range c.Ints {
			c.Ints[row] = int64(values[at[row]])
		}
		for row := range c.Floats {
			c.Floats[row] = math.Float64frombits(values[at[row]])
		}
		for row := range c.Decimals {
			c.Decimals[row] = tuple.Int128{Lo: values[at[row]], Hi: int64(values[at[row]+1])}
		}
		for row := range c.Bools {
			c.Bools[row] = values[at[row]] != 0
		}
		for row := range c.Strings {
			c.Strings[row] = t.stringAt(t.words[at[row]:], i)
		}
		for row, position := range at {
			if t.words[int(position)+place.nullWord]&place.nullBit != 0 {
				c.SetNull(row)
			}
		}
	}
}

func (t *Table) stringAt(entry []uint64, column int) string {
	value := entry[t.layout.columns[column].word:]
	if value[1] < longMark {
		return unsafe.String((*byte)(unsafe.Pointer(&value[0])), value[1]>>56)
	}
	start := entry[t.layout.words]
	for _, i := range t.layout.strings {
		if length := entry[t.layout.columns[i].word+1]; i < column && length >= longMark {
			start += length - longMark
		}
	}
	return tuple.View(t.text[start:][:value[1]-longMark])
}
