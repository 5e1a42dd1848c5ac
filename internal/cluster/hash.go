package cluster

import (
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// hasher hashes keys alike in every process that has the seed. Keys that are equal as keys hash alike.
type hasher struct {
	seed           uint64
	keys           []int
	hashes, values []uint64
}

const (
	golden   = 0x9E3779B97F4A7C15
	nullWord = 0xD6E8FEB86659FD93
)

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// hash returns a hash for each record. They last until the next call.
func (h *hasher) hash(b *tuple.Batch) []uint64 {
	h.hashes, h.values = tuple.Resize(h.hashes, b.Len), tuple.Resize(h.values, b.Len)
	hashes := h.hashes
	for row := range hashes {
		hashes[row] = h.seed
	}
	for _, key := range h.keys {
		for row, value := range wordsOf(h.values, b.Columns[key]) {
			hashes[row] = mix(mix(hashes[row]^value, golden)+h.seed, nullWord)
		}
	}
	return hashes
}

// wordsOf fills words with one that stands for each value.
func wordsOf(words []uint64, c *tuple.Column) []uint64 {
	for row, v := range c.Ints {
		words[row] = uint64(v)
	}
	for row, v := range c.Floats {
		words[row] = math.Float64bits(sortkey.Canonical(v))
	}
	for row, v := range c.Decimals {
		words[row] = v.Lo ^ uint64(v.Hi)*golden
	}
	for row, v := range c.Bools {
		if words[row] = 0; v {
			words[row] = 1
		}
	}
	for row, v := range c.Strings {
		words[row] = xxhash.Sum64String(v)
	}
	for row, null := range c.Nulls {
		if null {
			words[row] = nullWord
		}
	}
	return words
}

// route sends equal keys to the same one of so many partitions.
func (h *hasher) route(partitions int) router {
	return func(b *tuple.Batch, to []int32) {
		for row, hash := range h.hash(b) {
			partition, _ := bits.Mul64(hash, uint64(partitions))
			to[row] = int32(partition)
		}
	}
}
