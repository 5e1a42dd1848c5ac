package expr

import (
	"math"

	"github.com/weir/weir/tuple"
)

const intDigits = 19

// alike gives a nil the other operand's type, and reads a literal such as 0.05 exactly if the other is a decimal.
func alike(a, b *node) (*node, *node) {
	a, b = a.orNull(b.typ), b.orNull(a.typ)
	if a.typ.Kind == tuple.KindDecimal || b.typ.Kind == tuple.KindDecimal {
		return exactly(a), exactly(b)
	}
	return a, b
}

// exactly returns a literal such as 0.05 as a decimal of the scale written, and any other node as it is.
func exactly(n *node) *node {
	if n.source.form != formValue || n.source.name == "" || n.typ != tuple.Float {
		return n
	}
	digits, scale, ok := decimalOfLiteral(n.source.name)
	if !ok {
		return n
	}
	return decimalConstant(digits, scale, n.source)
}

// decimalConstant has no more precision than it needs, so that more operations are known not to overflow.
func decimalConstant(digits tuple.Int128, scale uint8, source *Expr) *node {
	precision := max(scale, 1)
	for !digits.HasAtMost(precision) {
		precision++
	}
	return constant(&tuple.Column{Type: tuple.Decimal(precision, scale), Decimals: []tuple.Int128{digits}}, source)
}

// unify brings two alternatives to one type. If both are nil they stay so.
func unify(a, b *node) (*node, *node, error) {
	a, b = alike(a, b)
	switch {
	case a.typ == b.typ:
		return a, b, nil
	case isInstant(a.typ) && isInstant(b.typ):
		return asTime(a), asTime(b), nil
	case !a.typ.IsNumber() || !b.typ.IsNumber():
		return nil, nil, mismatch("choose between", a, b)
	case a.typ == tuple.Float || b.typ == tuple.Float:
		return asFloat(a), asFloat(b), nil
	}
	scale := max(a.typ.Scale, b.typ.Scale)
	return implied(a, roundDecimal(asDecimal(a), int64(scale), halfAway)), implied(b, roundDecimal(asDecimal(b), int64(scale), halfAway)), nil
}

func isInstant(t tuple.Type) bool { return t == tuple.Date || t == tuple.Time }

// implied finishes a conversion of n that the expression does not spell out.
func implied(n, converted *node) *node {
	folded, _ := converted.fold(n.source) // a fault will be met again by each record
	return folded
}

// asFloat returns a number as the nearest float.
func asFloat(n *node) *node {
	if n.typ == tuple.Float {
		return n
	}
	if n.typ.Kind == tuple.KindDecimal {
		return implied(n, byRow(tuple.Float, func(f *frame, row int) error {
			f.out.Floats[row] = floatAt(f.args[0], row)
			return nil
		}, n))
	}
	return implied(n, strict(tuple.Float, func(f *frame) {
		out := f.out.Floats
		for i, v := range f.args[0].Ints[:len(out)] {
			out[i] = float64(v)
		}
	}, n))
}

// floatAt returns a number of any type as the nearest float.
func floatAt(c *tuple.Column, row int) float64 {
	switch c.Type.Kind {
	case tuple.KindInt:
		return float64(c.Ints[row])
	case tuple.KindDecimal:
		return c.Decimals[row].Float64(c.Type.Scale)
	default:
		return c.Floats[row]
	}
}

// asDecimal returns an int or a decimal as a decimal.
func asDecimal(n *node) *node {
	switch {
	case n.typ != tuple.Int:
		return n
	case n.known():
		return decimalConstant(tuple.Int128Of(n.constant.Ints[0]), 0, n.source)
	}
	return implied(n, strict(tuple.Decimal(intDigits, 0), func(f *frame) {
		for i, v := range f.args[0].Ints {
			f.out.Decimals[i] = tuple.Int128Of(v)
		}
	}, n))
}

// asTime returns a time as it is, and a date as its midnight in UTC.
func asTime(n *node) *node {
	if n.typ == tuple.Time {
		return n
	}
	return implied(n, strict(tuple.Time, func(f *frame) {
		for i, days := range f.args[0].Ints {
			f.out.Ints[i] = midnight(days)
		}
	}, n))
}

// midnight stops at the ends of time, because some writers store "infinity" as a date beyond them.
func midnight(days int64) int64 {
	const most = math.MaxInt64/microsPerDay - 2
	return min(max(days, -most), most) * microsPerDay
}
