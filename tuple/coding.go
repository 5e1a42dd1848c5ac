package tuple

import "sync/atomic"

// Coding says which entry of a dictionary each row of a column was read from, so that a grouping can look up each entry
// once. It is a hint: the column has its values and nulls all the same.
type Coding struct {
	// Dictionary is the same only for the same entries, of which there are Size.
	Dictionary uint64
	Size       int
	codes      []int32
	// The codes are yet to be gathered if parent is set.
	parent *Coding
	rows   []int32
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

// Codes returns the entry of each row.
func (c *Coding) Codes() []int32 {
	if c.parent != nil {
		c.codes, c.parent = gather(c.codes, c.parent.Codes(), c.rows), nil
	}
	return c.codes
}
