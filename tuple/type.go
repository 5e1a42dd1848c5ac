// Package tuple holds weir's data model: types, named fields, and batches of records stored by column.
package tuple

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/suggest"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds of value. The zero Kind is none of them.
const (
	KindString Kind = iota + 1
	KindInt
	KindFloat
	KindDecimal
	KindBool
	KindDate
	KindTime
	KindBytes
	KindJSON
)

var kindNames = []string{"", "string", "int", "float", "decimal", "bool", "date", "time", "bytes", "json"}

func (k Kind) String() string { return kindNames[k] }

// MaxPrecision is the most digits that a decimal can have.
const MaxPrecision = 38

// Type is the type of a field. Types compare with ==, and a value of any type may be null.
type Type struct {
	Kind Kind
	// Precision and Scale are a decimal's digits in all and after the point.
	Precision, Scale uint8
}

// The types that have no parameters.
var (
	String = Type{Kind: KindString} // UTF-8 text
	Int    = Type{Kind: KindInt}    // 64 bits
	Float  = Type{Kind: KindFloat}  // 64 bits
	Bool   = Type{Kind: KindBool}
	Date   = Type{Kind: KindDate} // stored as days since 1970-01-01
	Time   = Type{Kind: KindTime} // an instant, stored as microseconds since 1970-01-01T00:00:00Z
	Bytes  = Type{Kind: KindBytes}
	JSON   = Type{Kind: KindJSON} // stored as compact, valid JSON text; JSON's null is a null value
)

// Decimal is the type of exact numbers with precision digits, scale of them after the point.
func Decimal(precision, scale uint8) Type {
	return Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

func (t Type) String() string {
	if t.Kind == KindDecimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	return t.Kind.String()
}

// Validate reports a Type that no field can have.
func (t Type) Validate() error {
	switch {
	case t.Kind < KindString || t.Kind > KindJSON:
		return fmt.Errorf("a type is missing: choose from %s", strings.Join(kindNames[1:], ", "))
	case t.Kind == KindDecimal && (t.Precision < 1 || t.Precision > MaxPrecision || t.Scale > t.Precision):
		return errDecimalType
	}
	return nil
}

// IsNumber reports whether t is an int, a float or a decimal.
func (t Type) IsNumber() bool {
	return t.Kind == KindInt || t.Kind == KindFloat || t.Kind == KindDecimal
}

// Storage names the slice of a [Column] that holds a type's values.
type Storage uint8

// The slices of a Column.
const (
	InInts Storage = iota
	InFloats
	InDecimals
	InBools
	InStrings
)

// Storage says where a Column of this type keeps its values.
func (t Type) Storage() Storage {
	switch t.Kind {
	case KindInt, KindDate, KindTime:
		return InInts
	case KindFloat:
		return InFloats
	case KindDecimal:
		return InDecimals
	case KindBool:
		return InBools
	default:
		return InStrings
	}
}

var (
	decimalType    = regexp.MustCompile(`^decimal\s*\(\s*(\d{1,2})\s*,\s*(\d{1,2})\s*\)$`)
	errDecimalType = fmt.Errorf(`write a decimal type as "decimal(p,s)", in quotes in YAML, with p from 1 to %d and s from 0 to p`, MaxPrecision)
)

// ParseType reads a type as [Type.String] writes it.
func ParseType(name string) (Type, error) {
	name = strings.TrimSpace(name)
	if match := decimalType.FindStringSubmatch(name); match != nil {
		precision, _ := strconv.Atoi(match[1])
		scale, _ := strconv.Atoi(match[2])
		t := Decimal(uint8(precision), uint8(scale))
		return t, t.Validate()
	}
	if strings.HasPrefix(name, "decimal") {
		return Type{}, errDecimalType
	}
	if kind := slices.Index(kindNames, name); kind > 0 {
		return Type{Kind: Kind(kind)}, nil
	}
	return Type{}, suggest.Unknown("type", name, kindNames[1:])
}
