package cql

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// dayZero is 1970-01-01.
const dayZero = 1 << 31

var (
	errDamaged = errors.New("is not a value of its column's type")
	errYears   = errors.New("is outside the years 1 to 9999")
)

// Decoder reads values. The strings that it makes last until Reset, or as long as their data. It is for one goroutine.
type Decoder struct {
	arena tuple.Arena
	// scalars has a row for each kind, through which the values inside others pass.
	scalars [List]*tuple.Column
}

// Reset reuses the memory of the strings that were made.
func (d *Decoder) Reset() { d.arena.Reset() }

// isNull is true too of the value of no bytes that old clients could give a number, as it is for Cassandra's drivers.
func (t *Type) isNull(data []byte) bool { return len(data) == 0 && (data == nil || t.Kind > Blob) }

// Decode sets a row of a column of t's field type. nil data is null. An error follows the value in a sentence.
func (d *Decoder) Decode(t *Type, data []byte, out *tuple.Column, row int) (err error) {
	if t.isNull(data) {
		out.SetNull(row)
		return nil
	}
	if size := kinds[t.Kind].size; size != 0 && size != len(data) {
		return errDamaged
	}
	switch t.Kind {
	case Text, ASCII, Blob:
		out.Strings[row] = tuple.View(data)
	case Boolean:
		out.Bools[row] = data[0] != 0
	case TinyInt:
		out.Ints[row] = int64(int8(data[0]))
	case SmallInt:
		out.Ints[row] = int64(int16(binary.BigEndian.Uint16(data)))
	case Int:
		out.Ints[row] = int64(int32(binary.BigEndian.Uint32(data)))
	case BigInt, Counter:
		out.Ints[row] = int64(binary.BigEndian.Uint64(data))
	case Float:
		out.Floats[row] = float64(math.Float32frombits(binary.BigEndian.Uint32(data)))
	case Double:
		out.Floats[row] = math.Float64frombits(binary.BigEndian.Uint64(data))
	case Date:
		days := int64(binary.BigEndian.Uint32(data)) - dayZero
		if days < text.MinDate || days > text.MaxDate {
			return fmt.Errorf("(%d days since 1970) %w", days, errYears)
		}
		out.Ints[row] = days
	case Timestamp:
		millis := int64(binary.BigEndian.Uint64(data))
		if millis < text.MinTime/1000 || millis > text.MaxTime/1000 {
			return fmt.Errorf("(%d ms since 1970) %w", millis, errYears)
		}
		out.Ints[row] = millis * 1000
	default:
		built := d.arena.Reserve(2*len(data) + 16)
		if t.IsNested() {
			built, err = d.appendJSON(built, t, data)
		} else {
			built, err = appendSpelling(built, t.Kind, data)
		}
		out.Strings[row] = d.arena.Keep(built)
	}
	return err
}

func (d *Decoder) appendJSON(dst []byte, t *Type, data []byte) ([]byte, error) {
	switch {
	case t.isNull(data):
		return append(dst, "null"...), nil
	case t.IsNested():
		return d.appendNested(dst, t, data)
	case t.Kind == VarInt || t.Kind == Decimal:
		return appendSpelling(dst, t.Kind, data)
	case t.Kind >= Time:
		dst, err := appendSpelling(append(dst, '"'), t.Kind, data)
		return append(dst, '"'), err
	}
	if d.scalars[t.Kind] == nil {
		d.scalars[t.Kind] = oneRow(t.Field())
	}
	err := d.Decode(t, data, d.scalars[t.Kind], 0)
	return text.AppendJSON(dst, d.scalars[t.Kind], 0), err
}

func oneRow(t tuple.Type) *tuple.Column {
	column := tuple.NewColumn(t)
	column.Reset(1)
	return column
}

func (d *Decoder) appendNested(dst []byte, t *Type, data []byte) (_ []byte, err error) {
	count, brackets := max(len(t.Parts), t.Length), "[]"
	if t.Kind == Map || t.Kind == User {
		brackets = "{}"
	}
	if t.Kind <= Map {
		if len(data) < 4 {
			return dst, errDamaged
		}
		count, data = int(binary.BigEndian.Uint32(data))*len(t.Parts), data[4:]
	}
	dst = append(dst, brackets[0])
	for i := 0; i < count && err == nil; i++ {
		var item []byte
		if item, data, err = t.cutItem(data); err != nil {
			break
		}
		switch {
		case t.Kind == Map && i%2 == 1:
			dst = append(dst, ':')
		case i > 0:
			dst = append(dst, ',')
		}
		if t.Kind == User {
			dst = append(text.AppendQuoted(dst, t.Names[i]), ':')
		}
		start := len(dst)
		dst, err = d.appendJSON(dst, &t.Parts[i%len(t.Parts)], item)
		if t.Kind == Map && i%2 == 0 && err == nil && dst[start] != '"' {
			dst = text.AppendQuoted(dst[:start], string(dst[start:]))
		}
	}
	if err == nil && len(data) > 0 {
		err = errDamaged
	}
	return append(dst, brackets[1]), err
}

// cutItem takes the next value from inside one of the type's.
func (t *Type) cutItem(data []byte) (item, rest []byte, err error) {
	var length uint64
	switch {
	case t.Kind == Vector:
		if length = t.Parts[0].packedSize(); length == 0 {
			length, data, err = cutUnsigned(data)
		}
	case len(data) == 0 && t.Kind > Map:
		// The value is older than its type's last fields.
		return nil, nil, nil
	case len(data) < 4:
		err = errDamaged
	case data[0] >= 0x80:
		return nil, data[4:], nil
	default:
		length, data = uint64(binary.BigEndian.Uint32(data)), data[4:]
	}
	if err != nil || length > uint64(len(data)) {
		return nil, nil, errDamaged
	}
	return data[:length], data[length:], nil
}

// packedSize is that of each of a vector's elements, or 0 if each has its length before it, as some of one size do too.
func (t *Type) packedSize() uint64 {
	switch t.Kind {
	case Boolean, Int, BigInt, Float, Double, Timestamp, UUID, TimeUUID:
		return uint64(kinds[t.Kind].size)
	case Vector:
		return min(uint64(t.Length)*t.Parts[0].packedSize(), math.MaxInt32)
	}
	return 0
}
