package expr

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/weir/weir/tuple"
)

var errDecimalOverflow = fmt.Errorf("overflow: the result has more than %d digits", tuple.MaxPrecision)

func widest(scale uint8) tuple.Type { return tuple.Decimal(tuple.MaxPrecision, scale) }

func wholeDigits(t tuple.Type) uint8 { return t.Precision - t.Scale }

func (n *node) wholeDigits() uint8 { return cmp.Or(n.digits, n.typ.Precision) - n.typ.Scale }

// needing notes how many digits n's result can have before the point. It can overflow only if its type has fewer.
func (n *node) needing(whole uint8) *node {
	n.digits = min(whole+n.typ.Scale, tuple.MaxPrecision)
	return n.failingIf(whole+n.typ.Scale > tuple.MaxPrecision)
}

// scaleUp appends that many zeros to x, if the result fits 128 bits.
func scaleUp(x tuple.Int128, zeros uint8) (tuple.Int128, bool) {
	if zeros == 0 {
		return x, true
	}
	return multiply(x, tuple.Pow10(zeros))
}

func multiply(x, y tuple.Int128) (product tuple.Int128, fits bool) {
	a, smallA := x.Int64()
	b, smallB := y.Int64()
	if smallA && smallB {
		return multiplyWide(a, b), true
	}
	return x.Mul(y)
}

// setDecimal stores a result, or fails the row if it has too many digits.
func (f *frame) setDecimal(row int, v tuple.Int128, fits bool) {
	f.out.Decimals[row] = v
	if small := uint64(v.Hi+1) <= 1; !fits || !small && !v.HasAtMost(tuple.MaxPrecision) {
		f.fail(row, errDecimalOverflow)
	}
}

// aligned is an operation on two decimals that have been brought to the larger of their scales.
type aligned struct {
	narrow func(x, y tuple.Int128) (tuple.Int128, bool)
	// wide takes over where an operand passes 128 bits on the way, since the result may still fit.
	wide    func(z, x, y *big.Int) *big.Int
	divides bool
}

func (op aligned) kernel(f *frame) {
	a, b := f.args[0], f.args[1]
	scale := max(a.Type.Scale, b.Type.Scale)
	zerosA, zerosB := scale-a.Type.Scale, scale-b.Type.Scale
	for row := range f.out.Decimals {
		x, fitsX := scaleUp(a.Decimals[row], zerosA)
		y, fitsY := scaleUp(b.Decimals[row], zerosB)
		switch {
		case f.out.IsNull(row):
		case op.divides && b.Decimals[row] == tuple.Int128{}:
			f.fail(row, errDivisionByZero)
		case fitsX && fitsY:
			v, fits := op.narrow(x, y)
			f.setDecimal(row, v, fits)
		default:
			v, fits := tuple.Int128OfBig(op.wide(new(big.Int), scaleUpWide(a.Decimals[row], zerosA), scaleUpWide(b.Decimals[row], zerosB)))
			f.setDecimal(row, v, fits)
		}
	}
}

func scaleUpWide(x tuple.Int128, zeros uint8) *big.Int {
	v := x.Big()
	return v.Mul(v, tuple.Pow10(zeros).Big())
}

func addDecimals(subtract bool) func(a, b *node) (*node, error) {
	op, sign := aligned{narrow: tuple.Int128.Add, wide: (*big.Int).Add}, int64(1)
	if subtract {
		op, sign = aligned{narrow: func(x, y tuple.Int128) (tuple.Int128, bool) { return x.Add(y.Neg()) }, wide: (*big.Int).Sub}, -1
	}
	return func(a, b *node) (*node, error) {
		scale := max(a.typ.Scale, b.typ.Scale)
		factorA, smallA := tuple.Pow10(scale - a.typ.Scale).Int64()
		factorB, smallB := tuple.Pow10(scale - b.typ.Scale).Int64()
		return strict(widest(scale), func(f *frame) {
			x, y := f.args[0].Decimals, f.args[1].Decimals
			if !smallA || !smallB || !allSmall(x) || !allSmall(y) {
				op.kernel(f)
				return
			}
			for row := range f.out.Decimals {
				f.out.Decimals[row], _ = multiplyWide(int64(x[row].Lo), factorA).Add(multiplyWide(int64(y[row].Lo), sign*factorB))
			}
		}, a, b).needing(max(a.wholeDigits(), b.wholeDigits()) + 1), nil
	}
}

// allSmall reports whether each value fits 64 bits, as nearly all do. The product of two such has at most 38 digits.
func allSmall(values []tuple.Int128) bool {
	var excess int64
	for _, v := range values {
		excess |= v.Hi ^ int64(v.Lo)>>63
	}
	return excess == 0
}

func multiplyDecimals(a, b *node) (*node, error) {
	scale := a.typ.Scale + b.typ.Scale
	if scale > tuple.MaxPrecision {
		return nil, fmt.Errorf("the product would have %d decimal places, and %d is the most: round an operand first", scale, tuple.MaxPrecision)
	}
	return strict(widest(scale), func(f *frame) {
		x, y := f.args[0].Decimals, f.args[1].Decimals
		if allSmall(x) && allSmall(y) {
			for row := range f.out.Decimals {
				f.out.Decimals[row] = multiplyWide(int64(x[row].Lo), int64(y[row].Lo))
			}
			return
		}
		for row := range f.out.Decimals {
			product, fits := multiply(x[row], y[row])
			f.setDecimal(row, product, fits)
		}
	}, a, b).needing(a.wholeDigits() + b.wholeDigits()), nil
}

// remainderOfDecimals cannot overflow: the result is no larger than the operand that has its scale.
func remainderOfDecimals(a, b *node) (*node, error) {
	op := aligned{divides: true, wide: (*big.Int).Rem, narrow: func(x, y tuple.Int128) (tuple.Int128, bool) {
		_, remainder := x.QuoRem(y)
		return remainder, true
	}}
	return strict(widest(max(a.typ.Scale, b.typ.Scale)), op.kernel, a, b).failingIf(mayDivideByZero(b)), nil
}

func divideDecimalsWhole(a, b *node) (*node, error) {
	op := aligned{divides: true, wide: (*big.Int).Quo, narrow: func(x, y tuple.Int128) (tuple.Int128, bool) {
		quotient, _ := x.QuoRem(y)
		return quotient, true
	}}
	return strict(widest(0), op.kernel, a, b).needing(a.wholeDigits() + b.typ.Scale).failingIf(mayDivideByZero(b)), nil
}

// compareDecimals orders two decimals of any scales.
func compareDecimals(x tuple.Int128, scaleX uint8, y tuple.Int128, scaleY uint8) int {
	if scaleX > scaleY {
		return -compareDecimals(y, scaleY, x, scaleX)
	}
	scaled, fits := scaleUp(x, scaleY-scaleX)
	if !fits {
		return x.Cmp(tuple.Int128{})
	}
	return scaled.Cmp(y)
}
