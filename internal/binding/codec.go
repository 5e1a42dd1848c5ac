package binding

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/decimal"
	"github.com/weir/weir/tuple/text"
)

// cells are one member's places in a run of structs.
type cells struct {
	first  unsafe.Pointer
	stride uintptr
	count  int
}

func (c cells) at(i int) unsafe.Pointer { return unsafe.Add(c.first, uintptr(i)*c.stride) }

// fill sets the cells to values of their own type, in one move if they are all that their structs hold.
func fill[V int64 | float64 | bool](to cells, values []V) {
	if values = values[:to.count]; to.stride == unsafe.Sizeof(values[0]) {
		copy(unsafe.Slice((*V)(to.first), to.count), values)
		return
	}
	for row, v := range values {
		*(*V)(to.at(row)) = v
	}
}

// collect undoes fill.
func collect[V int64 | float64 | bool | string](values []V, from cells) {
	if values = values[:from.count]; from.stride == unsafe.Sizeof(values[0]) {
		copy(values, unsafe.Slice((*V)(from.first), from.count))
		return
	}
	for row := range values {
		values[row] = *(*V)(from.at(row))
	}
}

// codec moves the values of one Go type. Named types share that of the type beneath them, whose layout they have.
type codec struct {
	of tuple.Type
	// read fills a cell for each row that is not null, and may put anything in the others.
	read func(r *reading, from *tuple.Column, to cells)
	zero func(cell unsafe.Pointer)
	// Each codec has one of these. writeOne is for values that can be bad, or can change after they were handed over.
	writeAll func(from cells, to *tuple.Column, row int)
	writeOne func(from unsafe.Pointer, to *tuple.Column, row int, arena *tuple.Arena) error
	// hasNil is true if the zero value stands for null.
	hasNil bool
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	decimalType = reflect.TypeFor[decimal.Decimal]()
	rawType     = reflect.TypeFor[json.RawMessage]()

	basicCodecs = map[reflect.Kind]codec{
		reflect.Int: intCodec[int](), reflect.Int8: intCodec[int8](), reflect.Int16: intCodec[int16](),
		reflect.Int32: intCodec[int32](), reflect.Int64: intCodec[int64](),
		reflect.Uint: intCodec[uint](), reflect.Uint8: intCodec[uint8](), reflect.Uint16: intCodec[uint16](),
		reflect.Uint32: intCodec[uint32](), reflect.Uint64: intCodec[uint64](), reflect.Uintptr: intCodec[uintptr](),
		reflect.Float32: {of: tuple.Float, read: readFloat32s, zero: zero[float32], writeAll: writeFloat32s},
		reflect.Float64: {of: tuple.Float, read: readFloats, zero: zero[float64], writeAll: writeFloats},
		reflect.Bool:    {of: tuple.Bool, read: readBools, zero: zero[bool], writeAll: writeBools},
		reflect.String:  {of: tuple.String, read: readStrings, zero: zero[string], writeAll: writeStrings},
	}
)

func codecFor(t reflect.Type, option string, state bool) (codec, error) {
	basic, isBasic := basicCodecs[t.Kind()]
	isTime := t.Kind() == reflect.Struct && t.ConvertibleTo(timeType)
	isDecimal := t.Kind() == reflect.Struct && t.ConvertibleTo(decimalType)
	switch {
	case isTime && option == "date":
		return codec{of: tuple.Date, read: readTimes, zero: zero[time.Time], writeOne: writeDate}, nil
	case isDecimal && strings.HasPrefix(option, "decimal"):
		declared, err := tuple.ParseType(option)
		return decimalCodec(declared), err
	case option != "":
		return codec{}, fmt.Errorf("the option %q does not suit %s: %w", option, t, errOption)
	case state && basic.writeAll == nil && isFlat(t):
		return memoryCodec(t), nil
	case isBasic:
		return basic, nil
	case isTime:
		return codec{of: tuple.Time, read: readTimes, zero: zero[time.Time], writeOne: writeTime}, nil
	case isDecimal:
		return decimalCodec(tuple.Type{Kind: tuple.KindDecimal}), nil
	case t == rawType:
		return codec{of: tuple.JSON, read: readBytes, zero: zero[[]byte], writeOne: writeRawJSON, hasNil: true}, nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return codec{of: tuple.Bytes, read: readBytes, zero: zero[[]byte], writeOne: writeBytes, hasNil: true}, nil
	}
	return jsonCodec(t), checkJSON(t, state, map[reflect.Type]bool{})
}

func zero[V any](cell unsafe.Pointer) { *(*V)(cell) = *new(V) }

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr
}

func intCodec[V integer]() codec {
	if ^V(0) < 0 && unsafe.Sizeof(V(0)) == 8 {
		return codec{of: tuple.Int, zero: zero[V], read: readInts, writeAll: writeInts}
	}
	c := codec{of: tuple.Int, zero: zero[V], read: func(r *reading, from *tuple.Column, to cells) {
		for row, v := range from.Ints[:to.count] {
			narrow := V(v)
			if *(*V)(to.at(row)) = narrow; int64(narrow) != v || (narrow < 0) != (v < 0) {
				r.doesNotFit(from, row)
			}
		}
	}}
	if most := ^V(0); most > 0 && uint64(most) > math.MaxInt64 {
		c.writeOne = func(from unsafe.Pointer, to *tuple.Column, row int, _ *tuple.Arena) error {
			v := uint64(*(*V)(from))
			if to.Ints[row] = int64(v); v > math.MaxInt64 {
				return tuple.BadValue("", strconv.FormatUint(v, 10), "is too large for an int")
			}
			return nil
		}
		return c
	}
	c.writeAll = func(from cells, to *tuple.Column, row int) {
		for i := range from.count {
			to.Ints[row+i] = int64(*(*V)(from.at(i)))
		}
	}
	return c
}

func readInts(_ *reading, from *tuple.Column, to cells)    { fill(to, from.Ints) }
func readFloats(_ *reading, from *tuple.Column, to cells)  { fill(to, from.Floats) }
func readBools(_ *reading, from *tuple.Column, to cells)   { fill(to, from.Bools) }
func readStrings(r *reading, from *tuple.Column, to cells) { r.keep(from, to) }

func writeInts(from cells, to *tuple.Column, row int)    { collect(to.Ints[row:], from) }
func writeFloats(from cells, to *tuple.Column, row int)  { collect(to.Floats[row:], from) }
func writeBools(from cells, to *tuple.Column, row int)   { collect(to.Bools[row:], from) }
func writeStrings(from cells, to *tuple.Column, row int) { collect(to.Strings[row:], from) }

func readFloat32s(r *reading, from *tuple.Column, to cells) {
	for row, v := range from.Floats[:to.count] {
		narrow := float32(v)
		if *(*float32)(to.at(row)) = narrow; math.IsInf(float64(narrow), 0) && !math.IsInf(v, 0) {
			r.doesNotFit(from, row)
		}
	}
}

func writeFloat32s(from cells, to *tuple.Column, row int) {
	for i := range from.count {
		to.Floats[row+i] = float64(*(*float32)(from.at(i)))
	}
}

// readBytes gives slices with no spare capacity, so that an append cannot reach a neighbour.
func readBytes(r *reading, from *tuple.Column, to cells) {
	r.keep(from, to)
	for row, s := range from.Strings[:to.count] {
		if cell := to.at(row); s == "" || from.IsNull(row) {
			*(*[]byte)(cell) = []byte{}
		} else {
			*(*[]byte)(cell) = tuple.ViewBytes(*(*string)(cell))
		}
	}
}

func writeBytes(from unsafe.Pointer, to *tuple.Column, row int, arena *tuple.Arena) error {
	v := *(*[]byte)(from)
	if to.Strings[row] = arena.Copy(tuple.View(v)); v == nil {
		to.SetNull(row)
	}
	return nil
}

const secondsInDay = 24 * 60 * 60

func readTimes(_ *reading, from *tuple.Column, to cells) {
	for row, v := range from.Ints[:to.count] {
		if from.Type == tuple.Date {
			*(*time.Time)(to.at(row)) = time.Unix(v*secondsInDay, 0).UTC()
		} else {
			*(*time.Time)(to.at(row)) = time.UnixMicro(v).UTC()
		}
	}
}

func writeTime(from unsafe.Pointer, to *tuple.Column, row int, _ *tuple.Arena) error {
	t := *(*time.Time)(from)
	to.Ints[row] = t.UnixMicro()
	return checkYear(t, t.Unix())
}

// writeDate takes the day on the calendar of the time's own zone.
func writeDate(from unsafe.Pointer, to *tuple.Column, row int, _ *tuple.Arena) error {
	t := *(*time.Time)(from)
	_, offset := t.Zone()
	local := t.Unix() + int64(offset)
	to.Ints[row] = (local-firstSecond)/secondsInDay + text.MinDate
	return checkYear(t, local)
}

const firstSecond, lastSecond = text.MinDate * secondsInDay, (text.MaxDate+1)*secondsInDay - 1

func checkYear(t time.Time, seconds int64) error {
	if seconds < firstSecond || seconds > lastSecond {
		return tuple.BadValue("", t.Format(time.RFC3339), "is outside the years 1 to 9999")
	}
	return nil
}

func decimalCodec(declared tuple.Type) codec {
	return codec{
		of: declared, zero: zero[decimal.Decimal],
		read: func(_ *reading, from *tuple.Column, to cells) {
			for row, digits := range from.Decimals[:to.count] {
				// The digits of a null or bad row may be out of range.
				if digits.HasAtMost(tuple.MaxPrecision) {
					*(*decimal.Decimal)(to.at(row)) = decimal.OfDigits(digits, from.Type.Scale)
				}
			}
		},
		writeOne: func(from unsafe.Pointer, to *tuple.Column, row int, _ *tuple.Arena) error {
			v := *(*decimal.Decimal)(from)
			digits, exact := v.Digits(declared.Scale)
			if to.Decimals[row] = digits; !exact || !digits.HasAtMost(declared.Precision) {
				return tuple.BadValue("", v.String(), fmt.Sprintf("does not fit %s: round it, or declare more digits", declared))
			}
			return nil
		},
	}
}
