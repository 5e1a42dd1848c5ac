// Package hashtable maps keys to some words of state, a batch at a time. It assumes a little-endian processor.
//
// A lookup goes through the whole batch once for each step, and first prefetches what the step will read,
// so that the processor waits for many cache misses at once.
package hashtable

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/tuple"
)

// Absent is the position of a key that is not in the table.
const Absent = math.MaxUint32

// MostBytes is the largest size of a table.
const MostBytes = 16 << 30

const (
	slots = 6
	// keysPerBucket is the load at which the buckets double. Few overflow below it.
	keysPerBucket = 4
	// mostPrefetched is the most words of each of a batch's entries that the cache can be trusted to keep.
	mostPrefetched    = 32
	eachSlot, slotTop = 0x010101010101, 0x808080808080
)

// bucket fills half a cache line. Its tags are a byte of each key's hash, or 0 for a free slot.
type bucket struct {
	tags uint64
	at   [slots]uint32
}

// matching returns the top bit of each slot that has a tag. Those after the first may be wrong.
func (b *bucket) matching(tag uint64) uint64 {
	differing := b.tags ^ tag*eachSlot
	return (differing - eachSlot) &^ differing & slotTop
}

// Table keeps its entries in order of insertion. An entry is a key, then where its long strings are in text if it
// has strings, then its state. Any number of goroutines may call Find at once.
type Table struct {
	layout  *Layout
	state   int // the position of the state in an entry
	stride  int
	words   []uint64
	text    []byte
	buckets []bucket
}

// New returns an empty table.
func New(layout *Layout, stateWords int) *Table {
	state := layout.words + min(len(layout.strings), 1)
	return &Table{layout: layout, state: state, stride: state + stateWords}
}

// Len returns the number of keys.
func (t *Table) Len() int { return len(t.words) / t.stride }

// States returns words in which an entry's state is at the entry's position. They last until the next Insert.
func (t *Table) States() []uint64 { return t.words[min(t.state, len(t.words)):] }

// TextSize returns the bytes of the long strings.
func (t *Table) TextSize() int64 { return int64(len(t.text)) }

// Size returns the bytes that the table would hold with room for that many more keys, without its long strings.
func (t *Table) Size(more int) int64 {
	return int64(8*memory.Grown(cap(t.words), len(t.words)+more*t.stride) + int(unsafe.Sizeof(bucket{}))*t.bucketsFor(t.Len()+more))
}

func (t *Table) bucketsFor(keys int) int {
	return max(len(t.buckets), 1<<bits.Len(uint(keys/keysPerBucket)))
}

// Reserve makes room for that many more keys.
func (t *Table) Reserve(more int) {
	t.words = memory.Grow(t.words, len(t.words)+more*t.stride)
	count := t.bucketsFor(t.Len() + more)
	if count == len(t.buckets) {
		return
	}
	memory.Free(t.buckets)
	t.buckets = memory.Make[bucket](count)
	var homes [256]uint32
	for at := 0; at < len(t.words); {
		some := homes[:min(len(homes), (len(t.words)-at)/t.stride)]
		t.findHomes(some, t.words[at:], t.stride)
		for _, home := range some {
			t.place(home, t.words[at], uint32(at))
			at += t.stride
		}
	}
}

// findHomes sets the first bucket in which each of some keys may be, and prefetches it.
func (t *Table) findHomes(homes []uint32, keys []uint64, width int) {
	mask := uint32(len(t.buckets) - 1)
	for i := range homes {
		homes[i] = uint32(keys[i*width]>>nullBits) & mask
	}
	memory.Prefetch(t.buckets, homes, 1)
}

// Clear empties the table, and keeps its memory.
func (t *Table) Clear() {
	clear(t.words)
	clear(t.buckets)
	t.words, t.text = t.words[:0], t.text[:0]
}

// Free empties the table, and frees its memory.
func (t *Table) Free() {
	memory.Free(t.words)
	memory.Free(t.text)
	memory.Free(t.buckets)
	t.words, t.text, t.buckets = nil, nil, nil
}

// Insert returns dst with the position of each key's entry. A new one's state is zeros.
func (t *Table) Insert(k *Keys, dst []uint32) []uint32 {
	t.Reserve(k.count)
	dst = t.guess(k, dst)
	for _, row := range k.misses {
		at, last := t.search(k, int(row))
		if at == Absent {
			at = t.add(k, int(row), last)
		}
		dst[row] = at
	}
	return dst
}

// Find returns dst with the position of each key's entry, or Absent.
func (t *Table) Find(k *Keys, dst []uint32) []uint32 {
	dst = t.guess(k, dst)
	for _, row := range k.misses {
		dst[row], _ = t.search(k, int(row))
	}
	return dst
}

// guess tries the first entry with each key's tag, and lists in k.misses the keys for which that was wrong.
func (t *Table) guess(k *Keys, at []uint32) []uint32 {
	at, k.misses = tuple.Resize(at, k.count), tuple.Resize(k.misses, k.count)
	if len(t.words) == 0 {
		for row := range k.misses {
			k.misses[row] = int32(row)
		}
		return at
	}
	buckets, keys, width := t.buckets, k.data, k.words
	t.findHomes(at, keys, width)
	for row, home := range at {
		b := &buckets[home]
		// With no match this takes the last slot, which at worst leads to the first entry.
		at[row] = b.at[bits.TrailingZeros64(b.matching(tagOf(keys[row*width]))|1<<(8*slots-1))>>3]
	}
	memory.Prefetch(t.words, at, min(t.stride, mostPrefetched))
	missed := listDiffering(k.misses, t.words, at, keys, width)
	if len(k.long) > 0 {
		missed = t.addWrongText(k, at, missed)
	}
	k.misses = k.misses[:missed]
	return at
}

func listDiffering(rows []int32, words []uint64, at []uint32, keys []uint64, width int) (count int) {
	switch width {
	case 2:
		for row, position := range at {
			entry, key := (*[2]uint64)(words[position:]), (*[2]uint64)(keys[2*row:])
			rows[count] = int32(row)
			count += nonZero((entry[0] ^ key[0]) | (entry[1] ^ key[1]))
		}
	case 3:
		for row, position := range at {
			entry, key := (*[3]uint64)(words[position:]), (*[3]uint64)(keys[3*row:])
			rows[count] = int32(row)
			count += nonZero((entry[0] ^ key[0]) | (entry[1] ^ key[1]) | (entry[2] ^ key[2]))
		}
	default:
		for row, position := range at {
			rows[count] = int32(row)
			count += nonZero(difference(words[position:], keys[row*width:][:width]))
		}
	}
	return count
}

func nonZero(v uint64) int { return int((v | -v) >> 63) }

func difference(entry, key []uint64) (differing uint64) {
	entry = entry[:len(key)]
	for i, word := range key {
		differing |= entry[i] ^ word
	}
	return differing
}

// addWrongText adds to the first count of k.misses the keys whose words match but whose long strings do not.
func (t *Table) addWrongText(k *Keys, at []uint32, count int) int {
	k.unsure, k.texts = k.unsure[:0], k.texts[:0]
	for _, row := range k.long {
		if entry := t.words[at[row]:]; difference(entry, k.data[int(row)*k.words:][:k.words]) == 0 {
			k.unsure, k.texts = append(k.unsure, row), append(k.texts, int(entry[k.words]))
		}
	}
	memory.Prefetch(t.text, k.texts, 2*mostInline)
	for _, row := range k.unsure {
		if !t.hasText(k, int(row), at[row]) {
			k.misses[count] = row
			count++
		}
	}
	return count
}

func (t *Table) hasText(k *Keys, row int, at uint32) bool {
	text := tuple.View(t.text)[t.words[int(at)+k.words]:]
	for _, i := range k.strings {
		if s := k.values[i].Strings[row]; len(s) > mostInline && !k.values[i].IsNull(row) {
			if text[:len(s)] != s {
				return false
			}
			text = text[len(s):]
		}
	}
	return true
}

// search returns the position of a key's entry, or Absent, and the last bucket that it looked in.
func (t *Table) search(k *Keys, row int) (at, last uint32) {
	if len(t.buckets) == 0 {
		return Absent, 0
	}
	key, mask := k.data[row*k.words:][:k.words], uint32(len(t.buckets)-1)
	for i := uint32(key[0]>>nullBits) & mask; ; i = (i + 1) & mask {
		b := &t.buckets[i]
		for matches := b.matching(tagOf(key[0])); matches != 0; matches &= matches - 1 {
			at := b.at[bits.TrailingZeros64(matches)>>3]
			if difference(t.words[at:], key) == 0 && (len(k.long) == 0 || t.hasText(k, row, at)) {
				return at, i
			}
		}
		if b.tags>>(8*(slots-1)) == 0 {
			return Absent, i
		}
	}
}

func (t *Table) add(k *Keys, row int, bucket uint32) uint32 {
	at := len(t.words)
	t.words = t.words[:at+t.stride]
	entry := t.words[at:]
	for i, word := range k.data[row*k.words:][:k.words] {
		entry[i] = word
	}
	if len(k.long) > 0 {
		entry[k.words] = uint64(len(t.text))
		for _, i := range k.strings {
			if s := k.values[i].Strings[row]; len(s) > mostInline && !k.values[i].IsNull(row) {
				t.text = append(memory.Grow(t.text, len(t.text)+len(s)), s...)
			}
		}
	}
	t.place(bucket, entry[0], uint32(at))
	return uint32(at)
}

// place lists an entry in the first bucket from that one on that has room.
func (t *Table) place(bucket uint32, first uint64, at uint32) {
	for mask := uint32(len(t.buckets) - 1); ; bucket++ {
		b := &t.buckets[bucket&mask]
		if taken := (bits.Len64(b.tags) + 7) / 8; taken < slots {
			b.tags, b.at[taken] = b.tags|tagOf(first)<<(8*taken), at
			return
		}
	}
}

// SizeOfKey returns the most bytes that a key adds to a table that was given room for all, without its long strings.
func (t *Table) SizeOfKey() int64 {
	return int64(8*t.stride + 2*int(unsafe.Sizeof(bucket{}))/keysPerBucket)
}
