package expr

import (
	"errors"
	"math"

	"github.com/weir/weir/tuple"
)

var numberFunctions = family{
	"abs":  {usage: "abs(x)", takes: []parameter{aNumber}, bind: bindAbs},
	"sqrt": {usage: "sqrt(x)", takes: []parameter{aNumber}, bind: onFloats(squareRoot)},
	"log":  {usage: "log(x)", takes: []parameter{aNumber}, bind: onFloats(logarithm)},
	"pow":  {usage: "pow(x, y)", takes: []parameter{aNumber, aNumber}, bind: onFloats(power)},
	"div": {
		usage: "div(a, b)", takes: []parameter{aNumber, aNumber},
		bind: arithmetic{"divide", divideInts, divideFloatsWhole, divideDecimalsWhole, mayEnlarge}.bind,
	},
}

func bindAbs(args []*node) (*node, error) {
	return changeSign(args[0], func(v int64) int64 { return max(v, -v) }, math.Abs, tuple.Int128.Abs), nil
}

// changeSign keeps x's type. Only the least int has no opposite.
func changeSign(x *node, ints func(int64) int64, floats func(float64) float64, decimals func(tuple.Int128) tuple.Int128) *node {
	return strict(x.typ, func(f *frame) {
		for row, v := range f.args[0].Ints {
			if f.out.Ints[row] = ints(v); v == math.MinInt64 {
				f.fail(row, errIntOverflow)
			}
		}
		for row, v := range f.args[0].Floats {
			f.out.Floats[row] = floats(v)
		}
		for row, v := range f.args[0].Decimals {
			f.out.Decimals[row] = decimals(v)
		}
	}, x).failingIf(x.typ == tuple.Int)
}

// onFloats binds a function that takes any numbers as floats, and is not defined for all of them.
func onFloats(k rowKernel) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) {
		for i, arg := range args {
			args[i] = asFloat(arg)
		}
		return byRow(tuple.Float, k, args...).failingIf(true), nil
	}
}

var (
	errNegativeRoot = errors.New("out of range: a negative number has no square root")
	errLogarithm    = errors.New("out of range: only a number above zero has a logarithm")
	errComplexPower = errors.New("out of range: a negative number has only whole powers")
)

func squareRoot(f *frame, row int) error {
	x := f.args[0].Floats[row]
	if x < 0 {
		return errNegativeRoot
	}
	f.out.Floats[row] = math.Sqrt(x)
	return nil
}

func logarithm(f *frame, row int) error {
	x := f.args[0].Floats[row]
	if x <= 0 {
		return errLogarithm
	}
	f.out.Floats[row] = math.Log(x)
	return nil
}

func power(f *frame, row int) error {
	x, y := f.args[0].Floats[row], f.args[1].Floats[row]
	result := math.Pow(x, y)
	f.out.Floats[row] = result
	switch {
	case isFinite(result) || !isFinite(x) || !isFinite(y):
		return nil
	case x == 0:
		return errDivisionByZero
	case math.IsNaN(result):
		return errComplexPower
	}
	return errFloatOverflow
}
