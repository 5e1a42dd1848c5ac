package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/tuple"
)

// maxBound is the longest string that is worth keeping in a footer.
const maxBound = 256

// statistics finds the least and greatest values of a column chunk.
type statistics struct {
	// extremes has no rows at first, and then those two values.
	extremes tuple.Column
	// hasNaN rules out bounds, since readers disagree on how NaN compares with them.
	hasNaN bool
}

// add takes a column that has no nulls.
func (s *statistics) add(c *tuple.Column) {
	if c.Len() == 0 {
		return
	}
	e := &s.extremes
	if e.Len() == 0 {
		e.Type = c.Type
		e.Gather(c, []int32{0, 0})
	}
	switch c.Type.Storage() {
	case tuple.InInts:
		e.Ints[0], e.Ints[1] = widenInts(e.Ints[0], e.Ints[1], c.Ints)
	case tuple.InFloats:
		s.addFloats(c.Floats)
	case tuple.InBools:
		e.Bools[0], e.Bools[1] = e.Bools[0] && !slices.Contains(c.Bools, false), e.Bools[1] || slices.Contains(c.Bools, true)
	case tuple.InDecimals:
		for _, v := range c.Decimals {
			if v.Cmp(e.Decimals[0]) < 0 {
				e.Decimals[0] = v
			} else if v.Cmp(e.Decimals[1]) > 0 {
				e.Decimals[1] = v
			}
		}
	case tuple.InStrings:
		s.addStrings(c.Strings)
	}
}

func widenInts(least, greatest int64, values []int64) (int64, int64) {
	for _, v := range values {
		least, greatest = min(least, v), max(greatest, v)
	}
	return least, greatest
}

func (s *statistics) addFloats(values []float64) {
	least, greatest := s.extremes.Floats[0], s.extremes.Floats[1]
	for _, v := range values {
		if v >= least && v <= greatest {
			continue
		}
		least, greatest, s.hasNaN = min(least, v), max(greatest, v), s.hasNaN || math.IsNaN(v)
	}
	s.extremes.Floats[0], s.extremes.Floats[1] = least, greatest
}

func (s *statistics) addStrings(values []string) {
	least, greatest := s.extremes.Strings[0], s.extremes.Strings[1]
	for _, v := range values {
		if v < least {
			least = v
		} else if v > greatest {
			greatest = v
		}
	}
	// One byte past maxBound is enough to order it against the bounds that are kept.
	own := func(v string) string { return strings.Clone(v[:min(len(v), maxBound+1)]) }
	s.extremes.Strings[0], s.extremes.Strings[1] = own(least), own(greatest)
}

// bounds returns the two values as a footer has them, or nil if there are none to give.
func (s *statistics) bounds(physical format.Type) (least, greatest []byte) {
	e := &s.extremes
	switch {
	case e.Len() == 0 || s.hasNaN:
		return nil, nil
	case physical == format.ByteArray:
		if max(len(e.Strings[0]), len(e.Strings[1])) > maxBound {
			return nil, nil
		}
		return append([]byte{}, e.Strings[0]...), append([]byte{}, e.Strings[1]...)
	case physical == format.Double: // The format asks for the zeros that cover both signs.
		if e.Floats[0] == 0 {
			e.Floats[0] = math.Copysign(0, -1)
		}
		if e.Floats[1] == 0 {
			e.Floats[1] = 0
		}
	}
	return appendPlain(nil, physical, e, 0, 1), appendPlain(nil, physical, e, 1, 2)
}
