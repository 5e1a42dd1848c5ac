package expr

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
)

// scientific is the number digits * 10^exponent.
type scientific struct {
	digits   tuple.Int128
	exponent int
}

// parseScientific reads a well-formed number such as -1.50e3. It fails beyond 38 digits.
func parseScientific(s string) (n scientific, ok bool) {
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(s[at+1:], 10, 16)
		if err != nil {
			return n, false
		}
		s, n.exponent = s[:at], int(exponent)
	}
	if at := strings.IndexByte(s, '.'); at >= 0 {
		n.exponent -= len(s) - at - 1
	}
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			if n.digits.Hi == 0 && n.digits.Lo < 1e18 {
				n.digits.Lo = n.digits.Lo*10 + uint64(digit)
				continue
			}
			if !n.digits.HasAtMost(tuple.MaxPrecision - 1) {
				return n, false
			}
			n.digits, _ = scaleUp(n.digits, 1)
			n.digits, _ = n.digits.Add(tuple.Int128Of(int64(digit)))
		}
	}
	if strings.HasPrefix(s, "-") {
		n.digits = n.digits.Neg()
	}
	return n, true
}

// at returns n's digits as a decimal of that scale, if it is one exactly.
func (n scientific) at(scale uint8) (digits tuple.Int128, exact bool) {
	switch shift := n.exponent + int(scale); {
	case n.digits == tuple.Int128{}:
		return n.digits, true
	case shift > tuple.MaxPrecision || shift < -tuple.MaxPrecision:
		return digits, false
	case shift >= 0:
		digits, exact = scaleUp(n.digits, uint8(shift))
		return digits, exact && digits.HasAtMost(tuple.MaxPrecision)
	default:
		digits, lost := n.digits.QuoRem(tuple.Pow10(uint8(-shift)))
		return digits, lost == tuple.Int128{}
	}
}

// decimalOfLiteral reads a number at the scale written, if a decimal can hold it.
func decimalOfLiteral(written string) (digits tuple.Int128, scale uint8, ok bool) {
	n, ok := parseScientific(written)
	if !ok || n.exponent < -tuple.MaxPrecision {
		return digits, 0, false
	}
	scale = uint8(max(-n.exponent, 0))
	digits, ok = n.at(scale)
	return digits, scale, ok
}

// valueOfFloat returns the number that a finite float stands for beside exact ones: itself if it is a whole
// number that fits an int, else the digits that it is written with. So the float 0.1 is one tenth.
func valueOfFloat(v float64) scientific {
	if v == math.Trunc(v) && v >= -1<<63 && v < 1<<63 {
		return scientific{digits: tuple.Int128Of(int64(v))}
	}
	// No two numbers of up to 15 digits are the same float, so any that gives v is the one that v is written as.
	if scaled := math.RoundToEven(v * 1e6); math.Abs(scaled) < 1e15 && scaled/1e6 == v {
		return scientific{tuple.Int128Of(int64(scaled)), -6}
	}
	var buffer [32]byte
	n, _ := parseScientific(tuple.View(strconv.AppendFloat(buffer[:0], v, 'e', -1, 64)))
	return n
}

// valueAt returns a number of any type exactly. Only NaN and the infinities have no such value.
func valueAt(c *tuple.Column, row int) (n scientific, finite bool) {
	switch {
	case c.Type == tuple.Int:
		return scientific{digits: tuple.Int128Of(c.Ints[row])}, true
	case c.Type != tuple.Float:
		return scientific{c.Decimals[row], -int(c.Type.Scale)}, true
	case !isFinite(c.Floats[row]):
		return n, false
	}
	return valueOfFloat(c.Floats[row]), true
}

func (n scientific) compare(m scientific) int {
	switch shift := n.exponent - m.exponent; {
	case shift < 0:
		return -m.compare(n)
	case n.digits == tuple.Int128{}:
		return n.digits.Cmp(m.digits)
	case shift > tuple.MaxPrecision:
		return n.digits.Cmp(tuple.Int128{})
	default:
		return compareDecimals(n.digits, 0, m.digits, uint8(shift))
	}
}

// float returns the nearest float, which may be an infinity.
func (n scientific) float() float64 {
	digits, _ := n.digits.Int64() // only floats are turned back into floats, and they have at most 19 digits
	var buffer [48]byte
	written := strconv.AppendInt(append(strconv.AppendInt(buffer[:0], digits, 10), 'e'), int64(n.exponent), 10)
	v, _ := strconv.ParseFloat(tuple.View(written), 64)
	return v
}

// compareFloats orders floats as keys are: NaN equals itself, and is above every number.
func compareFloats(a, b float64) int { return cmp.Compare(-b, -a) }

// compareNumbers orders two numbers of different types, without rounding either.
func compareNumbers(a, b *tuple.Column, row int) int {
	if a.Type == tuple.Float || b.Type == tuple.Float {
		// Rounding keeps order, so only a tie needs the exact values.
		if order := compareFloats(floatAt(a, row), floatAt(b, row)); order != 0 {
			return order
		}
	}
	x, _ := valueAt(a, row)
	y, _ := valueAt(b, row)
	return x.compare(y)
}
