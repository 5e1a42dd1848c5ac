package text

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/weir/weir/tuple"
)

// AppendInt appends v in decimal.
func AppendInt(dst []byte, v int64) []byte {
	if v < 0 {
		dst, v = append(dst, '-'), -v
	}
	return appendUint(dst, uint64(v))
}

func appendUint(dst []byte, v uint64) []byte {
	switch {
	case v < 1e8:
		return appendSignificant(dst, digitsOf(v))
	case v < 1e16:
		dst = appendSignificant(dst, digitsOf(v/1e8))
	default:
		dst = appendWord(appendSignificant(dst, digitsOf(v/1e16)), digitsOf(v/1e8%1e8)|zeroChars, 8)
	}
	return appendWord(dst, digitsOf(v%1e8)|zeroChars, 8)
}

// appendSignificant appends a word of digit values without the zeros in front, but at least one digit.
func appendSignificant(dst []byte, w uint64) []byte {
	zeros := uint(bits.TrailingZeros64(w|1<<56)) / 8
	return appendWord(dst, (w|zeroChars)>>(8*zeros&63), int(8-zeros))
}

// appendPadded appends v, which has at most width digits, with zeros in front.
func appendPadded(dst []byte, v uint64, width int) []byte {
	if width > 8 {
		dst, v, width = appendPadded(dst, v/1e8, width-8), v%1e8, 8
	}
	return appendWord(dst, (digitsOf(v)|zeroChars)>>(uint(64-8*width)&63), width)
}

// appendMillionths appends a point and up to six digits, without trailing zeros. For zero it appends nothing.
func appendMillionths(dst []byte, v uint64) []byte {
	w := digitsOf(v) >> 8
	return appendWord(dst, w|load8(".0000000"), (bits.Len64(w)+7)/8)
}

// AppendFloat appends the shortest digits that read back as v, with an exponent only from 1e+21 up and 1e-7 down.
func AppendFloat(dst []byte, v float64) []byte {
	size := math.Abs(v)
	// No two numbers of up to 15 digits are the same float, so one that reads back as v is the shortest.
	if size < 1e8 {
		if millionths := int64(size*1e6 + 0.5); float64(millionths)/1e6 == size {
			if math.Signbit(v) {
				dst = append(dst, '-')
			}
			whole := int64(size)
			return appendMillionths(appendSignificant(dst, digitsOf(uint64(whole))), uint64(millionths-whole*1e6))
		}
	}
	if size >= 1e-6 && size < 1e21 {
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, v, 'e', -1, 64)
	if end := len(dst); size < 1 && string(dst[end-3:end-1]) == "-0" {
		dst = append(dst[:end-2], dst[end-1])
	}
	return dst
}

// AppendDecimal appends a decimal's digits with all of its places.
func AppendDecimal(dst []byte, v tuple.Int128, scale uint8) []byte {
	if v.Hi < 0 {
		dst, v = append(dst, '-'), v.Neg()
	}
	if v.Hi == 0 && v.Lo < 1e8 && scale-1 < 7 {
		w, whole := digitsOf(v.Lo), 8-uint(scale)
		zeros := min(uint(bits.TrailingZeros64(w))/8, whole-1)
		w |= zeroChars
		dst = appendWord(dst, w>>(8*zeros&63), int(whole-zeros))
		return appendWord(dst, w>>(8*whole&63)<<8|'.', int(scale)+1)
	}
	start := len(dst)
	if v.Hi == 0 {
		dst = appendUint(dst, v.Lo)
	} else {
		upper, lower := bits.Div64(uint64(v.Hi), v.Lo, 1e19)
		dst = appendPadded(appendUint(dst, upper), lower, 19)
	}
	if scale == 0 {
		return dst
	}
	const zeros = "0.00000000000000000000000000000000000000"
	at, inserted := len(dst)-int(scale), "."
	if at <= start {
		at, inserted = start, zeros[:2+start-at]
	}
	dst = append(dst, inserted...)
	copy(dst[at+len(inserted):], dst[at:])
	copy(dst[at:], inserted)
	return dst
}
