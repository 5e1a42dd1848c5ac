package expr

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/weir/weir/internal/short"
	"github.com/weir/weir/tuple"
)

// caseMap puts strings in lower or upper case, one character at a time.
type caseMap struct {
	convert func(rune) rune
	// changed has, for each character below U+10000, what it becomes, or 0 if that is itself.
	changed func() *[1 << 16]uint16
	// first and last are the ASCII letters that it changes.
	first, last byte
}

func newCaseMap(convert func(rune) rune, first, last byte) caseMap {
	return caseMap{convert: convert, first: first, last: last, changed: sync.OnceValue(func() *[1 << 16]uint16 {
		table := new([1 << 16]uint16)
		for _, cased := range unicode.CaseRanges {
			for r := rune(cased.Lo); r <= rune(min(cased.Hi, math.MaxUint16)); r++ {
				if to := convert(r); to != r {
					table[r] = uint16(to)
				}
			}
		}
		return table
	})}
}

func (m caseMap) bind(args []*node) (*node, error) {
	n := strict(tuple.String, m.kernel, args...)
	n.costly = true
	return n, nil
}

const topBits = 0x80 * eachByte

// bounds returns what to add to a word of ASCII to set the top bits of its bytes from first on, and of those past last.
func (m caseMap) bounds() (fromFirst, pastLast uint64) {
	return uint64(0x80-m.first) * eachByte, uint64(0x7f-m.last) * eachByte
}

// appendASCII converts eight bytes at a time until some are not ASCII, and returns how many it took.
func (m caseMap) appendASCII(dst []byte, s string) ([]byte, int) {
	fromFirst, pastLast := m.bounds()
	from, to, done := tuple.ViewBytes(s), slices.Grow(dst, len(s))[:len(dst)+len(s)], 0
	for room := to[len(dst):]; done < len(s) && len(s) >= 8; {
		at := min(done, len(s)-8)
		word := binary.LittleEndian.Uint64(from[at : at+8])
		if word&topBits != 0 {
			break
		}
		binary.LittleEndian.PutUint64(room[at:at+8], word^(word+fromFirst)&^(word+pastLast)&topBits>>2)
		done = at + 8
	}
	return to[:len(dst)+done], done
}

// kernel passes on, uncopied, the strings that are in the right case already.
func (m caseMap) kernel(f *frame) {
	addNulls(f.out, f.unneeded)
	out := f.out.Strings
	fromFirst, pastLast := m.bounds()
	// suspects sets the top bit of each of a word's bytes that is a letter to change, or is not ASCII.
	suspects := func(word uint64) uint64 { return word | (word+fromFirst)&^(word+pastLast) }
	for row, s := range f.args[0].Strings[:len(out)] {
		var found uint64
		switch {
		case short.CanLoad(s):
			first, second := short.Load(s)
			found = suspects(first) | suspects(second)
		case len(s) < 8:
			for i := range len(s) {
				found |= suspects(uint64(s[i]))
			}
		default:
			for at := 0; at < len(s) && found&topBits == 0; at += 8 {
				found = suspects(word64(s[min(at, len(s)-8):]))
			}
		}
		if found&topBits != 0 && !f.out.IsNull(row) {
			s = f.arena.Keep(m.append(f.arena.Reserve(len(s)), s))
		}
		out[row] = s
	}
}

// append keeps bytes that are not UTF-8 as they are, where strings.ToLower would lose them.
func (m caseMap) append(dst []byte, s string) []byte {
	const caseBit = 'a' ^ 'A'
	var changed *[1 << 16]uint16
	dst, i := m.appendASCII(dst, s)
	for i < len(s) {
		if b := s[i]; b < utf8.RuneSelf {
			dst = append(dst, b^bit(b-m.first <= m.last-m.first)*caseBit)
			i++
			continue
		}
		if changed == nil {
			changed = m.changed()
		}
		switch r, size := utf8.DecodeRuneInString(s[i:]); {
		case r > math.MaxUint16:
			dst, i = utf8.AppendRune(dst, m.convert(r)), i+size
		case changed[r] != 0:
			dst, i = utf8.AppendRune(dst, rune(changed[r])), i+size
		default:
			for end := i + size; i < end; i++ {
				dst = append(dst, s[i])
			}
		}
	}
	return dst
}
