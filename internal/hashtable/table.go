// Package hashtable maps keys to some words of state, a batch at a time. It assumes a little-endian processor.
//
// A lookup goes through the whole batch once for each step, and first prefetches what the step will read,
// so that the processor waits for many cache misses at once.
package hashtable

import (
	"math"
	"unsafe"

	"github.com/weir/weir/internal/memory"
)

// Absent is the position of a key that is not in the table.
const Absent = math.MaxUint32

// MostBytes is the largest size of a table.
const MostBytes = 16 << 30

// Table keeps its entries in order of insertion. An entry is a key, then where its long strings are in text if it
// has strings, then its state. Any number of goroutines may call Find at once.
type Table struct {
	layout  *Layout
	state   int // the position of the state in an entry
	stride  int
	words   []uint64
	text    []byte
	buckets []bucket
	// shards, in an assembled table, are by partition.
	shards *[256]shard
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

func (t *Table) bucketsFor(keys int) int { return max(len(t.buckets), bucketsFor(keys)) }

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
			place(t.buckets, home, t.words[at], uint32(at))
			at += t.stride
		}
	}
}

// findHomes sets the first bucket in which each of some keys may be, and prefetches it.
func (t *Table) findHomes(homes []uint32, keys []uint64, width int) {
	if shards := t.shards; shards != nil {
		for i := range homes {
			homes[i] = shards[partitionOf(keys[i*width])].home(keys[i*width])
		}
	} else {
		all := t.shardOf(0)
		for i := range homes {
			homes[i] = all.home(keys[i*width])
		}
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

// Retire moves the entries to a table that can only be read by position, and leaves t empty.
func (t *Table) Retire() *Table {
	retired := *t
	retired.buckets, t.words, t.text = nil, nil, nil
	t.Free()
	return &retired
}

// SizeOfKey returns the most bytes that a key adds to a table that was given room for all, without its long strings.
func (t *Table) SizeOfKey() int64 {
	return int64(8*t.stride + 2*int(unsafe.Sizeof(bucket{}))/keysPerBucket)
}
