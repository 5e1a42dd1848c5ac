package sorter

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/tuple"
)

// entry stands for a row while it is sorted.
type entry struct {
	// prefix is eight bytes of the key, from the depth that the sort has reached.
	prefix uint64
	// row is where the row starts in the buffer's data.
	row     uint32
	keySize uint32
}

// buffer sorts rows, whose first value is their key, in memory.
type buffer struct {
	codec          *rows.Codec
	data           []byte
	entries, spare []entry
	fetched        []uint32
	// promised are rows that are yet to be copied to data, and promisedSize is their bytes.
	promised     [][]byte
	promisedSize int
}

// size counts the spare entries that sorting will need.
func (b *buffer) size() int { return len(b.data) + 2*len(b.entries)*int(unsafe.Sizeof(entry{})) }

func (b *buffer) reset() { b.data, b.entries = b.data[:0], b.entries[:0] }

func (b *buffer) free() {
	memory.Free(b.data)
	memory.Free(b.entries)
	memory.Free(b.spare)
	b.data, b.entries, b.spare = nil, nil, nil
}

func (b *buffer) row(e entry) []byte { return b.data[e.row:][:rows.Size(b.data[e.row:])] }

func (b *buffer) key(e entry) string {
	at := int(e.row) + b.codec.FirstStringAt(int(e.keySize))
	return tuple.View(b.data[at : at+int(e.keySize)])
}

// together is how many rows are prefetched at once.
const together = 512

// prefetch starts to fetch the rows of some entries, as far as the mean row reaches.
func (b *buffer) prefetch(entries []entry) {
	const mostBytes = 256
	b.fetched = tuple.Resize(b.fetched, len(entries))
	for i, e := range entries {
		b.fetched[i] = e.row
	}
	memory.Prefetch(b.data, b.fetched, min(len(b.data)/len(b.entries), mostBytes))
}

// list adds an entry for the row that starts there.
func (b *buffer) list(start int, key string) {
	if len(b.entries) == cap(b.entries) {
		b.entries = memory.Grow(b.entries, len(b.entries)+1)
	}
	b.entries = append(b.entries, entry{prefix: prefixOf(key), row: uint32(start), keySize: uint32(len(key))})
}

// add copies some rows: at once, or in listAll if they will last until then.
func (b *buffer) add(data []byte, lasts bool) {
	if lasts {
		b.promised, b.promisedSize = append(b.promised, data), b.promisedSize+len(data)
	} else {
		b.data = append(memory.Grow(b.data, len(b.data)+len(data)), data...)
	}
}

func (b *buffer) added() int { return len(b.data) + b.promisedSize }

// listAll makes the entries of all rows that have been added.
func (b *buffer) listAll() {
	for _, data := range b.promised {
		b.add(data, false)
	}
	b.promised, b.promisedSize = b.promised[:0], 0
	for at := 0; at < len(b.data); at += rows.Size(b.data[at:]) {
		b.list(at, b.codec.FirstString(b.data[at:]))
	}
}

func prefixOf(key string) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(tuple.ViewBytes(key))
	}
	var prefix uint64
	for i := range len(key) {
		prefix |= uint64(key[i]) << (56 - 8*i)
	}
	return prefix
}

func (b *buffer) sort() {
	b.spare = memory.Grow(b.spare[:0], len(b.entries))
	b.sortFrom(b.entries, 0)
}

// fewEntries is the most for which insertion is faster than another pass.
const fewEntries = 20

// sortFrom sorts entries whose keys agree up to depth. Each pass divides them by the highest eight bits in which their
// prefixes differ, so bytes that all keys share cost next to nothing.
func (b *buffer) sortFrom(entries []entry, depth int) {
	for len(entries) > 1 {
		var differing uint64
		for _, e := range entries {
			differing |= e.prefix ^ entries[0].prefix
		}
		switch {
		case differing != 0 && len(entries) > fewEntries:
			b.divide(entries, depth, uint(max(bits.Len64(differing)-8, 0)))
			return
		case differing != 0:
			b.sortFew(entries, depth)
			return
		}
		// No key is a prefix of another, so if one ends here, all do.
		if depth += 8; int(entries[0].keySize) <= depth {
			return
		}
		for some := range slices.Chunk(entries, together) {
			if len(entries) > together {
				b.prefetch(some)
			}
			for i, e := range some {
				some[i].prefix = prefixOf(b.key(e)[depth:])
			}
		}
	}
}

func (b *buffer) divide(entries []entry, depth int, shift uint) {
	var ends [256]uint32
	shift &= 63
	for _, e := range entries {
		ends[uint8(e.prefix>>shift)]++
	}
	var total uint32
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	spare := b.spare[:len(entries)]
	copy(spare, entries)
	for _, e := range spare {
		end := &ends[uint8(e.prefix>>shift)]
		entries[*end] = e
		*end++
	}
	var start, fetched uint32
	for _, end := range &ends {
		// Once the parts are small, their ties will soon need their rows.
		if len(entries) > together && end-start <= together && end > fetched {
			fetched = min(start+together, total)
			b.prefetch(entries[start:fetched])
		}
		if end-start > 1 {
			b.sortFrom(entries[start:end], depth)
		}
		start = end
	}
}

func (b *buffer) sortFew(entries []entry, depth int) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].prefix > e.prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
	for start, end := 0, 1; end <= len(entries); end++ {
		if end == len(entries) || entries[end].prefix != entries[start].prefix {
			if end-start > 1 {
				b.sortFrom(entries[start:end], depth)
			}
			start = end
		}
	}
}
