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

const (
	leastSlots = 256
	// lookups is how many values are looked up together.
	lookups = 256
	// slotsPerEntry keeps the table sparse, since each collision is a mispredicted branch.
	slotsPerEntry = 4
)

// The seeds keep any input from being slow on purpose. They do not change what is written.
var (
	longSeed     = maphash.MakeSeed()
	seedA, seedB = rand.Uint64(), rand.Uint64() | 1<<63
)

// key is a number or short string itself, and of a long string its hash.
type key struct {
	a, b   uint64
	length uint64
}

func (k key) hash() uint64 {
	hi, lo := bits.Mul64(k.a^seedA, k.b^seedB^k.length)
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

func (k *key) equals(other key) bool { return (k.a^other.a)|(k.b^other.b)|(k.length^other.length) == 0 }

// dictionary numbers the distinct values of a column chunk.
type dictionary struct {
	physical format.Type
	// plain is the entries in the plain encoding. Entry i runs from starts[i] up to starts[i+1].
	plain  []byte
	starts []uint32
	// slots is an open-addressed table of positions in keys. Entry i has keys[i+1], and keys[0] equals no other.
	slots []int32
	keys  []key
	// freshRows are the rows that the latest appendIndices added.
	freshRows []int32
}

func (d *dictionary) reset() {
	d.plain, d.starts, d.keys = d.plain[:0], append(d.starts[:0], 0), append(d.keys[:0], key{length: math.MaxUint64})
	d.resize(leastSlots)
}

func (d *dictionary) len() int { return len(d.starts) - 1 }

func (d *dictionary) entry(index int32) []byte { return d.plain[d.starts[index]:d.starts[index+1]] }

func (d *dictionary) isFull() bool {
	return len(d.plain) >= maxDictionaryBytes || d.len() >= maxDictionaryEntries
}

func (d *dictionary) held() int {
	return len(d.plain) + 4*(len(d.starts)+len(d.slots)) + len(d.keys)*int(unsafe.Sizeof(key{}))
}

// appendIndices looks up a column that has no nulls, and adds the values that are new.
func (d *dictionary) appendIndices(dst []int32, c *tuple.Column) []int32 {
	dst, d.freshRows = tuple.Resize(dst, len(dst)+c.Len()), d.freshRows[:0]
	out := dst[len(dst)-c.Len():]
	var keys [lookups]key
	for first := 0; first < len(out); first += lookups {
		n := min(lookups, len(out)-first)
		setKeys(keys[:n], c, first)
		d.lookUp(out[first:][:n], keys[:n], c, first)
	}
	return dst
}

// setKeys makes the keys of the rows from first on.
func setKeys(keys []key, c *tuple.Column, first int) {
	switch c.Type.Storage() {
	case tuple.InInts:
		for i, v := range c.Ints[first:][:len(keys)] {
			keys[i] = key{a: uint64(v)}
		}
	case tuple.InFloats:
		for i, v := range c.Floats[first:][:len(keys)] {
			keys[i] = key{a: math.Float64bits(v)}
		}
	case tuple.InDecimals:
		for i, v := range c.Decimals[first:][:len(keys)] {
			keys[i] = key{a: v.Lo, b: uint64(v.Hi)}
		}
	default:
		for i, v := range c.Strings[first:][:len(keys)] {
			k := key{length: uint64(len(v))}
			switch {
			case isShort(v):
				k.a, k.b = shortWords(v)
			case len(v) > maxShort:
				k.a = maphash.String(longSeed, v)
			case len(v) > 0:
				k.a = uint64(v[0])<<16 | uint64(v[len(v)/2])<<8 | uint64(v[len(v)-1])
			}
			keys[i] = k
		}
	}
}

// lookUp first tries each key's own slot. Each step is a short loop with no branch on what it loads,
// so that the cache misses of many keys overlap.
func (d *dictionary) lookUp(out []int32, keys []key, c *tuple.Column, first int) {
	slots, known, mask := d.slots, d.keys, uint64(len(d.slots)-1)
	for i, k := range keys {
		out[i] = int32(k.hash() & mask)
	}
	for i, slot := range out {
		out[i] = slots[slot] - 1
	}
	var lengths [lookups]uint64
	for i, index := range out {
		lengths[i] = known[index+1].length
	}
	for i, k := range keys {
		if lengths[i] > maxShort || !known[out[i]+1].equals(k) {
			out[i] = d.index(k, c, first+i)
		}
	}
}

func (d *dictionary) index(k key, c *tuple.Column, row int) int32 {
	for slot, mask := k.hash(), uint64(len(d.slots)-1); ; slot++ {
		at := d.slots[slot&mask]
		if at == 0 {
			d.slots[slot&mask] = int32(len(d.keys))
			return d.add(k, c, row)
		}
		if d.keys[at].equals(k) && (k.length <= maxShort || string(d.entry(at - 1)[4:]) == c.Strings[row]) {
			return at - 1
		}
	}
}

func (d *dictionary) add(k key, c *tuple.Column, row int) int32 {
	d.plain = appendPlain(d.plain, d.physical, c, row, row+1)
	d.starts, d.keys, d.freshRows = append(d.starts, uint32(len(d.plain))), append(d.keys, k), append(d.freshRows, int32(row))
	if slotsPerEntry*d.len() > len(d.slots) {
		d.resize(4 * len(d.slots))
	}
	return int32(d.len() - 1)
}

func (d *dictionary) resize(slots int) {
	d.slots = tuple.Resize(d.slots, slots)
	clear(d.slots)
	mask := uint64(slots - 1)
	for i, k := range d.keys[1:] {
		slot := k.hash()
		for d.slots[slot&mask] != 0 {
			slot++
		}
		d.slots[slot&mask] = int32(i + 1)
	}
}
