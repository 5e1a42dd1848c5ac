package regex

import (
	"math"
	"math/bits"
	"unicode/utf8"
)

// byteSet is a set of bytes that has either all or none of those beyond ASCII. It may hold the end of the text too.
type byteSet struct {
	ascii     [2]uint64
	high, end bool
}

var everything = byteSet{ascii: [2]uint64{math.MaxUint64, math.MaxUint64}, high: true, end: true}

func (a *byteSet) add(c byte) {
	if c >= utf8.RuneSelf {
		a.high = true
	} else {
		a.ascii[c/64] |= 1 << (c % 64)
	}
}

func (a byteSet) not() byteSet {
	return byteSet{ascii: [2]uint64{^a.ascii[0], ^a.ascii[1]}, high: !a.high, end: !a.end}
}

func (a byteSet) and(b byteSet) byteSet {
	return byteSet{ascii: [2]uint64{a.ascii[0] & b.ascii[0], a.ascii[1] & b.ascii[1]}, high: a.high && b.high, end: a.end && b.end}
}

func (a byteSet) or(b byteSet) byteSet { return a.not().and(b.not()).not() }

// scanner is a byteSet laid out for searching text.
type scanner struct {
	// For vector code: bit h of rows[l] is set if the ASCII byte 16h+l differs in membership from the high bytes.
	rows [16]byte
	flip uint64 // all ones if the high bytes are members
	has  [256]bool
	end  bool
}

func newScanner(set byteSet) *scanner {
	sc := &scanner{end: set.end}
	if set.high {
		sc.flip = math.MaxUint64
	}
	for c := range sc.has {
		sc.has[c] = set.high
		if c < utf8.RuneSelf && (set.ascii[c/64]>>(c%64)&1 == 1) != set.high {
			sc.has[c] = !set.high
			sc.rows[c%16] |= 1 << (c / 16)
		}
	}
	return sc
}

// admits reports whether what is at a position, a byte or the end, is a member.
func (sc *scanner) admits(s string, at int) bool {
	if uint(at) < uint(len(s)) {
		return sc.has[s[at]]
	}
	return sc.end
}

// last returns the last position from lo up to hi at which a character starts with a member and the text is, or -1.
func (sc *scanner) last(s string, lo, hi int, text *literal) int {
	if sc.has[utf8.RuneSelf] {
		for hi > lo {
			_, width := utf8.DecodeLastRuneInString(s[:hi])
			if hi -= width; hi >= lo && sc.has[s[hi]] && text.isAt(s, hi) {
				return hi
			}
		}
		return -1
	}
	for ; hi > lo; hi -= maskBytes {
		from := max(lo, hi-maskBytes)
		for members, _ := masks(sc, s[from:hi]); members != 0; {
			i := bits.Len64(members) - 1
			if text.isAt(s, from+i) {
				return from + i
			}
			members &^= 1 << (i & 63)
		}
	}
	return -1
}

// maskBytes is the most bytes that masks takes.
const maskBytes = 64

// portableSpan returns how many members s starts with.
func portableSpan(sc *scanner, s string) int {
	for i := range len(s) {
		if !sc.has[s[i]] {
			return i
		}
	}
	return len(s)
}

// portableMasks returns a bit for each byte of s that is a member, and for each that is beyond ASCII.
func portableMasks(sc *scanner, s string) (members, high uint64) {
	for i := len(s) - 1; i >= 0; i-- {
		var member uint64
		if sc.has[s[i]] {
			member = 1
		}
		members, high = members<<1|member, high<<1|uint64(s[i]>>7)
	}
	return members, high
}
