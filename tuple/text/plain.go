package text

import (
	"math"
	"math/bits"

	"github.com/weir/weir/tuple"
)

// A plain number is up to 19 digits, perhaps with a minus before them and a point before one of them.
// It is read as its digits without the point, and how many of them follow the point.

// notPlain takes the place of the count of places for any other text, and for minus zero.
const notPlain = math.MaxUint8

func plainNumber(s string, point byte) (digits int64, places uint8) {
	var sign int64
	if len(s) > 1 && s[0] == '-' {
		s, sign = s[1:], -1
	}
	var size uint64
	if uint(len(s)-1) < 8 {
		w := loadDigits(s)
		if others := nonDigits(w); others != 0 {
			at := uint(bits.TrailingZeros64(others)) & 56
			before, mark := uint64(1)<<at-1, byte(w>>at)^'0'
			if w = w&before<<8 | w&(^before<<8); mark != point || at == 56 || nonDigits(w) != 0 {
				return 0, notPlain
			}
			places = uint8(7 - at/8)
		}
		size = valueOf(w)
	} else if size = longDigits(s); size == notDigits {
		size, places = longFraction(s, point)
	}
	if size > math.MaxInt64 || size == 0 && sign != 0 {
		return 0, notPlain
	}
	return int64(size) ^ sign - sign, places
}

const notDigits = math.MaxUint64

// longDigits returns the number that 1 to 19 digits spell, or notDigits.
func longDigits(s string) uint64 {
	if uint(len(s)-1) >= 19 {
		return notDigits
	}
	head := (len(s)-1)%8 + 1
	w := loadDigits(s[:head])
	v, bad := valueOf(w), nonDigits(w)
	for s = s[head:]; len(s) >= 8; s = s[8:] {
		w = load8(s) ^ zeroChars
		v, bad = v*1e8+valueOf(w), bad|nonDigits(w)
	}
	if bad != 0 {
		return notDigits
	}
	return v
}

func longFraction(s string, point byte) (digits uint64, places uint8) {
	at := countDigits(s)
	if len(s) > 20 || at == len(s) || s[at] != point {
		return notDigits, 0
	}
	if digits, places = longDigits(s[at+1:]), uint8(len(s)-at-1); digits != notDigits && at > 0 {
		digits += longDigits(s[:at]) * powersOfTen[places]
	}
	return digits, places
}

// portablePlainNumbers is plainNumber for a column.
func portablePlainNumbers(in []string, digits []int64, places []uint8, point byte) {
	for row, s := range in {
		digits[row], places[row] = plainNumber(s, point)
	}
}

var floatPowersOfTen = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainFloat converts a plain number if both operands of the division are exact, so that it rounds correctly.
func plainFloat(digits int64, places uint8) (v float64, ok bool) {
	return float64(digits) / floatPowersOfTen[places%16], places < 16 && uint64(digits+1<<53) <= 1<<54
}

// widePlainFloat converts any plain number. It divides to 62 bits or more, and keeps in the lowest whether anything
// was left over, which is all that rounding needs.
func widePlainFloat(digits int64, places uint8) float64 {
	size, divisor := uint64(max(digits, -digits)), powersOfTen[places]
	up, down := bits.LeadingZeros64(size)-1, bits.LeadingZeros64(divisor)
	size <<= uint(up) & 63
	quotient, remainder := bits.Div64(size>>1, size<<63, divisor<<down)
	scale := math.Float64frombits(uint64(1023+down-up-63) << 52)
	return math.Copysign(float64(int64(quotient|min(remainder, 1)))*scale, float64(digits))
}

// plainDecimal converts a plain number that has at most 18 digits at the type's scale.
func plainDecimal(digits int64, places uint8, t tuple.Type) (v tuple.Int128, ok bool) {
	zeros := uint(t.Scale) - uint(places)
	room := min(uint(t.Precision), 18)
	if zeros > room {
		return v, false
	}
	return tuple.Int128Of(digits * int64(powersOfTen[zeros])), uint64(max(digits, -digits)) < powersOfTen[room-zeros]
}
