package expr

import (
	"cmp"
	"encoding/binary"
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
	want := outcomes[r][0] != (r == Equal || r == NotEqual)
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

// equalTo compares the usual short constants as two overlapping words, which spares a call for each row.
func equalTo(out []bool, values []string, c string, want bool) {
	values = values[:len(out)]
	switch n := len(c); {
	case n >= 8 && n <= 16:
		head, tail := word64(c), word64(c[n-8:])
		for i, s := range values {
			out[i] = (len(s) == n && (word64(s)^head)|(word64(s[n-8:])^tail) == 0) == want
		}
	case n >= 4 && n < 8:
		head, tail := word32(c), word32(c[n-4:])
		for i, s := range values {
			out[i] = (len(s) == n && (word32(s)^head)|(word32(s[n-4:])^tail) == 0) == want
		}
	case n >= 1 && n < 4:
		first, middle, last := c[0], c[n/2], c[n-1]
		for i, s := range values {
			out[i] = (len(s) == n && (s[0]^first)|(s[n/2]^middle)|(s[n-1]^last) == 0) == want
		}
	default:
		for i, s := range values {
			out[i] = (s == c) == want
		}
	}
}

func compareColumns(r Relation, a, b *node) *node {
	holds := outcomes[r]
	if a.typ.Storage() == tuple.InInts && a.typ == b.typ {
		return strict(tuple.Bool, func(f *frame) {
			y := f.args[1].Ints
			for row, x := range f.args[0].Ints {
				f.out.Bools[row] = holds[bit(x >= y[row])+bit(x > y[row])]
			}
		}, a, b)
	}
	order := ordering(a.typ, b.typ)
	return strict(tuple.Bool, func(f *frame) {
		for row := range f.out.Bools {
			f.out.Bools[row] = !f.out.IsNull(row) && holds[order(f.args[0], f.args[1], row)+1]
		}
	}, a, b)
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

func word64(s string) uint64 { return binary.LittleEndian.Uint64(tuple.ViewBytes(s)) }

func word32(s string) uint32 { return binary.LittleEndian.Uint32(tuple.ViewBytes(s)) }
