package hashtable

import "math/bits"

const (
	slots = 6
	// keysPerBucket is the load at which the buckets double. Few overflow below it.
	keysPerBucket     = 4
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

// likeliest returns the first entry with a key's tag or, if there is none, some other.
func (b *bucket) likeliest(first uint64) uint32 {
	return b.at[bits.TrailingZeros64(b.matching(tagOf(first))|1<<(8*slots-1))>>3]
}

// lastTag is 0 unless the bucket is full.
func (b *bucket) lastTag() uint64 { return b.tags >> (8 * (slots - 1)) }

func bucketsFor(keys int) int { return 1 << bits.Len(uint(keys/keysPerBucket)) }

// place lists an entry in the first bucket from that one on that has room.
func place(buckets []bucket, from uint32, first uint64, at uint32) {
	for mask := uint32(len(buckets) - 1); ; from++ {
		b := &buckets[from&mask]
		if taken := (bits.Len64(b.tags) + 7) / 8; taken < slots {
			b.tags, b.at[taken] = b.tags|tagOf(first)<<(8*taken), at
			return
		}
	}
}
