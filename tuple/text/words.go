package text

import (
	"encoding/binary"

	"github.com/weir/weir/tuple"
)

// A word is eight bytes of text handled at once, with the first in its lowest byte.
const (
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
	zeroChars = '0' * eachByte
)

func load8(s string) uint64 { return binary.LittleEndian.Uint64(tuple.ViewBytes(s)) }
func load4(s string) uint64 { return uint64(binary.LittleEndian.Uint32(tuple.ViewBytes(s))) }

// loadDigits returns s, of 1 to 8 bytes, as a word of digit values with zeros in front.
func loadDigits(s string) uint64 {
	n := uint(len(s))
	if n >= 4 {
		return (load4(s)^zeroChars>>32)<<((64-8*n)&63) | (load4(s[n-4:])^zeroChars>>32)<<32
	}
	return uint64(s[0]^'0')<<((64-8*n)&63) | uint64(s[n/2]^'0')<<((64-8*(n-n/2))&63) | uint64(s[n-1]^'0')<<56
}

// nonDigits is zero if every byte of w is 0 to 9. Otherwise its lowest set bit is in the first that is not.
func nonDigits(w uint64) uint64 { return (w + 0x76*eachByte | w) & highBits }

// pairs puts in each byte the number that its digit and the next one spell.
func pairs(w uint64) uint64 { return w*10 + w>>8 }

// valueOf returns the number that a word of digit values spells.
func valueOf(w uint64) uint64 {
	w = pairs(w) & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// digitsOf is the inverse of valueOf, for v below 1e8. It halves the digits three times, dividing by multiplying.
func digitsOf(v uint64) uint64 {
	v = v<<32 - v*109951163>>40*(10000<<32-1)
	v = v<<16 - v*10486>>20&0x0000007f0000007f*(100<<16-1)
	return v<<8 - v*103>>10&0x000f000f000f000f*(10<<8-1)
}

// digitPairs has the two characters of each number below 100.
var digitPairs = func() (table [128]uint16) {
	for v := range uint16(100) {
		table[v] = '0' + v/10 | ('0'+v%10)<<8
	}
	return table
}()

// threePairs writes three numbers below 100 with a separator between them.
func threePairs(a, b, c uint32, separator uint64) uint64 {
	return uint64(digitPairs[a%128]) | uint64(digitPairs[b%128])<<24 | uint64(digitPairs[c%128])<<48 | separator*(1<<16|1<<40)
}

// appendWord appends the first n bytes of w. It may write over dst's spare capacity.
func appendWord(dst []byte, w uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, w)[:len(dst)+n]
}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}
