package expr

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/weir/weir/tuple"
)

var relations = map[string]Relation{"==": Equal, "!=": NotEqual, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual}

// outcomes says whether each relation holds where the left is less than, equal to and greater than the right.
var outcomes = [...][3]bool{
	Equal: {false, true, false}, NotEqual: {true, false, true},
	Less: {true, false, false}, LessOrEqual: {true, true, false},
	Greater: {false, false, true}, GreaterOrEqual: {false, true, true},
}

// mirrored is each relation with its operands exchanged.
var mirrored = [...]Relation{
	Equal: Equal, NotEqual: NotEqual, Less: Greater, LessOrEqual: GreaterOrEqual, Greater: Less, GreaterOrEqual: LessOrEqual,
}

func (r Relation) orders() bool { return r != Equal && r != NotEqual }

func comparisonOperators() family {
	all := family{"in": {bind: bindIn}}
	for sign, r := range relations {
		all[sign] = function{bind: func(args []*node) (*node, error) { return bindComparison(r, args[0], args[1]) }}
	}
	return all
}

func bindComparison(r Relation, a, b *node) (*node, error) {
	if !r.orders() && a.source.form == formNil {
		a, b = b, a
	}
	if !r.orders() && b.source.form == formNil {
		return nullTest(a.orNull(tuple.String), r == Equal), nil
	}
	a, b, err := comparands(a, b)
	if err != nil {
		return nil, err
	}
	if a.typ == tuple.JSON && r.orders() {
		return nil, errors.New("json has no order: convert it first, as in int(x.count) or string(x.name)")
	}
	if a.constant != nil && b.constant == nil {
		a, b, r = b, a, mirrored[r]
	}
	if value, ok := constantAs(b, a.typ); ok {
		n := compareWithConstant(r, a, value, b.source)
		if a.isField {
			n.comparison = &Comparison{Field: a.field, Relation: r, Value: value}
		}
		return n, nil
	}
	if a.typ != b.typ && isInstant(a.typ) {
		a, b = asTime(a), asTime(b)
	}
	return compareColumns(r, a, b), nil
}

// comparands checks that two values can be compared, and types nils and literals.
func comparands(a, b *node) (*node, *node, error) {
	a, b = alike(a, b)
	a, b = a.orNull(tuple.String), b.orNull(tuple.String)
	if a.typ == tuple.Int || b.typ == tuple.Int {
		a, b = exactly(a), exactly(b)
	}
	if a.typ == b.typ || a.typ.IsNumber() && b.typ.IsNumber() || isInstant(a.typ) && isInstant(b.typ) {
		return a, b, nil
	}
	return nil, nil, mismatch("compare", a, b)
}

// constantAs returns n's value in a type that it can be compared with, if n is a constant and that type has its equal.
func constantAs(n *node, t tuple.Type) (value *tuple.Column, ok bool) {
	if !n.known() {
		return nil, false
	}
	caster, err := NewCaster(n.typ, tuple.Declaration{Type: t})
	if err != nil {
		return nil, false
	}
	var faults tuple.Faults
	value = caster.Cast(n.constant, &faults)
	return value, faults.Len() == 0
}

func nullTest(x *node, wantNull bool) *node {
	return derive(tuple.Bool, []*node{x}, func(*node) evaluation {
		input, out := x.start(), tuple.NewColumn(tuple.Bool)
		return func(s scope) *tuple.Column {
			c := input(s)
			out.Reset(s.batch.Len)
			for row := range out.Bools {
				out.Bools[row] = c.IsNull(row) == wantNull
			}
			return out
		}
	})
}

func compareWithConstant(r Relation, x *node, value *tuple.Column, source *Expr) *node {
	switch storage := x.typ.Storage(); {
	case storage == tuple.InInts:
		return strict(tuple.Bool, func(f *frame) { relateTo(f.out.Bools, f.args[0].Ints, r, value.Ints[0]) }, x)
	case storage == tuple.InFloats && !math.IsNaN(value.Floats[0]):
		return strict(tuple.Bool, func(f *frame) { relateTo(f.out.Bools, f.args[0].Floats, r, value.Floats[0]) }, x)
	case storage == tuple.InStrings && !r.orders():
		return strict(tuple.Bool, func(f *frame) { equalTo(f.out.Bools, f.args[0].Strings, value.Strings[0], r == Equal) }, x)
	}
	return compareColumns(r, x, constant(value, source))
}

// relateTo asks only ==, < and <=, and negates them, so that a NaN among the values comes out above the constant.
func relateTo[T int64 | float64](out []bool, values []T, r Relation, c T) {
	values = values[:len(out)]
	want := r == Equal || r == Less || r == LessOrEqual
	switch r {
	case Equal, NotEqual:
		for i, v := range values {
			out[i] = (v == c) == want
		}
	case Less, GreaterOrEqual:
		for i, v := range values {
			out[i] = (v < c) == want
		}
	case LessOrEqual, Greater:
		for i, v := range values {
			out[i] = (v <= c) == want
		}
	}
}

// equalTo compares the usual short constants with overlapping reads, and no branch or call for each row.
func equalTo(out []bool, values []string, c string, want bool) {
	values = values[:len(out)]
	n := len(c)
	// A value of another length is not read: the constant stands in for it, and its length rules it out.
	readable := [2]string{c}
	switch {
	case n >= 8 && n <= 16:
		head, tail := word64(c), word64(c[n-8:])
		for i, v := range values {
			readable[1] = v
			s := readable[bit(len(v) == n)&1][:n]
			out[i] = ((word64(s)^head)|(word64(s[n-8:])^tail)|uint64(len(v)^n) == 0) == want
		}
	case n >= 4 && n < 8:
		head, tail := word32(c), word32(c[n-4:])
		for i, v := range values {
			readable[1] = v
			s := readable[bit(len(v) == n)&1][:n]
			out[i] = ((word32(s)^head)|(word32(s[n-4:])^tail)|uint64(len(v)^n) == 0) == want
		}
	case n >= 1 && n < 4:
		first, middle, last := c[0], c[n/2], c[n-1]
		for i, v := range values {
			readable[1] = v
			s := readable[bit(len(v) == n)&1][:n]
			out[i] = (int((s[0]^first)|(s[n/2]^middle)|(s[n-1]^last))|(len(v)^n) == 0) == want
		}
	default:
		for i, v := range values {
			out[i] = (v == c) == want
		}
	}
}

func compareColumns(r Relation, a, b *node) *node {
	holds, order := outcomes[r], ordering(a.typ, b.typ)
	run := func(f *frame) {
		for row := range f.out.Bools {
			f.out.Bools[row] = !f.out.IsNull(row) && holds[order(f.args[0], f.args[1], row)+1]
		}
	}
	switch storage := a.typ.Storage(); {
	case a.typ != b.typ && a.typ != tuple.Float && b.typ != tuple.Float:
		exactly := run
		run = func(f *frame) {
			if !relateScaled(f.out.Bools, f.args[0], f.args[1], holds) {
				exactly(f)
			}
		}
	case a.typ != b.typ:
	case storage == tuple.InInts:
		run = func(f *frame) { relate(f.out.Bools, f.args[0].Ints, f.args[1].Ints, holds) }
	case storage == tuple.InFloats:
		run = func(f *frame) { relate(f.out.Bools, f.args[0].Floats, f.args[1].Floats, holds) }
	case storage == tuple.InDecimals:
		run = func(f *frame) { relateDecimals(f.out.Bools, f.args[0].Decimals, f.args[1].Decimals, holds) }
	}
	return strict(tuple.Bool, run, a, b)
}

func relate[T int64 | float64](out []bool, a, b []T, holds [3]bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		order := 1 + int(bit(x > y)) - int(bit(x < y))
		if x != x || y != y { //nolint:gocritic // the test for NaN, which costs ints nothing
			order = 1 + compareFloats(float64(x), float64(y))
		}
		out[i] = holds[order]
	}
}

// relateScaled compares ints and decimals as ints at one scale, and reports whether all of them fit that.
func relateScaled(out []bool, a, b *tuple.Column, holds [3]bool) bool {
	var x, y [256]int64
	scale := max(a.Type.Scale, b.Type.Scale)
	for first := 0; first < len(out); first += len(x) {
		n := min(len(x), len(out)-first)
		if !scaleInto(x[:n], a, first, scale) || !scaleInto(y[:n], b, first, scale) {
			return false
		}
		relate(out[first:][:n], x[:], y[:], holds)
	}
	return true
}

func scaleInto(dst []int64, c *tuple.Column, first int, scale uint8) (fits bool) {
	factor, fits := tuple.Pow10(scale - c.Type.Scale).Int64()
	// These gather the bits that differ from each value's sign.
	var low, high int64
	if c.Type == tuple.Int {
		for i, v := range c.Ints[first:][:len(dst)] {
			dst[i], low = v*factor, low|(v^v>>63)
		}
	} else {
		for i, wide := range c.Decimals[first:][:len(dst)] {
			v := int64(wide.Lo)
			dst[i], low, high = v*factor, low|(v^v>>63), high|(wide.Hi^v>>63)
		}
	}
	return fits && high == 0 && low < math.MaxInt64/factor
}

func relateDecimals(out []bool, a, b []tuple.Int128, holds [3]bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		level := bit(x.Hi == y.Hi)
		out[i] = holds[1+(bit(x.Hi > y.Hi)|level&bit(x.Lo > y.Lo))-(bit(x.Hi < y.Hi)|level&bit(x.Lo < y.Lo))]
	}
}

// ordering returns the function that gives -1, 0 or 1 for a row of two columns of those types.
func ordering(a, b tuple.Type) func(x, y *tuple.Column, row int) int {
	if a != b {
		return compareNumbers
	}
	switch a.Storage() {
	case tuple.InInts:
		return func(x, y *tuple.Column, row int) int { return cmp.Compare(x.Ints[row], y.Ints[row]) }
	case tuple.InFloats:
		return func(x, y *tuple.Column, row int) int { return compareFloats(x.Floats[row], y.Floats[row]) }
	case tuple.InDecimals:
		return func(x, y *tuple.Column, row int) int { return x.Decimals[row].Cmp(y.Decimals[row]) }
	case tuple.InBools:
		return func(x, y *tuple.Column, row int) int { return int(bit(x.Bools[row])) - int(bit(y.Bools[row])) }
	default:
		return func(x, y *tuple.Column, row int) int { return strings.Compare(x.Strings[row], y.Strings[row]) }
	}
}
