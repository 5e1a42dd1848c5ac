package sequencefile

import "math/bits"

// Hadoop's variable-length integers are one byte from -112 up, or else a byte for the sign and length
// and then the magnitude, highest byte first.
const (
	leastInOneByte = -112
	leastPositive  = -120
	maxVIntSize    = 9
)

func appendVInt(dst []byte, v int64) []byte {
	if v >= leastInOneByte && v <= 127 {
		return append(dst, byte(v))
	}
	first := leastInOneByte
	if v < 0 {
		v, first = ^v, leastPositive
	}
	size := (bits.Len64(uint64(v)) + 7) / 8
	dst = append(dst, byte(first-size))
	for size--; size >= 0; size-- {
		dst = append(dst, byte(v>>(8*size)))
	}
	return dst
}

// cutVInt takes a number off the front of src.
func cutVInt(src []byte) (v int64, rest []byte, ok bool) {
	if len(src) == 0 {
		return 0, nil, false
	}
	first := int(int8(src[0]))
	if first >= leastInOneByte {
		return int64(first), src[1:], true
	}
	size, flip := leastInOneByte-first, int64(0)
	if first < leastPositive {
		size, flip = leastPositive-first, -1
	}
	if len(src) <= size {
		return 0, nil, false
	}
	for _, b := range src[1 : 1+size] {
		v = v<<8 | int64(b)
	}
	return v ^ flip, src[1+size:], true
}

func appendText(dst []byte, s string) []byte { return append(appendVInt(dst, int64(len(s))), s...) }
