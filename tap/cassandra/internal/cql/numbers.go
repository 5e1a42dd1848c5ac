package cql

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// cutUnsigned reads a number whose first byte has a leading 1 for each byte that follows.
func cutUnsigned(data []byte) (n uint64, rest []byte, err error) {
	if len(data) == 0 || len(data) <= bits.LeadingZeros8(^data[0]) {
		return 0, nil, errDamaged
	}
	more := bits.LeadingZeros8(^data[0])
	n = uint64(data[0] & (0xff >> more))
	for _, b := range data[1 : 1+more] {
		n = n<<8 | uint64(b)
	}
	return n, data[1+more:], nil
}

func appendUnsigned(dst []byte, n uint64) []byte {
	more := min(max(bits.Len64(n)-1, 0)/7, 8)
	dst = append(dst, ^(byte(0xff)>>more)|byte(n>>(8*more)))
	return appendFixed(dst, int64(n), more)
}

// appendFixed appends the low bytes of n, the highest first.
func appendFixed(dst []byte, n int64, size int) []byte {
	for i := size - 1; i >= 0; i-- {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

// appendInteger appends the digits of a number in two's complement.
func appendInteger(dst, data []byte) []byte {
	if len(data) <= 8 {
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		return strconv.AppendInt(dst, n, 10)
	}
	n := new(big.Int).SetBytes(data)
	if data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n.Append(dst, 10)
}

// mostPlaces is the most for which a decimal is spelt without an exponent.
const mostPlaces = 100

// appendDecimal keeps the scale, which tells 1.0 from 1.00.
func appendDecimal(dst, data []byte) []byte {
	scale, digits := int(int32(binary.BigEndian.Uint32(data))), len(dst)+int(data[4]>>7)
	dst = appendInteger(dst, data[4:])
	switch {
	case scale == 0:
		return dst
	case scale < 0 || scale > mostPlaces:
		return strconv.AppendInt(append(dst, 'e'), -int64(scale), 10)
	}
	for len(dst)-digits <= scale {
		dst = slices.Insert(dst, digits, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}

func appendParsedNumber(dst []byte, kind Kind, s string) ([]byte, error) {
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(s), "e")
	whole, places, _ := strings.Cut(mantissa, ".")
	if kind == VarInt {
		places = strings.TrimRight(places, "0")
	}
	n, isNumber := new(big.Int).SetString(whole+places, 10)
	exponent, err := strconv.ParseInt(exponentText, 10, 33)
	scale := int64(len(places)) - exponent
	switch {
	case !isNumber || strings.ContainsAny(places, "+-") || hasExponent && err != nil || scale < math.MinInt32 || scale > math.MaxInt32:
		return dst, errors.New("is not a number")
	case kind == Decimal:
		dst = appendFixed(dst, scale, 4)
	case scale != 0:
		return dst, errors.New("is not a whole number in plain digits")
	}
	if n.Sign() >= 0 {
		return append(dst, n.FillBytes(make([]byte, n.BitLen()/8+1))...), nil
	}
	n.Not(n)
	for _, b := range n.FillBytes(make([]byte, n.BitLen()/8+1)) {
		dst = append(dst, ^b)
	}
	return dst, nil
}
