package regex

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// class is a set of characters. As in regexp, a byte that is not valid UTF-8 is the character U+FFFD.
type class struct {
	ranges []rune   // the first and last of each, in order
	first  byteSet  // the bytes that a member can start with
	whole  *scanner // the bytes that belong to a member wherever they are
	// mixed means that some characters beyond ASCII are members and some are not, so that those must be decoded.
	mixed bool
	plane []uint64 // for a mixed class of many ranges, a bit for each character below U+10000
}

func newClass(ranges []rune) *class {
	c := &class{ranges: ranges}
	allHigh := false
	for i := 0; i < len(ranges); i += 2 {
		lo, hi := ranges[i], ranges[i+1]
		for r := min(lo, utf8.RuneSelf); r <= min(hi, utf8.RuneSelf); r++ {
			c.first.add(byte(r))
		}
		allHigh = lo <= utf8.RuneSelf && hi == unicode.MaxRune
	}
	c.mixed = c.first.high && !allHigh
	c.whole = newScanner(byteSet{ascii: c.first.ascii, high: allHigh})
	if c.mixed && len(ranges) > 16 {
		c.plane = make([]uint64, 0x10000/64)
		for i := 0; i < len(ranges); i += 2 {
			for r := ranges[i]; r <= min(ranges[i+1], 0xffff); r++ {
				c.plane[r/64] |= 1 << (r % 64)
			}
		}
	}
	return c
}

// rangesOf returns the characters that re matches, if it matches exactly one at a time.
func rangesOf(re *syntax.Regexp) (ranges []rune, ok bool) {
	switch {
	case re.Op == syntax.OpCharClass:
		return re.Rune, true
	case re.Op == syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}, true
	case re.Op == syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}, true
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return spellings(re.Rune[0], re.Flags), true
	}
	return nil, false
}

// spellings returns, as ranges, the characters that a literal one matches.
func spellings(r rune, flags syntax.Flags) []rune {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	slices.Sort(ranges)
	return ranges
}

// decode returns the width of the character that s starts with, and whether it is a member.
func (c *class) decode(s string) (width int, member bool) {
	r, width := utf8.DecodeRuneInString(s)
	if word := uint(r) / 64; word < uint(len(c.plane)) {
		return width, c.plane[word]>>(uint(r)%64)&1 == 1
	}
	at, found := slices.BinarySearch(c.ranges, r)
	return width, found || at%2 == 1
}

// take passes over at most limit members from a position. It returns where they end, and how many they were.
func (c *class) take(s string, at, limit int) (end, count int) {
	for ; count < limit && at < len(s); count++ {
		width, member := 1, c.whole.has[s[at]]
		if s[at] >= utf8.RuneSelf {
			width, member = c.decode(s[at:])
		}
		if !member {
			break
		}
		at += width
	}
	return at, count
}

// runEnd passes over all members from a position.
func (c *class) runEnd(s string, at int) int {
	for {
		at += span(c.whole, s[at:])
		for {
			if !c.mixed || at == len(s) || s[at] < utf8.RuneSelf {
				return at
			}
			width, member := c.decode(s[at:])
			if !member {
				return at
			}
			if at += width; at < len(s) && c.whole.has[s[at]] {
				break
			}
		}
	}
}

// appendRuns appends every longest run of members. It finds their edges in a mask, so that it does not branch on each.
func (c *class) appendRuns(dst []string, s string) []string {
	open := -1 // the start of a run that has not ended yet
	for at := 0; at < len(s); {
		size := min(len(s)-at, maskBytes)
		members, high := masks(c.whole, s[at:at+size])
		for c.mixed && high != 0 {
			i := bits.TrailingZeros64(high)
			width, member := c.decode(s[at+i:])
			if i+width > size { // The next mask starts with this character.
				size, members = i, members&(1<<i-1)
				break
			}
			character := uint64(1<<(width&7)-1) << (i & 63)
			if high &^= character; member {
				members |= character
			}
		}
		before := members<<1 | uint64(^open)>>63
		starts, ends := members&^before, before&^members&(^uint64(0)>>(uint(maskBytes-size)&63))
		if open >= 0 && ends != 0 {
			dst = append(dst, s[open:at+bits.TrailingZeros64(ends)])
			open, ends = -1, ends&(ends-1)
		}
		had, count := len(dst), bits.OnesCount64(ends)
		dst = slices.Grow(dst, count)[:had+count]
		starts = cutRuns(dst[had:], s[at:], starts, ends)
		if starts != 0 {
			open = at + bits.TrailingZeros64(starts)
		}
		at += size
	}
	if open >= 0 {
		dst = append(dst, s[open:])
	}
	return dst
}

// cutRuns fills runs with the parts of s between each start and end, and returns the starts that are left.
func cutRuns(runs []string, s string, starts, ends uint64) uint64 {
	text := unsafe.Pointer(unsafe.StringData(s))
	for i := range runs {
		// Slicing would check what the masks ensure.
		start := bits.TrailingZeros64(starts)
		runs[i] = unsafe.String((*byte)(unsafe.Add(text, start)), uint8(bits.TrailingZeros64(ends)-start))
		starts, ends = starts&(starts-1), ends&(ends-1)
	}
	return starts
}

// nextCharacter returns the position after the character at a position, or one past the end.
func nextCharacter(s string, at int) int {
	_, width := utf8.DecodeRuneInString(s[at:])
	return at + max(width, 1)
}
