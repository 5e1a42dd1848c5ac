package sortkey

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/weir/weir/tuple"
)

// IsLossless reports whether a key holds the part's very value. It has one float for 0 and -0.
func (p Part) IsLossless() bool { return p.Type != tuple.Float }

func (p Part) flip() uint64 {
	if p.Descending {
		return math.MaxUint64
	}
	return 0
}

// Decoder gets values back from keys, on one goroutine.
type Decoder struct {
	cursors []int
	arena   tuple.Arena
}

// Decode fills a column, where it is not nil, for each of the keys' first parts. Strings last as long as the keys do,
// but only until the next call.
func (d *Decoder) Decode(keys []string, parts []Part, columns []*tuple.Column) {
	d.cursors = tuple.Resize(d.cursors, len(keys))
	clear(d.cursors)
	d.arena.Reset()
	for i, c := range columns {
		if c != nil {
			c.Reset(len(keys))
		}
		if parts[i].Type.Storage() == tuple.InStrings {
			d.decodeStrings(keys, byte(parts[i].flip()), c)
		} else {
			d.decodeFixed(keys, parts[i], c)
		}
	}
}

func (d *Decoder) decodeFixed(keys []string, part Part, c *tuple.Column) {
	storage, flip := part.Type.Storage(), part.flip()
	for row, at := range d.cursors {
		value := tuple.ViewBytes(keys[row])[at:]
		if value[0] == null {
			if d.cursors[row]++; c != nil {
				c.SetNull(row)
			}
			continue
		}
		switch d.cursors[row] = at + 1 + widths[storage]; {
		case c == nil:
		case storage == tuple.InInts:
			c.Ints[row] = int64(binary.BigEndian.Uint64(value[1:]) ^ signBit ^ flip)
		case storage == tuple.InFloats:
			c.Floats[row] = FloatOfOrder(binary.BigEndian.Uint64(value[1:]) ^ flip)
		case storage == tuple.InDecimals:
			c.Decimals[row] = tuple.Int128{Hi: int64(binary.BigEndian.Uint64(value[1:]) ^ signBit ^ flip), Lo: binary.BigEndian.Uint64(value[9:]) ^ flip}
		default:
			c.Bools[row] = value[1] != byte(flip)
		}
	}
}

func (d *Decoder) decodeStrings(keys []string, flip byte, c *tuple.Column) {
	// In sorted keys, a string is often the one before it.
	var encoded, decoded string
	for row, at := range d.cursors {
		rest := keys[row][at:]
		if encoded == "" || !strings.HasPrefix(rest, encoded) {
			if encoded, decoded = rest[:1], ""; rest[0] != null {
				encoded = rest[:strings.IndexByte(rest[1:], flip)+2]
				if c != nil {
					decoded = d.unescape(encoded[1:len(encoded)-1], flip)
				}
			}
		}
		if d.cursors[row] = at + len(encoded); c == nil {
			continue
		}
		if c.Strings[row] = decoded; len(encoded) == 1 {
			c.SetNull(row)
		}
	}
}

func (d *Decoder) unescape(s string, flip byte) string {
	if flip == 0 && strings.IndexByte(s, escape) < 0 {
		return s
	}
	plain := d.arena.Reserve(len(s))
	for i := 0; i < len(s); i++ {
		c := s[i] ^ flip
		if c == escape {
			i++
			c = (s[i] ^ flip) - 1
		}
		plain = append(plain, c)
	}
	return d.arena.Keep(plain)
}
