package binding

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/decimal"
)

// Describe shows a record to a person. Records that hold the same values look the same, whatever their
// times' zones and their decimals' places.
func (s Struct[T]) Describe(record T) string {
	parts := make([]string, len(s.members))
	for i, m := range s.members {
		parts[i] = m.name + ": " + m.describe(unsafe.Add(unsafe.Pointer(&record), m.offset))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (m member) describe(cell unsafe.Pointer) string {
	if m.null == nilPointer {
		cell = *(*unsafe.Pointer)(cell)
	}
	if cell == nil || m.null == notValid && !*(*bool)(unsafe.Add(cell, m.valid)) {
		return "null"
	}
	value := reflect.NewAt(m.goType, cell).Elem()
	if m.codec.hasNil && value.IsNil() {
		return "null"
	}
	switch m.codec.of.Kind {
	case tuple.KindString:
		return strconv.Quote(value.String())
	case tuple.KindBytes:
		return strconv.Quote(string(value.Bytes()))
	case tuple.KindDate:
		return (*time.Time)(cell).Format(time.DateOnly)
	case tuple.KindTime:
		return (*time.Time)(cell).UTC().Format(time.RFC3339Nano)
	case tuple.KindDecimal:
		exact := (*decimal.Decimal)(cell).Rat()
		places, _ := exact.FloatPrec()
		return exact.FloatString(places)
	case tuple.KindJSON:
		if encoded, err := encodeJSON(value.Addr().Interface()); err == nil {
			return encoded
		}
	}
	if value.CanUint() {
		return fmt.Sprint(value.Uint())
	}
	return fmt.Sprintf("%#v", value)
}
