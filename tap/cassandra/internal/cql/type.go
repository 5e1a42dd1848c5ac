// Package cql converts between weir's values and those of Cassandra's protocol.
package cql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds. Those from List on hold other values.
const (
	Text Kind = iota
	ASCII
	Blob
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Counter
	Float
	Double
	Date
	Timestamp
	Time
	Duration
	VarInt
	Decimal
	UUID
	TimeUUID
	Inet
	List
	Set
	Map
	Tuple
	Vector
	User
)

var kinds = [...]struct {
	name  string
	field tuple.Kind
	// size is that of every value, or 0.
	size int
}{
	Text: {"text", tuple.KindString, 0}, ASCII: {"ascii", tuple.KindString, 0}, Blob: {"blob", tuple.KindBytes, 0},
	Boolean: {"boolean", tuple.KindBool, 1}, TinyInt: {"tinyint", tuple.KindInt, 1}, SmallInt: {"smallint", tuple.KindInt, 2},
	Int: {"int", tuple.KindInt, 4}, BigInt: {"bigint", tuple.KindInt, 8}, Counter: {"counter", tuple.KindInt, 8},
	Float: {"float", tuple.KindFloat, 4}, Double: {"double", tuple.KindFloat, 8}, Date: {"date", tuple.KindDate, 4},
	Timestamp: {"timestamp", tuple.KindTime, 8}, Time: {"time", tuple.KindString, 8}, Duration: {"duration", tuple.KindString, 0},
	VarInt: {"varint", tuple.KindString, 0}, Decimal: {"decimal", tuple.KindString, 0}, UUID: {"uuid", tuple.KindString, 16},
	TimeUUID: {"timeuuid", tuple.KindString, 16}, Inet: {"inet", tuple.KindString, 0},
	List: {"list", tuple.KindJSON, 0}, Set: {"set", tuple.KindJSON, 0}, Map: {"map", tuple.KindJSON, 0},
	Tuple: {"tuple", tuple.KindJSON, 0}, Vector: {"vector", tuple.KindJSON, 0}, User: {"user type", tuple.KindJSON, 0},
}

func (k Kind) String() string { return kinds[k].name }

// Type is a column's.
type Type struct {
	Kind   Kind
	Frozen bool
	// Parts are the types inside: of the elements, of the keys and the values, or of the fields.
	Parts []Type
	// Names are those of a user type's fields.
	Names []string
	// Length is a vector's.
	Length int
}

// Field returns the type of ours that holds the type's values.
func (t Type) Field() tuple.Type { return tuple.Type{Kind: kinds[t.Kind].field} }

// IsNested reports whether the type's values hold others, and so are json.
func (t Type) IsNested() bool { return t.Kind >= List }

// KindFor returns the kind of column that is made for a field.
func KindFor(field tuple.Type) Kind {
	return map[tuple.Kind]Kind{
		tuple.KindString: Text, tuple.KindInt: BigInt, tuple.KindFloat: Double, tuple.KindDecimal: Decimal, tuple.KindBool: Boolean,
		tuple.KindDate: Date, tuple.KindTime: Timestamp, tuple.KindBytes: Blob, tuple.KindJSON: Text,
	}[field.Kind]
}

// Quote returns a name as CQL takes it, whatever it holds.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// UserType is a row of system_schema.types.
type UserType struct{ Names, Types []string }

// mostParts ends a cycle of user types, and keeps a type's size in bounds.
const mostParts = 20_000

// Parse reads a type as system_schema prints it.
func Parse(text string, users map[string]UserType) (Type, error) {
	p := parser{users: users}
	t, isType := p.whole(text)
	if !isType {
		return t, fmt.Errorf("the type %s is not known", tuple.Excerpt(text))
	}
	return t, nil
}

type parser struct {
	rest  string
	users map[string]UserType
	parts int
}

func (p *parser) whole(text string) (Type, bool) {
	outer := p.rest
	defer func() { p.rest = outer }()
	p.rest = text
	t, isType := p.next()
	return t, isType && p.rest == ""
}

func (p *parser) skip(sign string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " "), sign)
	return found
}

func (p *parser) word() string {
	p.skip("")
	end := strings.IndexAny(p.rest+" ", "<>, ")
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

// quoted reads what follows an opening quote.
func (p *parser) quoted(quote string) string {
	text, rest, _ := strings.Cut(p.rest, quote)
	if p.rest = rest; strings.HasPrefix(rest, quote) {
		p.skip(quote)
		return text + quote + p.quoted(quote)
	}
	return text
}

func (p *parser) next() (Type, bool) {
	if p.parts++; p.parts > mostParts {
		return Type{}, false
	}
	switch {
	case p.skip("'"):
		// It names a Java class, whose values only the server understands.
		p.quoted("'")
		return Type{Kind: Blob}, true
	case p.skip(`"`):
		return p.user(p.quoted(`"`))
	}
	name := p.word()
	generic := p.skip("<")
	if generic && name == "frozen" {
		t, isType := p.next()
		t.Frozen = true
		return t, isType && p.skip(">")
	}
	for kind := range User {
		if t := (Type{Kind: kind}); kind.String() == name && t.IsNested() == generic {
			if generic {
				return p.parameters(t)
			}
			return t, true
		}
	}
	t, isType := p.user(name)
	return t, isType && !generic
}

func (p *parser) parameters(t Type) (Type, bool) {
	for more := true; more; more = p.skip(",") {
		if t.Kind == Vector && len(t.Parts) == 1 {
			length, _ := strconv.ParseInt(p.word(), 10, 32)
			t.Length = int(length)
			break
		}
		part, isType := p.next()
		if t.Parts = append(t.Parts, part); !isType {
			return t, false
		}
	}
	want := map[Kind]int{List: 1, Set: 1, Vector: 1, Map: 2, Tuple: len(t.Parts)}[t.Kind]
	return t, p.skip(">") && len(t.Parts) == want && (t.Kind != Vector || t.Length > 0)
}

func (p *parser) user(name string) (Type, bool) {
	definition, known := p.users[name]
	t := Type{Kind: User, Names: definition.Names}
	for _, text := range definition.Types {
		part, isType := p.whole(text)
		if t.Parts = append(t.Parts, part); !isType {
			return t, false
		}
	}
	return t, known && len(t.Names) == len(t.Parts)
}
