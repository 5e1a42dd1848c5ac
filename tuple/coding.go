package tuple

import "sync/atomic"

// Coding says which entry of a dictionary each row of a column was read from, so that work can be done once for
// each entry. It is a hint: the column has its values and nulls all the same.
type Coding struct {
	// Dictionary is the same only for the same entries, of which there are Size.
	Dictionary uint64
	Size       int
	column     *Column
	codes      []int32
	// The codes are yet to be gathered if parent is set.
	parent *Coding
	rows   []int32
}

// SmallDictionary is a size below which a table of entries stays in the cache, and each is used many times in a usual row group.
const SmallDictionary = 1 << 14

// Coding is usually nil. It always is for a copy of a column, which may have been given other values.
func (c *Column) Coding() *Coding {
	if c.coding == nil || c.coding.column != c {
		return nil
	}
	return c.coding
}

// SetCoding gives the column a coding, or nil. Whoever changes its rows must call it again, as no other method does.
func (c *Column) SetCoding(coding *Coding) {
	if c.coding = coding; coding != nil {
		coding.column = c
	}
}

var dictionaries atomic.Uint64

// NewCoding returns the coding of a new dictionary with that many entries.
func NewCoding(size int) *Coding { return &Coding{Dictionary: dictionaries.Add(1), Size: size} }

// Set gives the entry of each row, even a null one, from 0 up to Size. It keeps the slice.
func (c *Coding) Set(codes []int32) *Coding {
	c.codes = codes
	return c
}

// Derive makes c the coding of those rows of another, and returns it. If the other is nil, so is the result.
func (c *Coding) Derive(from *Coding, rows []int32) *Coding {
	if from == nil {
		return nil
	}
	c.Dictionary, c.Size, c.parent, c.rows = from.Dictionary, from.Size, from, rows
	return c
}

func (c *Coding) gathered() []int32 {
	if c.parent != nil {
		c.codes, c.parent = gather(c.codes, c.parent.gathered(), c.rows), nil
	}
	return c.codes
}

// Codes returns the entry of each row of a column that has a Coding, and its Size for each null. It may use the scratch.
func (c *Column) Codes(scratch *[]int32) []int32 {
	codes, null := c.coding.gathered(), int32(c.coding.Size)
	if !c.HasNulls() {
		return codes
	}
	*scratch = Resize(*scratch, len(codes))
	marked := *scratch
	for row, isNull := range c.Nulls[:len(codes)] {
		code := codes[row]
		if isNull {
			code = null
		}
		marked[row] = code
	}
	return marked
}
