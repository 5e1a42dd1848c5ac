package parquet

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// maxShort is the length of the longest string that two words can stand for.
const maxShort = 16

// shortWords returns words that have every byte of a short string, some twice. With its length they identify it.
// The lengths from 4 up share one path, since a branch on the length is often mispredicted.
func shortWords(s string) (a, b uint64) {
	p, n := tuple.ViewBytes(s), len(s)
	if n >= 4 {
		step := n >> 3 << 2
		word := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(p[at:])) }
		return word(0)<<32 | word(step), word(n-4)<<32 | word(n-4-step)
	}
	if n > 0 {
		a = uint64(p[0])<<16 | uint64(p[n>>1])<<8 | uint64(p[n-1])
	}
	return a, 0
}

// validText is utf8.ValidString, but quicker for the short ASCII that most values are.
func validText(s string) bool {
	if len(s) <= maxShort {
		if a, b := shortWords(s); (a|b)&0x8080808080808080 == 0 {
			return true
		}
	}
	return utf8.ValidString(s)
}
