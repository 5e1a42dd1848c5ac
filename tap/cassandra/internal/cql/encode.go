package cql

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// Encode appends a row, which is not null, of a column of t's field type. A nested value is appended as the text that
// CQL's fromJson takes, so that the server puts its sets and maps in order. An error follows the value in a sentence.
func Encode(dst []byte, t *Type, in *tuple.Column, row int) ([]byte, error) {
	switch t.Kind {
	case Text, ASCII, Blob:
		s := in.Strings[row]
		if t.Kind == Text && !utf8.ValidString(s) {
			return dst, errors.New("is not valid UTF-8")
		} else if t.Kind == ASCII && strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return dst, errors.New("is not ASCII")
		}
		return append(dst, s...), nil
	case Boolean:
		if in.Bools[row] {
			return append(dst, 1), nil
		}
		return append(dst, 0), nil
	case TinyInt, SmallInt, Int, BigInt, Counter:
		n, size := in.Ints[row], kinds[t.Kind].size
		if high := n >> (8*size - 1); high != 0 && high != -1 {
			return dst, fmt.Errorf("does not fit a column of the type %s", t.Kind)
		}
		return appendFixed(dst, n, size), nil
	case Float:
		if !fitsFloat(in.Floats[row]) {
			return dst, errors.New("has more digits than a column of the type float holds: round it first")
		}
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(in.Floats[row]))), nil
	case Double:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(in.Floats[row])), nil
	case Date:
		return appendFixed(dst, in.Ints[row]+dayZero, 4), nil
	case Timestamp:
		if in.Ints[row]%1000 != 0 {
			return dst, errors.New("has digits beyond the millisecond, which a timestamp cannot hold: drop them first, as truncTime does")
		}
		return appendFixed(dst, in.Ints[row]/1000, 8), nil
	}
	if t.IsNested() {
		return appendLiteral(dst, t, in.Strings[row])
	}
	return appendSpelt(dst, t.Kind, in.Strings[row])
}

// fitsFloat reports whether 32 bits hold v exactly, or hold what prints as v does, such as 0.1.
func fitsFloat(v float64) bool {
	narrow := float64(float32(v))
	if narrow == v || math.IsNaN(v) {
		return true
	}
	printed, _ := strconv.ParseFloat(strconv.FormatFloat(narrow, 'g', -1, 32), 64)
	return printed == v
}

// AppendKey appends a partition key, from the values of its columns, as a partitioner takes it.
func AppendKey(dst []byte, values []string) []byte {
	if len(values) == 1 {
		return append(dst, values[0]...)
	}
	for _, value := range values {
		dst = append(append(appendFixed(dst, int64(len(value)), 2), value...), 0)
	}
	return dst
}
