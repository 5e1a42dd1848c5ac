package ring

import (
	"encoding/binary"
	"math/bits"
)

// murmur3 is the first half of MurmurHash3's 128 bits, as Cassandra computes it. No library's will do:
// Cassandra takes the bytes of the last, short block as signed.
func murmur3(key []byte) uint64 {
	const c1, c2 = 0x87c37b91114253d5, 0x4cf5ad432745937f
	scrambleLow := func(k uint64) uint64 { return bits.RotateLeft64(k*c1, 31) * c2 }
	scrambleHigh := func(k uint64) uint64 { return bits.RotateLeft64(k*c2, 33) * c1 }
	var low, high uint64
	length := uint64(len(key))
	for ; len(key) >= 16; key = key[16:] {
		low = (bits.RotateLeft64(low^scrambleLow(binary.LittleEndian.Uint64(key)), 27)+high)*5 + 0x52dce729
		high = (bits.RotateLeft64(high^scrambleHigh(binary.LittleEndian.Uint64(key[8:])), 31)+low)*5 + 0x38495ab5
	}
	var tail [2]uint64
	for i, b := range key {
		tail[i/8] ^= uint64(int8(b)) << (i % 8 * 8)
	}
	low ^= scrambleLow(tail[0]) ^ length
	high ^= scrambleHigh(tail[1]) ^ length
	low += high
	return avalanche(low) + avalanche(high+low)
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}
