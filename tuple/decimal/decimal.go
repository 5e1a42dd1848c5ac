// Package decimal holds the Go value of a decimal field.
package decimal

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Decimal is an exact number of up to 38 digits. The zero value is 0.
//
// Arithmetic whose result does not fit panics with [ErrOverflow], which in a closure makes the record bad.
// Compare with Cmp or Equal: == tells 1.5 from 1.50.
type Decimal struct {
	digits tuple.Int128
	scale  uint8
}

// ErrOverflow is the panic of arithmetic whose result does not fit.
var ErrOverflow = errors.New("the decimal needs more than 38 digits")

// New returns the number with those digits, scale of them after the point: New(1999, 2) is 19.99.
func New(digits int64, scale uint8) Decimal { return OfDigits(tuple.Int128Of(digits), scale) }

// OfDigits is New for digits as a column holds them.
func OfDigits(digits tuple.Int128, scale uint8) Decimal {
	if scale > tuple.MaxPrecision || !digits.HasAtMost(tuple.MaxPrecision) {
		panic(ErrOverflow)
	}
	return Decimal{digits, scale}
}

// Parse reads a number such as "-19.99", and keeps the places that it is written with.
func Parse(s string) (Decimal, error) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimSpace(s)), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	shift, _ := strconv.ParseInt(exponent, 10, 16) // ParseDecimal reports a bad one.
	scale := uint8(min(max(len(fraction)-int(shift), 0), tuple.MaxPrecision))
	digits, err := text.ParseDecimal(s, tuple.Decimal(tuple.MaxPrecision, scale))
	if err != nil {
		return Decimal{}, err
	}
	return Decimal{digits, scale}, nil
}

// Digits returns d's digits with that many places after the point, if it can be written so exactly.
func (d Decimal) Digits(scale uint8) (digits tuple.Int128, exact bool) {
	switch {
	case scale == d.scale:
		return d.digits, true
	case scale > tuple.MaxPrecision:
		return tuple.Int128{}, false
	case scale > d.scale:
		return d.digits.Mul(tuple.Pow10(scale - d.scale))
	}
	digits, rest := d.digits.QuoRem(tuple.Pow10(d.scale - scale))
	return digits, rest == tuple.Int128{}
}

func must(digits tuple.Int128, fits bool) tuple.Int128 {
	if !fits {
		panic(ErrOverflow)
	}
	return digits
}

// Add returns d + e, with the places of whichever has more.
func (d Decimal) Add(e Decimal) Decimal {
	scale := max(d.scale, e.scale)
	return OfDigits(must(must(d.Digits(scale)).Add(must(e.Digits(scale)))), scale)
}

// Sub returns d - e, with the places of whichever has more.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Neg returns -d.
func (d Decimal) Neg() Decimal { return Decimal{d.digits.Neg(), d.scale} }

// Mul returns d * e, with the places of both.
func (d Decimal) Mul(e Decimal) Decimal {
	return OfDigits(must(d.digits.Mul(e.digits)), d.scale+e.scale)
}

// Round returns d with that many places. A half goes away from zero.
func (d Decimal) Round(places uint8) Decimal {
	if places >= d.scale {
		return OfDigits(must(d.Digits(places)), places)
	}
	unit := tuple.Pow10(d.scale - places)
	half, _ := unit.QuoRem(tuple.Int128Of(2))
	digits, _ := must(d.digits.Abs().Add(half)).QuoRem(unit)
	if d.digits.Hi < 0 {
		digits = digits.Neg()
	}
	return Decimal{digits, places}
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Decimal) Cmp(e Decimal) int {
	scale := max(d.scale, e.scale)
	a, aFits := d.Digits(scale)
	b, bFits := e.Digits(scale)
	if aFits && bFits {
		return a.Cmp(b)
	}
	return d.Rat().Cmp(e.Rat())
}

// Equal reports whether d and e are the same number, whatever their places.
func (d Decimal) Equal(e Decimal) bool { return d.Cmp(e) == 0 }

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 { return d.digits.Float64(d.scale) }

// Rat returns d as a fraction.
func (d Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(d.digits.Big(), tuple.Pow10(d.scale).Big())
}

func (d Decimal) String() string { return string(text.AppendDecimal(nil, d.digits, d.scale)) }

// MarshalJSON writes d as a number.
func (d Decimal) MarshalJSON() ([]byte, error) {
	return text.AppendDecimal(nil, d.digits, d.scale), nil
}

// UnmarshalJSON reads a number, in quotes or not. Null leaves d as it is.
func (d *Decimal) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*d, err = Parse(strings.Trim(string(data), `"`))
	}
	return err
}
