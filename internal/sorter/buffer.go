package sorter

import (
	"encoding/binary"
	"math/bits"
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
	codec           *rows.Codec
	data            []byte
	entries, spare  []entry
	fetched, counts []uint32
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

const (
	// fewEntries is the most for which insertion is faster than another pass.
	fewEntries = 20
	// mostDigitBits keeps the places that a pass writes to in the cache.
	mostDigitBits = 10
)

// sortFrom sorts entries whose keys agree up to depth. Each pass divides them by the highest bits in which their
// prefixes differ, so bytes that all keys share cost next to nothing.
func (b *buffer) sortFrom(entries []entry, depth int) {
	var differing uint64
	for _, e := range entries {
		differing |= e.prefix ^ entries[0].prefix
	}
	if differing == 0 {
		b.sortTies(entries, depth)
	} else {
		b.sortDiffering(entries, depth, differing)
	}
}

// sortTies sorts entries that have the same prefix.
func (b *buffer) sortTies(entries []entry, depth int) {
	// No key is a prefix of another, so if one ends, all do.
	for depth += 8; len(entries) > 1 && int(entries[0].keySize) > depth; depth += 8 {
		var differing uint64
		first := b.prefixAt(entries[0], depth)
		for lo := 0; lo < len(entries); lo += together {
			some := entries[lo:min(lo+together, len(entries))]
			if len(entries) > fewEntries {
				b.prefetch(some)
			}
			for i, e := range some {
				some[i].prefix = b.prefixAt(e, depth)
				differing |= some[i].prefix ^ first
			}
		}
		if differing != 0 {
			b.sortDiffering(entries, depth, differing)
			return
		}
	}
}

// prefixAt takes a key's last eight bytes where fewer are left, and shifts out those before the depth, which is 8 or more.
func (b *buffer) prefixAt(e entry, depth int) uint64 {
	from := min(depth, int(e.keySize)-8)
	at := int(e.row) + b.codec.FirstStringAt(int(e.keySize)) + from
	return binary.BigEndian.Uint64(b.data[at:at+8]) << (8 * uint(depth-from) % 64)
}

func (b *buffer) sortDiffering(entries []entry, depth int, differing uint64) {
	if len(entries) <= fewEntries {
		b.sortFew(entries, depth)
		return
	}
	width := min(bits.Len(uint(len(entries))), mostDigitBits, bits.Len64(differing))
	b.divide(entries, depth, uint(bits.Len64(differing)-width), 1<<width)
}

func (b *buffer) divide(entries []entry, depth int, shift uint, digits int) {
	// The counts of the passes under way are a stack. One that it outgrows stays valid where it was.
	base := len(b.counts)
	b.counts = tuple.Resize(b.counts, base+digits)
	ends := b.counts[base:]
	clear(ends)
	distribute(entries, b.spare, ends, shift)
	// Small parts that lie side by side are sorted together, as insertion moves nothing from one to another.
	var small, start uint32
	for _, end := range ends {
		if end-start > fewEntries {
			b.sortFew(entries[small:start], depth)
			b.sortFrom(entries[start:end], depth)
			small = end
		}
		start = end
	}
	b.sortFew(entries[small:], depth)
	b.counts = b.counts[:base]
}

// distribute orders entries by one digit of their prefixes, and sets where those with each digit end.
func distribute(entries, spare []entry, ends []uint32, shift uint) {
	mask := uint64(len(ends) - 1)
	shift &= 63
	_ = ends[mask]
	spare = spare[:len(entries)]
	for i, e := range entries {
		spare[i] = e
		ends[e.prefix>>shift&mask]++
	}
	var total uint32
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, e := range spare {
		end := &ends[e.prefix>>shift&mask]
		entries[*end] = e
		*end++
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
				b.sortTies(entries[start:end], depth)
			}
			start = end
		}
	}
}
