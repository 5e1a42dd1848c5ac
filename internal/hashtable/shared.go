package hashtable

import (
	"sync"

	"github.com/weir/weir/internal/memory"
)

// shard is the buckets in which the keys of some partitions are.
type shard struct{ first, mask uint32 }

// Assembly makes one table, for Find alone, of tables that goroutines have filled side by side.
type Assembly struct {
	*Table
	mu sync.Mutex
}

// NewAssembly returns an empty table with room for that many keys and bytes of long strings, in that many parts.
// The room that is not used costs no memory.
func NewAssembly(layout *Layout, stateWords, keys, text, parts int) *Assembly {
	t := New(layout, stateWords)
	t.words, t.text, t.shards = memory.Make[uint64](keys * t.stride)[:0], memory.Make[byte](text)[:0], new([256]shard)
	// The first bucket stays empty, for the partitions that have no keys.
	t.buckets = memory.Make[bucket](1 + 2*(keys/keysPerBucket+parts))[:1]
	return &Assembly{Table: t}
}

// Add copies a table that has all keys of the partitions from lo up to hi, and no others.
func (a *Assembly) Add(part *Table, lo, hi int) {
	a.mu.Lock()
	firstWord, words := extend(&a.words, len(part.words))
	firstByte, text := extend(&a.text, len(part.text))
	firstBucket, buckets := extend(&a.buckets, bucketsFor(part.Len()))
	a.mu.Unlock()

	copy(words, part.words)
	copy(text, part.text)
	own := shard{mask: uint32(len(buckets) - 1)}
	for at := 0; at < len(words); at += a.stride {
		if len(text) > 0 {
			words[at+a.layout.words] += uint64(firstByte)
		}
		place(buckets, own.home(words[at]), words[at], uint32(firstWord+at))
	}
	own.first = uint32(firstBucket)
	for partition := lo; partition < hi; partition++ {
		a.shards[partition] = own
	}
}

func extend[T any](array *[]T, n int) (first int, added []T) {
	first = len(*array)
	*array = (*array)[:first+n]
	return first, (*array)[first:]
}

func (s shard) home(first uint64) uint32 { return s.first + uint32(first>>nullBits)&s.mask }

// after returns the bucket to which a full one overflows.
func (s shard) after(bucket uint32) uint32 { return s.first + (bucket-s.first+1)&s.mask }

func (t *Table) shardOf(first uint64) shard {
	if t.shards != nil {
		return t.shards[partitionOf(first)]
	}
	return shard{mask: uint32(len(t.buckets) - 1)}
}
