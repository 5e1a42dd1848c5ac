package expr

import (
	"math"
	"slices"

	"github.com/weir/weir/tuple"
)

// bindIn binds x in [...], which is x == each item in turn, joined by ||.
func bindIn(args []*node) (*node, error) {
	x, items := args[0], args[1:]
	for _, item := range items {
		x = x.orNull(item.typ)
	}
	x = x.orNull(tuple.String)
	if slices.ContainsFunc(items, func(item *node) bool { return item.typ.Kind == tuple.KindDecimal }) {
		x = exactly(x)
	}
	if slices.ContainsFunc(items, func(item *node) bool { return item.typ == tuple.Time }) && x.typ == tuple.Date {
		x = asTime(x)
	}

	// Constants go into a set. Nulls and computed items are compared one by one.
	constants := &valueSet{}
	var others []*node
	for _, item := range items {
		_, item, err := comparands(x, item)
		switch {
		case err != nil:
			return nil, err
		case !item.known() && x.typ == tuple.Time:
			others = append(others, asTime(item))
		case !item.known():
			others = append(others, item)
		default:
			if value, ok := constantAs(item, x.typ); ok {
				constants.add(value)
			}
		}
	}
	return derive(tuple.Bool, append([]*node{x}, others...), func(*node) evaluation { return startIn(x, constants, others) }), nil
}

func startIn(x *node, constants *valueSet, others []*node) evaluation {
	subject, out := x.start(), tuple.NewColumn(tuple.Bool)
	items := make([]*laterOperand, len(others))
	for i, item := range others {
		items[i] = startLater(item)
	}
	var found []bool
	return func(s scope) *tuple.Column {
		values := subject(s)
		out.Reset(s.batch.Len)
		out.CopyNulls(values)
		found = tuple.Resize(found, s.batch.Len)
		constants.mark(out.Bools, values, found)
		for _, item := range items {
			found = markWhere(found, out, true)
			candidates := item.where(s, found, false)
			order := ordering(values.Type, candidates.Type)
			for row, done := range found {
				switch {
				case done || values.IsNull(row):
				case candidates.IsNull(row):
					out.SetNull(row)
				case order(values, candidates, row) == 0:
					out.Bools[row] = true
					if out.HasNulls() {
						out.Nulls[row] = false
					}
				}
			}
		}
		return out
	}
}

// valueSet holds values of one type.
type valueSet struct {
	strings  set[string]
	words    set[int64] // ints, and floats and bools as their keys
	decimals set[tuple.Int128]
}

// floatKey is the same for floats that are equal.
func floatKey(v float64) int64 {
	if math.IsNaN(v) {
		v = math.NaN()
	}
	return int64(math.Float64bits(withoutNegativeZero(v)))
}

func (s *valueSet) add(c *tuple.Column) {
	switch c.Type.Storage() {
	case tuple.InInts:
		s.words.add(c.Ints[0])
	case tuple.InFloats:
		s.words.add(floatKey(c.Floats[0]))
	case tuple.InBools:
		s.words.add(int64(bit(c.Bools[0])))
	case tuple.InDecimals:
		s.decimals.add(c.Decimals[0])
	case tuple.InStrings:
		s.strings.add(c.Strings[0])
	}
}

// smallSet is the size below which a pass over the column for each member beats a hash for each row.
const smallSet = 8

// mark says for each row of c whether its value is in the set. scratch is as long as out.
func (s *valueSet) mark(out []bool, c *tuple.Column, scratch []bool) {
	if storage := c.Type.Storage(); len(s.strings)+len(s.words) < smallSet && (storage == tuple.InStrings || storage == tuple.InInts) {
		clear(out)
		for member := range s.strings {
			equalTo(scratch, c.Strings, member, true)
			include(out, scratch)
		}
		for member := range s.words {
			relateTo(scratch, c.Ints, Equal, member)
			include(out, scratch)
		}
		return
	}
	for row, v := range c.Ints {
		out[row] = s.words.has(v)
	}
	for row, v := range c.Floats {
		out[row] = s.words.has(floatKey(v))
	}
	for row, v := range c.Bools {
		out[row] = s.words.has(int64(bit(v)))
	}
	for row, v := range c.Decimals {
		out[row] = s.decimals.has(v)
	}
	for row, v := range c.Strings {
		out[row] = s.strings.has(v)
	}
}

type set[T comparable] map[T]struct{}

func (s *set[T]) add(v T) {
	if *s == nil {
		*s = set[T]{}
	}
	(*s)[v] = struct{}{}
}

func (s *set[T]) has(v T) bool {
	_, ok := (*s)[v]
	return ok
}
