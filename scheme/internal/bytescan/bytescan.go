// Package bytescan finds bytes in text, 64 at a time. Each routine has a portable form and vector forms for amd64.
package bytescan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// Block is how many bytes one mask describes.
const Block = 64

// Masks reuses dst for a mask of each block of text, in which bit i is set if the block's byte i is b.
func Masks(dst []uint64, text string, b byte) []uint64 {
	whole := len(text) / Block
	dst = tuple.Resize(dst, (len(text)+Block-1)/Block)
	if whole > 0 {
		masks(dst[:whole], text, b)
	}
	if tail := text[whole*Block:]; tail != "" {
		var padded [Block]byte
		copy(padded[:], tail)
		masks(dst[whole:], tuple.View(padded[:]), b)
		dst[whole] &= 1<<len(tail) - 1
	}
	return dst
}

// Starts reuses dst for 0, and then the position after each bit that is set in masks.
// These are where the parts of a text start, if the bits mark what ends each part.
func Starts(dst []int32, masks []uint64) []int32 {
	count := 0
	if len(masks) > 0 {
		count = countBits(masks)
	}
	dst = tuple.Resize(dst, 1+count+Block) // The vector forms write past the last position.
	dst[0] = 0
	if count > 0 {
		starts(dst[1:], masks, min(Block, count*4/3/len(masks)+1))
	}
	return dst[:1+count]
}

// ValidUTF8 is utf8.ValidString, and as fast for any script as that is for ASCII.
func ValidUTF8(text string) bool {
	if len(text) < Block {
		return utf8.ValidString(text)
	}
	return validUTF8(text)
}

// Set is up to four bytes to look for.
type Set struct {
	// repeated has each byte four times, since a vector is filled faster from a word than from a byte.
	repeated [4]uint32
	has      [256]uint8
}

// NewSet takes one to four bytes.
func NewSet(members string) *Set {
	set := &Set{}
	for i := range set.repeated {
		member := members[i%len(members)]
		set.repeated[i], set.has[member] = 0x01010101*uint32(member), 1
	}
	return set
}

// In reports whether text has a member of the set.
func (s *Set) In(text string) bool {
	var found uint8
	for i := range len(text) {
		found |= s.has[text[i]]
	}
	return found != 0
}

// Append appends text and reports whether it has a member of the set. It may write over dst's spare capacity.
func (s *Set) Append(dst []byte, text string) (_ []byte, found bool) {
	return appendAndSearch(s, dst, text)
}

func masksPortable(dst []uint64, text string, b byte) {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	const gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	for i := range dst {
		block := tuple.ViewBytes(text[i*Block:])[:Block]
		var mask uint64
		for at := 0; at < Block; at += 8 {
			differs := binary.LittleEndian.Uint64(block[at:]) ^ ones*uint64(b)
			equal := ^(differs&lows + lows | differs | lows)
			mask = mask>>8 | equal*gather&(0xff<<56)
		}
		dst[i] = mask
	}
}

func startsPortable(dst []int32, masks []uint64) {
	n := 0
	for i, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			dst[n] = int32(i*Block + bits.TrailingZeros64(mask) + 1)
			n++
		}
	}
}

func countPortable(masks []uint64) int {
	count := 0
	for _, mask := range masks {
		count += bits.OnesCount64(mask)
	}
	return count
}
