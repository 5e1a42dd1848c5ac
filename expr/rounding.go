package expr

import (
	"fmt"
	"math"

	"github.com/weir/weir/tuple"
)

var roundingFunctions = family{
	"round": {usage: "round(x) or round(x, places)", takes: []parameter{aNumber, anInt}, optional: 1, bind: bindRound},
	"floor": {usage: "floor(x)", takes: []parameter{aNumber}, bind: toWhole(math.Floor, down)},
	"ceil":  {usage: "ceil(x)", takes: []parameter{aNumber}, bind: toWhole(math.Ceil, up)},
}

// direction says what to add to a quotient that was cut toward zero, given the remainder and the divisor.
type direction func(remainder, divisor tuple.Int128) int64

func down(remainder, _ tuple.Int128) int64 { return int64(min(remainder.Cmp(tuple.Int128{}), 0)) }

func up(remainder, _ tuple.Int128) int64 { return int64(max(remainder.Cmp(tuple.Int128{}), 0)) }

func halfAway(remainder, divisor tuple.Int128) int64 {
	if rest, _ := divisor.Add(remainder.Abs().Neg()); remainder.Abs().Cmp(rest) < 0 {
		return 0
	}
	return int64(remainder.Cmp(tuple.Int128{}))
}

// farthestPlace is beyond the last digit of any number, on either side of the point.
const farthestPlace = 400

// round drops n's digits beyond that many places. Only halfAway may drop more than 38.
func (n scientific) round(places int64, d direction) scientific {
	exponent := -int(min(max(places, -farthestPlace), farthestPlace))
	dropped := exponent - n.exponent
	if dropped <= 0 {
		return n
	}
	if dropped > tuple.MaxPrecision {
		return scientific{}
	}
	divisor := tuple.Pow10(uint8(dropped))
	quotient, remainder := n.digits.QuoRem(divisor)
	quotient, _ = quotient.Add(tuple.Int128Of(d(remainder, divisor)))
	return scientific{quotient, exponent}
}

func toWhole(floats func(float64) float64, d direction) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) {
		switch x := args[0]; x.typ {
		case tuple.Int:
			return x, nil
		case tuple.Float:
			return strict(tuple.Float, func(f *frame) {
				for row, v := range f.args[0].Floats {
					f.out.Floats[row] = withoutNegativeZero(floats(v))
				}
			}, x), nil
		default:
			return roundDecimal(x, 0, d), nil
		}
	}
}

func bindRound(args []*node) (*node, error) {
	if len(args) == 1 {
		return toWhole(math.Round, halfAway)(args)
	}
	x, places := args[0], args[1]
	// Only rounding to tens or more can carry a number past its type's end.
	mayCarry := !places.known() || places.constant.Ints[0] < 0
	switch {
	case x.typ == tuple.Int:
		return byRow(tuple.Int, roundInt, x, places).failingIf(mayCarry), nil
	case x.typ == tuple.Float:
		return byRow(tuple.Float, roundFloat, x, places).failingIf(mayCarry), nil
	case !places.known() || places.constant.Ints[0] > tuple.MaxPrecision:
		return nil, fmt.Errorf("the places are part of a decimal's type, so they must be a constant of at most %d", tuple.MaxPrecision)
	}
	return roundDecimal(x, places.constant.Ints[0], halfAway), nil
}

func roundDecimal(x *node, places int64, d direction) *node {
	scale := uint8(max(places, 0))
	carry := bit(places < int64(x.typ.Scale))
	return byRow(widest(scale), func(f *frame, row int) error {
		value, _ := valueAt(f.args[0], row)
		rounded, fits := value.round(places, d).at(scale)
		if f.out.Decimals[row] = rounded; !fits {
			return errDecimalOverflow
		}
		return nil
	}, x).needing(x.wholeDigits() + carry)
}

func roundInt(f *frame, row int) error {
	value, _ := valueAt(f.args[0], row)
	rounded, _ := value.round(f.args[1].Ints[row], halfAway).at(0)
	var fits bool
	if f.out.Ints[row], fits = rounded.Int64(); !fits {
		return errIntOverflow
	}
	return nil
}

// roundFloat rounds the digits that the float is written with, so that 2.675 gives 2.68, as a reader expects.
func roundFloat(f *frame, row int) error {
	x, places := f.args[0].Floats[row], f.args[1].Ints[row]
	if places >= 0 && places <= 22 {
		// Away from a half, the error in this product cannot change the result.
		unit := math.Pow10(int(places))
		scaled := float64(x * unit)
		if nearest := math.RoundToEven(scaled); math.Abs(scaled) < 1<<40 && math.Abs(scaled-nearest) < 0.499 {
			f.out.Floats[row] = withoutNegativeZero(nearest / unit)
			return nil
		}
	}
	if !isFinite(x) || places >= 0 && x == math.Trunc(x) {
		f.out.Floats[row] = withoutNegativeZero(x)
		return nil
	}
	if f.out.Floats[row] = valueOfFloat(x).round(places, halfAway).float(); !isFinite(f.out.Floats[row]) {
		return errFloatOverflow
	}
	return nil
}
