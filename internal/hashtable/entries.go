package hashtable

import (
	"math"
	"unsafe"

	"github.com/weir/weir/internal/memory"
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

// ByPartition returns the positions of all entries in order of partition, in an array from [memory.Make], and sets
// where each partition starts in that.
func (t *Table) ByPartition(starts *[257]int) []uint32 {
	*starts = [257]int{}
	for at := 0; at < len(t.words); at += t.stride {
		starts[int(partitionOf(t.words[at]))+1]++
	}
	for partition := range 256 {
		starts[partition+1] += starts[partition]
	}
	order, next := memory.Make[uint32](t.Len()), *starts
	for at := 0; at < len(t.words); at += t.stride {
		partition := partitionOf(t.words[at])
		order[next[partition]] = uint32(at)
		next[partition]++
	}
	return order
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
			if value := (*[2]uint64)(values[at[row]:]); value[1] < longMark {
				c.Strings[row] = unsafe.String((*byte)(unsafe.Pointer(value)), value[1]>>56)
			} else {
				c.Strings[row] = t.longString(t.words[at[row]:], i)
			}
		}
		for row, position := range at {
			if t.words[int(position)+place.nullWord]&place.nullBit != 0 {
				c.SetNull(row)
			}
		}
	}
}

func (t *Table) longString(entry []uint64, column int) string {
	value := entry[t.layout.columns[column].word:]
	start := entry[t.layout.words]
	for _, i := range t.layout.strings {
		if length := entry[t.layout.columns[i].word+1]; i < column && length >= longMark {
			start += length - longMark
		}
	}
	return tuple.View(t.text[start:][:value[1]-longMark])
}
