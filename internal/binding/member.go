package binding

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/weir/weir/tuple"
)

// member is a part of a struct that holds one field.
type member struct {
	// name is that of the field: exactly if tagged, and otherwise loosely.
	name   string
	tagged bool
	goName string
	// goType is the type of the value, inside any pointer or sql.Null.
	goType reflect.Type
	offset uintptr
	codec  codec
	null   nullForm
	// valid is the offset of an sql.Null's flag from its value.
	valid uintptr
}

// nullForm is how a member holds null.
type nullForm uint8

const (
	notNull nullForm = iota
	nilValue
	nilPointer
	notValid
)

func newMember(f reflect.StructField, owner string, state bool) (member, error) {
	name, option, _ := strings.Cut(f.Tag.Get("weir"), ",")
	m := member{
		name: cmp.Or(name, snakeCase(f.Name)), tagged: name != "",
		goName: strings.TrimPrefix(owner+"."+f.Name, "."), goType: f.Type, offset: f.Offset,
	}
	if f.Type.Kind() == reflect.Pointer {
		m.goType, m.null = f.Type.Elem(), nilPointer
	} else if isSQLNull(f.Type) {
		m.goType, m.null, m.valid = f.Type.Field(0).Type, notValid, f.Type.Field(1).Offset
	}
	var err error
	if m.codec, err = codecFor(m.goType, strings.TrimSpace(option), state); err != nil {
		return m, fmt.Errorf("%s: %w", m.goName, err)
	}
	if m.null == notNull && m.codec.hasNil {
		m.null = nilValue
	}
	return m, nil
}

// isSQLNull reports whether t is an sql.Null or one of its older kin, such as sql.NullString.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// snakeCase turns UserID into user_id, HTTPStatus into http_status and URLs into urls.
func snakeCase(name string) string {
	letters := []rune(name)
	isLower := func(i int) bool { return i < len(letters) && unicode.IsLower(letters[i]) }
	var snake strings.Builder
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && letters[i-1] != '_' {
			isSuffix := isLower(i+1) && !isLower(i+2) && (letters[i+1] == 's' || letters[i+1] == 'v')
			if !unicode.IsUpper(letters[i-1]) || isLower(i+1) && !isSuffix {
				snake.WriteByte('_')
			}
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// loosely drops what does not count when names are matched.
func loosely(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func (m member) find(fields tuple.Fields) (int, error) {
	if m.tagged || fields.Index(m.name) >= 0 {
		return fields.Find(m.name)
	}
	found := -1
	for at, f := range fields {
		if loosely(f.Name) != loosely(m.name) {
			continue
		}
		if found >= 0 {
			return -1, fmt.Errorf("both %q and %q match: choose one with a tag such as `weir:%[2]q`", fields[found].Name, f.Name)
		}
		found = at
	}
	if found < 0 {
		return fields.Find(m.name)
	}
	return found, nil
}

var goTypes = map[tuple.Kind]string{
	tuple.KindString: "string", tuple.KindInt: "int64", tuple.KindFloat: "float64", tuple.KindDecimal: "decimal.Decimal",
	tuple.KindBool: "bool", tuple.KindDate: "time.Time", tuple.KindTime: "time.Time", tuple.KindBytes: "[]byte",
	tuple.KindJSON: "json.RawMessage, or a struct, slice or map",
}

func (m member) check(f tuple.Field) error {
	if f.Type.Kind == m.codec.of.Kind || f.Type == tuple.Date && m.codec.of == tuple.Time {
		return nil
	}
	return fmt.Errorf("the field %q has the type %s, but this %s needs %s: declare or cast the field, or read it as %s",
		f.Name, f.Type, m.goType, m.typeName(), goTypes[f.Type.Kind])
}

func (m member) typeName() string {
	if m.codec.of.Validate() != nil {
		return m.codec.of.Kind.String()
	}
	return m.codec.of.String()
}

func (m member) nullError(field string) error {
	return fmt.Errorf("field %q is null, which %s cannot hold: make it a *%s or an sql.Null[%[3]s], or filter the nulls out first",
		field, m.goName, m.goType)
}

var errOption = errors.New(`a tag's option is "date", on a time.Time, or "decimal(p,s)", on a decimal.Decimal`)
