package jsonscan

import (
	"encoding/binary"

	"github.com/weir/weir/tuple"
)

// findPortable is the twin of findAVX2. The bits past the block's end mean nothing.
func (m *marks) findPortable(block string) {
	const ones, lows, highs = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F, 0x8080808080808080
	// below has a bit for each byte of a word that is less than a limit.
	below := func(word, limit uint64) uint64 {
		return (^(word&lows + (0x80-limit)*ones | word) & highs >> 7) * 0x0102040810204080 >> 56
	}
	*m = marks{}
	for at := 0; at < len(block); at += 8 {
		var word uint64
		if rest := tuple.ViewBytes(block[at:]); len(rest) >= 8 {
			word = binary.LittleEndian.Uint64(rest)
		} else {
			var padded [8]byte
			copy(padded[:], rest)
			word = binary.LittleEndian.Uint64(padded[:])
		}
		m.quotes |= below(word^'"'*ones, 1) << at
		m.commas |= below(word^','*ones, 1) << at
		m.opens |= below((word|0x20*ones)^'{'*ones, 1) << at
		m.closes |= below((word|0x20*ones)^'}'*ones, 1) << at
		m.backslashes |= below(word^'\\'*ones, 1) << at
		m.blanks |= below(word, ' '+1) << at
	}
}
