package jsonscan

// blockSize is how many bytes the bits of a word describe.
const blockSize = 64

// marks has a bit for each byte of a block that is of some kind.
type marks struct {
	quotes, commas, opens, closes, backslashes, blanks uint64
}

// cutter finds where the members or elements of a valid object or array end, a block at a time.
// It gives up at an escape or at white space, which few values have.
type cutter struct {
	value string
	// commas has a bit for each end in the block that starts at at. The last end is the closing bracket.
	commas uint64
	at     int
	gaveUp bool
	// The rest is the state after that block. depth counts the brackets open within the value, and inString is all ones or zero.
	end, depth int
	inString   uint64
}

func newCutter(value string) cutter { return cutter{value: value, end: 1} }

// next moves to the next block, and reports whether there is one.
func (c *cutter) next() bool {
	if c.end >= len(c.value) {
		return false
	}
	var m marks
	c.at, c.end = c.end, min(c.end+blockSize, len(c.value))
	m.find(c.value[c.at:c.end])
	inside := m.quotes
	inside ^= inside << 1
	inside ^= inside << 2
	inside ^= inside << 4
	inside ^= inside << 8
	inside ^= inside << 16
	inside ^= inside<<32 ^ c.inString
	c.inString = uint64(int64(inside) >> 63)
	final := uint64(1) << (uint(c.end-c.at-1) % blockSize)
	outside := ^inside & (2*final - 1)
	if c.gaveUp = m.backslashes&(2*final-1)|m.blanks&outside != 0; c.gaveUp {
		return false
	}
	last := final & -one(c.end == len(c.value))
	top := -one(c.depth == 0)
	for brackets := (m.opens | m.closes) & outside &^ last; brackets != 0; brackets &= brackets - 1 {
		bit := brackets & -brackets
		c.depth += 2*int(one(m.opens&bit != 0)) - 1
		top = top&(bit-1) | -bit&-one(c.depth == 0)
	}
	c.commas = m.commas&outside&top | last
	return true
}

func one(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}
