package binding

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// jsonCodec moves any other type through encoding/json, which reflects and allocates for each value.
func jsonCodec(t reflect.Type) codec {
	return codec{
		of: tuple.JSON, hasNil: t.Kind() != reflect.Struct && t.Kind() != reflect.Array,
		zero: func(cell unsafe.Pointer) { reflect.NewAt(t, cell).Elem().SetZero() },
		read: func(r *reading, from *tuple.Column, to cells) {
			for row, s := range from.Strings[:to.count] {
				if from.IsNull(row) {
					continue
				}
				target := reflect.NewAt(t, to.at(row))
				target.Elem().SetZero()
				r.copied += decodedSize * int64(len(s))
				if err := decodeJSON(s, target.Interface()); err != nil {
					r.faults.Add(row, tuple.BadValue(r.field, s, fmt.Sprintf("does not fit %s: %v", r.member.goName, err)))
				}
			}
		},
		writeOne: func(from unsafe.Pointer, to *tuple.Column, row int, arena *tuple.Arena) error {
			encoded, err := encodeJSON(reflect.NewAt(t, from).Interface())
			if err != nil {
				return err
			}
			return setJSON(to, row, arena.Copy(encoded))
		},
	}
}

// decodedSize is about how many bytes a Go value takes for each byte of its JSON.
const decodedSize = 4

// decodeJSON keeps numbers of no declared type as json.Number, since a float64 would change large integers.
func decodeJSON(s string, target any) (err error) {
	defer usercode.Place{}.Catch(&err)
	decoder := json.NewDecoder(strings.NewReader(s))
	decoder.UseNumber()
	return decoder.Decode(target)
}

func encodeJSON(value any) (_ string, err error) {
	defer usercode.Place{}.Catch(&err)
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(value)
	return strings.TrimSuffix(encoded.String(), "\n"), err
}

func writeRawJSON(from unsafe.Pointer, to *tuple.Column, row int, arena *tuple.Arena) error {
	raw := *(*[]byte)(from)
	if len(raw) == 0 {
		return setJSON(to, row, "null")
	}
	compact := bytes.NewBuffer(arena.Reserve(len(raw)))
	if err := json.Compact(compact, raw); err != nil {
		return tuple.BadValue("", string(raw), "is not JSON: "+err.Error())
	}
	return setJSON(to, row, arena.Keep(compact.Bytes()))
}

func setJSON(to *tuple.Column, row int, compact string) error {
	if !utf8.ValidString(compact) {
		return tuple.BadValue("", compact, "is not JSON: it is not valid UTF-8")
	}
	if to.Strings[row] = compact; compact == "null" {
		to.SetNull(row)
	}
	return nil
}

// marshals reports whether a type writes its own JSON.
func marshals(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// checkJSON refuses a type that JSON cannot hold and, in a state, one that would not come back as it was.
func checkJSON(t reflect.Type, state bool, seen map[reflect.Type]bool) error {
	if seen[t] || marshals(t) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Chan, reflect.Func, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
		return fmt.Errorf("no field can hold a %s: change the member's type, or leave it out with the tag `weir:\"-\"`", t)
	case reflect.Interface:
		if state {
			return fmt.Errorf("a state cannot hold an interface (%s), as its type would be lost between workers", t)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return checkJSON(t.Elem(), state, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("json") != "-" && (f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct) {
				if err := checkJSON(f.Type, state, seen); err != nil {
					return err
				}
			} else if state {
				return fmt.Errorf("this part of a state travels as JSON, which would lose the member %s of %s: export it", f.Name, t)
			}
		}
	}
	return nil
}

// isFlat reports whether a value is all in its own bytes.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
}

// memoryCodec moves a flat part of a state as its bytes. They last for one run, in which all workers are one binary.
func memoryCodec(t reflect.Type) codec {
	size := t.Size()
	memory := func(cell unsafe.Pointer) []byte { return unsafe.Slice((*byte)(cell), size) }
	return codec{
		of: tuple.Bytes, zero: func(cell unsafe.Pointer) { clear(memory(cell)) },
		read: func(_ *reading, from *tuple.Column, to cells) {
			for row, s := range from.Strings[:to.count] {
				copy(memory(to.at(row)), s)
			}
		},
		writeOne: func(from unsafe.Pointer, to *tuple.Column, row int, arena *tuple.Arena) error {
			to.Strings[row] = arena.Copy(tuple.View(memory(from)))
			return nil
		},
	}
}
