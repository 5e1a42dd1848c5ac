package wire

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sys/cpu"

	"github.com/weir/weir/tuple"
)

// ErrValueTooLarge reports a value over the limit that Plain.Read was given.
var ErrValueTooLarge = errors.New("a value is too large")

// Physical is how a column's values are stored.
type Physical struct {
	Type format.Type
	// Length is the size of a FixedLenByteArray.
	Length int
}

// Size returns the bytes in each plain value, or 0 for booleans and byte arrays.
func (p Physical) Size() int {
	switch p.Type {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return p.Length
	}
	return 0
}

// Raw returns a type that holds the stored values as they are.
func (p Physical) Raw() tuple.Type {
	switch p.Type {
	case format.Boolean:
		return tuple.Bool
	case format.Int32, format.Int64:
		return tuple.Int
	case format.Float, format.Double:
		return tuple.Float
	}
	return tuple.Bytes
}

// Plain reads values in the plain encoding.
type Plain struct {
	Physical
	Src []byte
	bit int // how many booleans have been read
}

// Holds reports whether there may be n more values.
func (p *Plain) Holds(n int) bool {
	switch p.Type {
	case format.Boolean:
		return p.bit+n <= 8*len(p.Src)
	case format.ByteArray:
		return 4*n <= len(p.Src)
	}
	return n*p.Size() <= len(p.Src)
}

// Read gives out, which is stored as Raw is, the next n values. Its strings point into Src.
func (p *Plain) Read(out *tuple.Column, n, maxValue int) error {
	if !p.Holds(n) {
		return errShortPage
	}
	out.Reset(n)
	size := p.Size()
	src := p.Src[:n*size]
	p.Src = p.Src[n*size:]
	switch p.Type {
	case format.Boolean:
		for i := range out.Bools {
			out.Bools[i] = p.Src[(p.bit+i)>>3]>>((p.bit+i)&7)&1 != 0
		}
		p.bit += n
	case format.Int32:
		for i := range out.Ints {
			out.Ints[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
		}
	case format.Float:
		for i := range out.Floats {
			out.Floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
		}
	case format.Int64:
		AppendWords(unsafecast.Slice[byte](out.Ints)[:0], unsafecast.Slice[int64](src))
	case format.Double:
		AppendWords(unsafecast.Slice[byte](out.Floats)[:0], unsafecast.Slice[int64](src))
	case format.ByteArray:
		return p.readByteArrays(out.Strings, maxValue)
	default:
		for i := range out.Strings {
			out.Strings[i] = tuple.View(src[i*size:][:size])
		}
	}
	return nil
}

func (p *Plain) readByteArrays(out []string, maxValue int) error {
	src := p.Src
	for i := range out {
		value, rest, err := cutSized(src)
		if err != nil {
			return err
		}
		if len(value) > maxValue {
			return ErrValueTooLarge
		}
		out[i], src = tuple.View(value), rest
	}
	p.Src = src
	return nil
}

// AppendWords appends numbers of eight bytes in the plain encoding.
func AppendWords[T int64 | float64](dst []byte, values []T) []byte {
	if !cpu.IsBigEndian {
		return append(dst, unsafecast.Slice[byte](values)...)
	}
	for _, word := range unsafecast.Slice[uint64](values) {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// AppendByteArray appends one byte array in the plain encoding.
func AppendByteArray(dst []byte, value string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}
