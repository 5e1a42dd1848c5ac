package hashtable

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/weir/weir/internal/short"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// A key is some words. The first has 48 bits of its hash above a bit for each of the first 16 nulls.
// A value that is null is zeros. A string is two words: its bytes and, in the last byte, its length; or, if that is
// over mostInline, its hash and its length with longMark.
const (
	nullBits   = 16
	mostInline = 15
	longMark   = 0xFF << 56
)

// Layout says where the values of a key are.
type Layout struct {
	columns []keyColumn
	strings []int // which of the columns are strings
	words   int
}

type keyColumn struct {
	word     int
	nullWord int
	nullBit  uint64
}

// NewLayout returns the layout of keys of those types.
func NewLayout(types []tuple.Type) *Layout {
	l := &Layout{words: 1}
	nullWord := 0
	for i, t := range types {
		bit := i
		if i >= nullBits {
			if bit = (i - nullBits) % 64; bit == 0 {
				nullWord = l.words
				l.words++
			}
		}
		l.columns = append(l.columns, keyColumn{word: l.words, nullWord: nullWord, nullBit: 1 << bit})
		if l.words++; t.Storage() == tuple.InStrings || t.Storage() == tuple.InDecimals {
			l.words++
		}
		if t.Storage() == tuple.InStrings {
			l.strings = append(l.strings, i)
		}
	}
	return l
}

// Seed chooses a hash function, so that no input can be slow on purpose.
type Seed struct {
	a, b uint64
	text maphash.Seed
}

// NewSeed returns a random seed.
func NewSeed() Seed { return Seed{rand.Uint64() | 1, rand.Uint64(), maphash.MakeSeed()} }

// Keys holds the keys of one batch, for one goroutine.
type Keys struct {
	*Layout
	// Seed must stay the same for all keys that meet in one table.
	Seed   Seed
	count  int
	data   []uint64
	values []*tuple.Column
	// long lists the rows that have a long string, once each.
	long   []int32
	isLong []bool
	// The rest is a lookup's.
	misses, unsure []int32
	overflow       []uint32
	texts          []int
}

// NewKeys returns room for keys.
func (l *Layout) NewKeys(seed Seed) *Keys { return &Keys{Layout: l, Seed: seed} }

// Set takes the keys of a batch from the columns at those positions. They must last while the keys are in use.
func (k *Keys) Set(b *tuple.Batch, positions []int) {
	k.count, k.values, k.long = b.Len, b.Pick(k.values, positions), k.long[:0]
	k.isLong = tuple.Resize(k.isLong, b.Len)
	clear(k.isLong)
	k.data = tuple.Resize(k.data, b.Len*k.words)
	clear(k.data)
	if b.Len == 0 {
		return
	}
	for i, c := range k.values {
		place := k.columns[i]
		k.setValues(k.data[place.word:], c)
		wide := c.Type.Storage() == tuple.InStrings || c.Type.Storage() == tuple.InDecimals
		for row, null := range c.Nulls {
			if key := k.data[row*k.words:]; null {
				key[place.nullWord] |= place.nullBit
				if key[place.word] = 0; wide {
					key[place.word+1] = 0
				}
			}
		}
	}
	k.hash()
}

func (k *Keys) setValues(data []uint64, c *tuple.Column) {
	words := k.words
	for row, v := range c.Ints {
		data[row*words] = uint64(v)
	}
	for row, v := range c.Floats {
		data[row*words] = math.Float64bits(sortkey.Canonical(v))
	}
	for row, v := range c.Decimals {
		data[row*words], data[row*words+1] = v.Lo, uint64(v.Hi)
	}
	for row, v := range c.Bools {
		if v {
			data[row*words] = 1
		}
	}
	for row := setShortStrings(data, words, c.Strings, 0); row < len(c.Strings); row = setShortStrings(data, words, c.Strings, row+1) {
		s, key := c.Strings[row], data[row*words:]
		if len(s) > mostInline {
			key[0], key[1] = maphash.String(k.Seed.text, s), uint64(len(s))|longMark
			if !k.isLong[row] {
				k.long, k.isLong[row] = append(k.long, int32(row)), true
			}
			continue
		}
		var padded [16]byte
		padded[mostInline] = byte(copy(padded[:], s))
		key[0], key[1] = binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
	}
}

// setShortStrings sets strings from a row on, and returns the row of the first that it cannot set with one load.
func setShortStrings(data []uint64, words int, values []string, row int) int {
	for at := row * words; row < len(values); row, at = row+1, at+words {
		if s := values[row]; len(s) <= mostInline && short.CanLoad(s) {
			first, second := short.Load(s)
			data[at+1], data[at] = second|uint64(len(s))<<56, first
		} else if s != "" {
			break
		}
	}
	return row
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

func (k *Keys) hash() {
	const golden, hashBits = 0x9E3779B97F4A7C15, math.MaxUint64 &^ (1<<nullBits - 1)
	a, b := k.Seed.a, k.Seed.b
	switch data := k.data; k.words {
	case 2:
		for ; len(data) >= 2; data = data[2:] {
			data[0] |= mix(mix(data[1]^(data[0]+1)*a, golden)^b, golden) & hashBits
		}
	case 3:
		for ; len(data) >= 3; data = data[3:] {
			data[0] |= mix(mix(data[1]^(data[0]+1)*a, data[2]^b), golden) & hashBits
		}
	default:
		for ; len(data) > 0; data = data[k.words:] {
			h, rest := (data[0]+1)*a, data[1:k.words]
			for ; len(rest) >= 2; rest = rest[2:] {
				h = mix(rest[0]^h, rest[1]^b)
			}
			if len(rest) > 0 {
				h = mix(rest[0]^h, golden) ^ b
			}
			data[0] |= mix(h, golden) & hashBits
		}
	}
}

// Partitions returns dst with a byte of each key's hash, on which its place in a table does not depend.
func (k *Keys) Partitions(dst []uint8) []uint8 {
	dst = tuple.Resize(dst, k.count)
	for row := range dst {
		dst[row] = partitionOf(k.data[row*k.words])
	}
	return dst
}

func partitionOf(first uint64) uint8 { return uint8(first >> 56) }
func tagOf(first uint64) uint64      { return max(first>>48&0xFF, 1) }

// Strings returns how many of a key's values are strings.
func (l *Layout) Strings() int { return len(l.strings) }
