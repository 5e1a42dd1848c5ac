// Package binding moves Go structs to and from columns.
//
// A struct is examined once, by reflection. Records then move a column at a time, through the members' offsets.
package binding

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
)

// Struct is the fields that a Go struct declares.
type Struct[T any] struct {
	members []member
	err     error
}

// Of examines a struct of records: its exported members, and those of the structs that it embeds.
func Of[T any]() Struct[T] {
	t := reflect.TypeFor[T]()
	if !isRecord(t) {
		return Struct[T]{err: fmt.Errorf("records must be structs, whose members name the fields, but this is %s", t)}
	}
	members, err := membersOf(t, 0, false)
	if err == nil && len(members) == 0 && slices.ContainsFunc(slices.Collect(t.Fields()), isUnexported) {
		err = fmt.Errorf("%s has no exported member: start their names with capitals", t)
	}
	for i, m := range members {
		if at := slices.IndexFunc(members[:i], func(other member) bool { return other.name == m.name }); at >= 0 {
			err = fmt.Errorf("%s and %s both name the field %q: rename or tag one", members[at].goName, m.goName, m.name)
		}
	}
	return Struct[T]{members, err}
}

// OfState examines a struct that must come back from its columns whole, as an aggregator's state must.
// It takes every member, exported or not, and those of the structs inside it.
func OfState[T any]() Struct[T] {
	members, err := membersOf(reflect.TypeFor[T](), 0, true)
	return Struct[T]{members, err}
}

func isUnexported(f reflect.StructField) bool { return !f.IsExported() }

// isRecord reports whether t is a struct that is not one value.
func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !t.ConvertibleTo(timeType) && !t.ConvertibleTo(decimalType) && !isSQLNull(t)
}

func membersOf(t reflect.Type, offset uintptr, state bool) ([]member, error) {
	var members []member
	for f := range t.Fields() {
		f.Offset += offset
		tag := f.Tag.Get("weir")
		switch embeds := f.Anonymous && tag == ""; {
		case tag == "-" && !state:
		case isRecord(f.Type) && (embeds || state && !marshals(f.Type)):
			embedded, err := membersOf(f.Type, f.Offset, state)
			if err != nil {
				return nil, err
			}
			members = append(members, embedded...)
		case embeds && !state && f.Type.Kind() == reflect.Pointer && isRecord(f.Type.Elem()):
			return nil, fmt.Errorf("%s embeds the pointer %s: embed the struct itself, or give the member a name", t, f.Type)
		case f.IsExported() || state:
			owner, _, _ := strings.Cut(t.Name(), "[")
			m, err := newMember(f, owner, state)
			if err != nil {
				return nil, err
			}
			members = append(members, m)
		case tag != "":
			return nil, fmt.Errorf("the member %s of %s has a tag but is not exported: start its name with a capital", f.Name, t)
		}
	}
	return members, nil
}

// Err reports a type that cannot be bound.
func (s Struct[T]) Err() error { return s.err }

// String lists the declared fields. It names no Go type or file, so it is the same in any build.
func (s Struct[T]) String() string {
	parts := make([]string, len(s.members))
	for i, m := range s.members {
		parts[i] = fmt.Sprintf("%q %s", m.name, m.typeName())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Results returns the fields that the struct gives. A member that has no name in a tag takes the spelling of the
// field among beside that it would read, so that it can replace that field.
func (s Struct[T]) Results(beside tuple.Fields) (tuple.Fields, error) {
	if s.err != nil {
		return nil, s.err
	}
	fields := make(tuple.Fields, len(s.members))
	for i, m := range s.members {
		if m.codec.of.Validate() != nil {
			return nil, fmt.Errorf("%s needs its digits and places: add a tag such as `weir:\",decimal(12,2)\"`", m.goName)
		}
		fields[i] = tuple.Field{Name: m.name, Type: m.codec.of}
		if at, err := m.find(beside); err == nil {
			fields[i].Name = beside[at].Name
		}
	}
	return fields, nil
}

// Reading is a Struct whose members have been found among some fields.
type Reading[T any] struct {
	members []member
	fields  tuple.Fields
	// Positions has the position of each member's field.
	Positions []int
}

// Find matches the members with fields by name, and checks their types.
func (s Struct[T]) Find(fields tuple.Fields) (Reading[T], error) {
	if s.err != nil {
		return Reading[T]{}, s.err
	}
	positions := make([]int, len(s.members))
	for i, m := range s.members {
		var err error
		if positions[i], err = m.find(fields); err == nil {
			err = m.check(fields[positions[i]])
		}
		if err != nil {
			return Reading[T]{}, fmt.Errorf("%s: %w", m.goName, err)
		}
	}
	return Reading[T]{s.members, fields, positions}, nil
}

// InOrder matches the members with the first columns of a batch, which a Writer of the same struct filled.
func (s Struct[T]) InOrder() Reading[T] {
	fields := make(tuple.Fields, len(s.members))
	for i, m := range s.members {
		fields[i] = tuple.Field{Name: m.name, Type: m.codec.of}
	}
	return Reading[T]{s.members, fields, fields.Positions()}
}
