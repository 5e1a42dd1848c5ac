package rows

import "github.com/weir/weir/tuple"

// IsRow reports whether data starts with a whole row of the codec's types, which Decode takes for granted.
func (c *Codec) IsRow(data []byte) bool {
	if len(data) < c.fixed || Size(data) > len(data) {
		return false
	}
	at, size := c.header, Size(data)
	for _, t := range c.types {
		switch {
		case at >= size:
			return false
		case t.Storage() != tuple.InStrings:
			at += widths[t.Storage()]
		case data[at] != longString:
			at += 1 + int(data[at])
		case at+5 > size:
			return false
		default:
			at += 5 + int(le.Uint32(data[at+1:]))
		}
	}
	return at == size
}
