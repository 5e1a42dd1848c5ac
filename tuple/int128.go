package tuple

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Int128 is a signed integer of 128 bits: the digits of a decimal.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128Of widens v.
func Int128Of(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// Int64 narrows x, if it fits.
func (x Int128) Int64() (v int64, fits bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Neg returns -x.
func (x Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	return Int128{Lo: lo, Hi: -x.Hi - int64(borrow)}
}

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 {
	if x.Hi < 0 {
		return x.Neg()
	}
	return x
}

// Add returns x + y, if it fits.
func (x Int128) Add(y Int128) (sum Int128, fits bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi := x.Hi + y.Hi + int64(carry)
	return Int128{Lo: lo, Hi: hi}, (x.Hi^hi)&(y.Hi^hi) >= 0
}

// Mul returns x * y, if its magnitude fits 127 bits.
func (x Int128) Mul(y Int128) (product Int128, fits bool) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	carried, lo := bits.Mul64(a.Lo, b.Lo)
	over, upper := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(upper, carried, 0)
	product = Int128{Lo: lo, Hi: int64(hi)}
	fits = b.Hi == 0 && over == 0 && carry == 0 && product.Hi >= 0
	if x.Hi^y.Hi < 0 {
		product = product.Neg()
	}
	return product, fits
}

// QuoRem returns x / y toward zero, and the remainder. y must not be zero.
func (x Int128) QuoRem(y Int128) (quotient, remainder Int128) {
	a, b := x.Abs(), y.Abs()
	if b.Hi != 0 {
		q, r := new(big.Int).QuoRem(x.Big(), y.Big(), new(big.Int))
		quotient, _ = Int128OfBig(q)
		remainder, _ = Int128OfBig(r)
		return quotient, remainder
	}
	quotient.Hi = int64(uint64(a.Hi) / b.Lo)
	quotient.Lo, remainder.Lo = bits.Div64(uint64(a.Hi)%b.Lo, a.Lo, b.Lo)
	if x.Hi^y.Hi < 0 {
		quotient = quotient.Neg()
	}
	if x.Hi < 0 {
		remainder = remainder.Neg()
	}
	return quotient, remainder
}

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Int128Of(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Int128Of(10))
	}
	return powers
}()

// Pow10 returns ten to the power n, for n up to MaxPrecision.
func Pow10(n uint8) Int128 { return powersOfTen[n] }

// HasAtMost reports whether x has no more than that many decimal digits.
func (x Int128) HasAtMost(digits uint8) bool {
	a := x.Abs()
	return a.Hi >= 0 && a.Cmp(powersOfTen[digits]) < 0
}

// Float64 returns the float nearest to the decimal with these digits and that scale.
func (x Int128) Float64(scale uint8) float64 {
	// Both operands are exact here, so the one division rounds correctly.
	if v, fits := x.Int64(); fits && v > -1<<53 && v < 1<<53 && scale <= 22 {
		return float64(v) / math.Pow10(int(scale))
	}
	f, _ := new(big.Rat).SetFrac(x.Big(), powersOfTen[scale].Big()).Float64()
	return f
}

// Big returns x as a big.Int.
func (x Int128) Big() *big.Int {
	v := big.NewInt(x.Hi)
	return v.Lsh(v, 64).Add(v, new(big.Int).SetUint64(x.Lo))
}

// Int128OfBig narrows v, if it fits.
func Int128OfBig(v *big.Int) (x Int128, fits bool) {
	hi := new(big.Int).Rsh(v, 64)
	lo := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64))
	return Int128{Lo: lo.Uint64(), Hi: hi.Int64()}, hi.IsInt64()
}
