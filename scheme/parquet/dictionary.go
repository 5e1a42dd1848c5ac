package parquet

import (
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/tuple"
)

const leastSlots = 64

// The seeds keep any input from being slow on purpose. They do not change what is written.
var (
	longSeed     = maphash.MakeSeed()
	seedA, seedB = rand.Uint64(), rand.Uint64() | 1<<63
)

// slot holds a number or short string itself, and of a long string its hash.
type slot struct {
	a, b   uint64
	length uint32
	// number is the entry's index plus one, and 0 in an empty slot.
	number int32
}

func (s slot) hash() uint64 {
	hi, lo := bits.Mul64(s.a^seedA, s.b^seedB^uint64(s.length))
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

// dictionary numbers the distinct values of a column chunk.
type dictionary struct {
	physical format.Type
	// plain is the entries in the plain encoding. Entry i runs from starts[i] up to starts[i+1].
	plain  []byte
	starts []uint32
	// slots is an open-addressed table, at most half full.
	slots, spare []slot
	// freshRows are the rows that the latest appendIndices added.
	freshRows []int32
}

func (d *dictionary) reset() {
	d.plain, d.starts, d.slots = d.plain[:0], append(d.starts[:0], 0), tuple.Resize(d.slots, leastSlots)
	clear(d.slots)
}

func (d *dictionary) len() int { return len(d.starts) - 1 }

func (d *dictionary) entry(index int32) []byte { return d.plain[d.starts[index]:d.starts[index+1]] }

func (d *dictionary) isFull() bool {
	return len(d.plain) >= maxDictionaryBytes || d.len() >= maxDictionaryEntries
}

func (d *dictionary) held() int {
	return len(d.plain) + 4*len(d.starts) + len(d.slots)*int(unsafe.Sizeof(slot{}))
}

// appendIndices looks up a column that has no nulls, and adds the values that are new.
func (d *dictionary) appendIndices(dst []int32, c *tuple.Column) []int32 {
	dst = tuple.Resize(dst, len(dst)+c.Len())
	d.freshRows = d.freshRows[:0]
	out := dst[len(dst)-c.Len():]
	for row, v := range c.Ints {
		out[row] = d.index(slot{a: uint64(v)}, c, row)
	}
	for row, v := range c.Floats {
		out[row] = d.index(slot{a: math.Float64bits(v)}, c, row)
	}
	for row, v := range c.Decimals {
		out[row] = d.index(slot{a: v.Lo, b: uint64(v.Hi)}, c, row)
	}
	for row, v := range c.Strings {
		key := slot{length: uint32(len(v))}
		if len(v) <= maxShort {
			key.a, key.b = shortWords(v)
		} else {
			key.a = maphash.String(longSeed, v)
		}
		out[row] = d.index(key, c, row)
	}
	return dst
}

func (d *dictionary) index(key slot, c *tuple.Column, row int) int32 {
	for at, mask := key.hash(), uint64(len(d.slots)-1); ; at++ {
		s := &d.slots[at&mask]
		if s.number == 0 {
			return d.insert(s, key, c, row)
		}
		if (s.a^key.a)|(s.b^key.b)|uint64(s.length^key.length) == 0 &&
			(key.length <= maxShort || string(d.entry(s.number - 1)[4:]) == c.Strings[row]) {
			return s.number - 1
		}
	}
}

func (d *dictionary) insert(s *slot, key slot, c *tuple.Column, row int) int32 {
	d.plain = appendPlain(d.plain, d.physical, c, row, row+1)
	d.starts = append(d.starts, uint32(len(d.plain)))
	d.freshRows = append(d.freshRows, int32(row))
	key.number = int32(d.len())
	if *s = key; 2*d.len() > len(d.slots) {
		d.grow()
	}
	return key.number - 1
}

func (d *dictionary) grow() {
	d.spare = append(d.spare[:0], d.slots...)
	d.slots = tuple.Resize(d.slots, 2*len(d.slots))
	clear(d.slots)
	mask := uint64(len(d.slots) - 1)
	for _, s := range d.spare {
		if s.number == 0 {
			continue
		}
		at := s.hash()
		for d.slots[at&mask].number != 0 {
			at++
		}
		d.slots[at&mask] = s
	}
}
