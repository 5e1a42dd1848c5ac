package expr

import (
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/weir/weir/tuple"
)

var arithmeticOperators = family{
	"+": {bind: bindPlus},
	"-": {bind: bindMinus},
	"*": {bind: arithmetic{"multiply", multiplyInts, multiplyFloats, multiplyDecimals, mayOverflow}.bind},
	"%": {bind: arithmetic{"take the remainder of", remainderOfInts, remainderOfFloats, remainderOfDecimals, mayDivideByZero}.bind},
	"/": {bind: bindDivide},
}

// arithmetic is an operation on two numbers, with a kernel for each type that they can be brought to.
type arithmetic struct {
	verb         string
	ints, floats kernel
	decimals     func(a, b *node) (*node, error)
	// canFail tells, for ints and floats, from the right operand whether a record can be bad.
	canFail func(b *node) bool
}

func mayOverflow(*node) bool { return true }

func mayDivideByZero(b *node) bool { return !b.known() || floatAt(b.constant, 0) == 0 }

// mayEnlarge reports whether a quotient can be larger than its dividend, as that of the least int and -1 is.
func mayEnlarge(b *node) bool {
	return !b.known() || math.Abs(floatAt(b.constant, 0)) < 1 || b.typ == tuple.Int && b.constant.Ints[0] == -1
}

func numbers(verb string, args []*node) (a, b *node, err error) {
	a, b = alike(args[0], args[1])
	a, b = a.orNull(tuple.Int), b.orNull(tuple.Int)
	switch {
	case a.typ.IsNumber() && b.typ.IsNumber():
		return a, b, nil
	case isInstant(a.typ) || isInstant(b.typ):
		return nil, nil, errors.New(`times and dates take no arithmetic: write addTime(t, 1, "day"), or unix(a) - unix(b) for the seconds between two`)
	case a.typ == b.typ:
		_, err = aNumber.accept(a)
		return nil, nil, err
	}
	return nil, nil, mismatch(verb, a, b)
}

func (op arithmetic) bind(args []*node) (*node, error) {
	a, b, err := numbers(op.verb, args)
	switch {
	case err != nil:
		return nil, err
	case a.typ == tuple.Int && b.typ == tuple.Int:
		return strict(tuple.Int, op.ints, a, b).failingIf(op.canFail(b)), nil
	case a.typ == tuple.Float || b.typ == tuple.Float:
		b = asFloat(b)
		return strict(tuple.Float, op.floats, asFloat(a), b).failingIf(op.canFail(b)), nil
	}
	return op.decimals(asDecimal(a), asDecimal(b))
}

func bindPlus(args []*node) (*node, error) {
	if len(args) == 1 {
		return aNumber.accept(args[0])
	}
	a, b := alike(args[0], args[1])
	if a.typ == tuple.String && b.typ == tuple.String {
		return byRow(tuple.String, concatenate, a, b), nil
	}
	for i, operand := range args {
		if operand.typ == tuple.String && operand.known() && !looksLikeNumber(operand.constant.Strings[0]) {
			_, err := aString.accept(args[1-i])
			return nil, err
		}
	}
	return arithmetic{"add", addInts, addFloats, addDecimals(false), mayOverflow}.bind(args)
}

func looksLikeNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func bindMinus(args []*node) (*node, error) {
	if len(args) == 2 {
		return arithmetic{"subtract", subtractInts, subtractFloats, addDecimals(true), mayOverflow}.bind(args)
	}
	x, err := aNumber.accept(args[0])
	if err != nil {
		return nil, err
	}
	return changeSign(x, func(v int64) int64 { return -v }, func(v float64) float64 { return 0 - v }, tuple.Int128.Neg), nil
}

func bindDivide(args []*node) (*node, error) {
	a, b, err := numbers("divide", args)
	if err != nil {
		return nil, err
	}
	b = asFloat(b)
	// An int or a decimal is too small to overflow, whatever sensible constant divides it.
	safe := !mayEnlarge(b) || a.typ != tuple.Float && b.known() && math.Abs(b.constant.Floats[0]) > 1e-200
	return strict(tuple.Float, divideFloats, asFloat(a), b).failingIf(!safe), nil
}

// ints and floats return a binary kernel's slices with one length, which spares its loop the bounds checks.
func (f *frame) ints() (out, a, b []int64) {
	out = f.out.Ints
	return out, f.args[0].Ints[:len(out)], f.args[1].Ints[:len(out)]
}

func (f *frame) floats() (out, a, b []float64) {
	out = f.out.Floats
	return out, f.args[0].Floats[:len(out)], f.args[1].Floats[:len(out)]
}

func addInts(f *frame) {
	out, a, b := f.ints()
	for i := range out {
		sum := a[i] + b[i]
		if out[i] = sum; (a[i]^sum)&(b[i]^sum) < 0 {
			f.fail(i, errIntOverflow)
		}
	}
}

func subtractInts(f *frame) {
	out, a, b := f.ints()
	for i := range out {
		difference := a[i] - b[i]
		if out[i] = difference; (a[i]^b[i])&(a[i]^difference) < 0 {
			f.fail(i, errIntOverflow)
		}
	}
}

func multiplyInts(f *frame) {
	out, a, b := f.ints()
	for i := range out {
		product := multiplyWide(a[i], b[i])
		if out[i] = int64(product.Lo); product.Hi != out[i]>>63 {
			f.fail(i, errIntOverflow)
		}
	}
}

func multiplyWide(a, b int64) tuple.Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return tuple.Int128{Lo: lo, Hi: int64(hi) - (a>>63)&b - (b>>63)&a}
}

func remainderOfInts(f *frame) {
	out, a, b := f.ints()
	for i := range out {
		if b[i] == 0 {
			f.fail(i, errDivisionByZero)
		} else {
			out[i] = a[i] % b[i]
		}
	}
}

func divideInts(f *frame) {
	out, a, b := f.ints()
	for i := range out {
		switch {
		case b[i] == 0:
			f.fail(i, errDivisionByZero)
		case b[i] == -1 && a[i] == math.MinInt64:
			f.fail(i, errIntOverflow)
		default:
			out[i] = a[i] / b[i]
		}
	}
}

func isFinite(v float64) bool { return math.Float64bits(v)<<1 < 0x7ff<<53 }

// checkOverflow fails a row if its infinity came from finite operands. Those in the data pass through, as NaN does.
func (f *frame) checkOverflow(row int) {
	if isFinite(f.args[0].Floats[row]) && isFinite(f.args[1].Floats[row]) {
		f.fail(row, errFloatOverflow)
	}
}

func addFloats(f *frame) {
	out, a, b := f.floats()
	for i := range out {
		if out[i] = a[i] + b[i]; !isFinite(out[i]) {
			f.checkOverflow(i)
		}
	}
}

func subtractFloats(f *frame) {
	out, a, b := f.floats()
	for i := range out {
		if out[i] = a[i] - b[i]; !isFinite(out[i]) {
			f.checkOverflow(i)
		}
	}
}

func multiplyFloats(f *frame) {
	out, a, b := f.floats()
	for i := range out {
		if out[i] = a[i] * b[i]; !isFinite(out[i]) {
			f.checkOverflow(i)
		}
	}
}

func divideFloats(f *frame) {
	out, a, b := f.floats()
	for i := range out {
		if out[i] = a[i] / b[i]; isFinite(out[i]) {
			continue
		}
		if b[i] == 0 {
			f.fail(i, errDivisionByZero)
		} else {
			f.checkOverflow(i)
		}
	}
}

func divideFloatsWhole(f *frame) {
	divideFloats(f)
	out, a, b := f.floats()
	for i, quotient := range out {
		whole := math.Trunc(quotient)
		if whole == quotient && isFinite(whole) && math.Abs(whole) < 1<<52 && isFinite(b[i]) {
			// The quotient may have been rounded up to a whole number, and must agree with the remainder.
			whole = math.Round((a[i] - math.Mod(a[i], b[i])) / b[i])
		}
		out[i] = withoutNegativeZero(whole)
	}
}

func remainderOfFloats(f *frame) {
	out, a, b := f.floats()
	for i := range out {
		if out[i] = withoutNegativeZero(math.Mod(a[i], b[i])); b[i] == 0 {
			f.fail(i, errDivisionByZero)
		}
	}
}

func withoutNegativeZero(v float64) float64 {
	if v == 0 {
		return 0
	}
	return v
}
