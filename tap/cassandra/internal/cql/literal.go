package cql

import (
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// appendLiteral checks our JSON against a type, so that the server refuses none, and appends it in Cassandra's dialect.
func appendLiteral(dst []byte, t *Type, value string) ([]byte, error) {
	if !t.IsNested() {
		return appendScalarLiteral(dst, t, value)
	}
	if t.Kind == Map || t.Kind == User {
		return appendObjectLiteral(dst, t, value)
	}
	elements, isArray := jsonscan.AppendElements(nil, value)
	if !isArray {
		return dst, fmt.Errorf("does not fit a %s, which takes an array", t.Kind)
	}
	if want := max(len(t.Parts), t.Length); t.Kind > Map && len(elements) != want {
		return dst, fmt.Errorf("has %d elements for a %s of %d", len(elements), t.Kind, want)
	}
	dst = append(dst, '[')
	for i, element := range elements {
		var err error
		if dst, err = t.appendPart(dst, i%len(t.Parts), element); err != nil {
			return dst, err
		}
		dst = append(dst, ',')
	}
	return closed(dst, ']'), nil
}

func closed(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

func (t *Type) appendPart(dst []byte, part int, value string) ([]byte, error) {
	switch {
	case value != "null":
		return appendLiteral(dst, &t.Parts[part], value)
	case t.Kind == Tuple || t.Kind == User:
		return append(dst, value...), nil
	}
	return dst, fmt.Errorf("has a null in a %s, which cannot hold one", t.Kind)
}

func appendObjectLiteral(dst []byte, t *Type, value string) ([]byte, error) {
	if value[0] != '{' {
		return dst, fmt.Errorf("does not fit a %s, which takes an object", t.Kind)
	}
	dst = append(dst, '{')
	for at := 1; jsonscan.Peek(value, at) == '"'; {
		quoted, start, keyErr := jsonscan.SkipKey(value, at)
		end, err := jsonscan.SkipValue(value, start, 0)
		if err = errors.Join(keyErr, err); err != nil {
			return dst, err
		}
		part := 1
		if name := string(jsonscan.AppendUnquoted(nil, quoted)); t.Kind == Map {
			dst, err = appendKeyLiteral(dst, &t.Parts[0], quoted, name)
		} else if part = slices.Index(t.Names, name); part < 0 {
			err = fmt.Errorf("has the key %s, which is no field of its user type", tuple.Excerpt(name))
		} else {
			// The server takes off the outer quotes, and leaves any others as they are.
			dst = text.AppendQuoted(dst, `"`+name+`"`)
		}
		if err == nil {
			dst, err = t.appendPart(append(dst, ':'), part, value[start:end])
		}
		if err != nil {
			return dst, err
		}
		dst, at = append(dst, ','), end+1
	}
	return closed(dst, '}'), nil
}

func appendKeyLiteral(dst []byte, t *Type, quoted, key string) ([]byte, error) {
	if !t.IsNested() {
		return appendScalarLiteral(dst, t, quoted)
	}
	compact := jsontext.Value(key)
	if compact.Compact() != nil {
		return dst, fmt.Errorf("has the key %s, which is not the JSON of a %s", tuple.Excerpt(key), t.Kind)
	}
	literal, err := appendLiteral(nil, t, string(compact))
	return text.AppendQuoted(dst, string(literal)), err
}

// appendScalarLiteral gives every value as a string, since the server would read a number through a double.
func appendScalarLiteral(dst []byte, t *Type, value string) ([]byte, error) {
	spelt := value
	switch value[0] {
	case '[', '{':
		return dst, fmt.Errorf("has %s where its column takes a single %s", tuple.Excerpt(value), t.Kind)
	case '"':
		spelt = string(jsonscan.AppendUnquoted(nil, value))
	}
	column := oneRow(t.Field())
	parser, err := text.NewParser(tuple.Declare("", t.Field()), text.Marks{})
	if err != nil {
		return dst, err
	}
	if parser.ParseValue(spelt, column, 0) != nil || column.IsNull(0) && t.Kind != Blob {
		return dst, fmt.Errorf("has %s, which is no %s", tuple.Excerpt(spelt), t.Kind)
	}
	var data, literal []byte
	if !column.IsNull(0) {
		if data, err = Encode(nil, t, column, 0); err != nil {
			return dst, fmt.Errorf("has %s, which %w", tuple.Excerpt(spelt), err)
		}
	}
	switch {
	case t.Kind == Blob:
		literal = hex.AppendEncode([]byte("0x"), data)
	case t.Kind == Timestamp:
		literal = appendInteger(nil, data)
	case t.Kind == Float || t.Kind == Double:
		literal = []byte(strings.Replace(string(text.Append(nil, column, 0)), "Inf", "Infinity", 1))
	case t.Kind >= Time:
		literal, err = appendSpelling(nil, t.Kind, data)
	default:
		literal = text.Append(nil, column, 0)
	}
	return text.AppendQuoted(dst, string(literal)), err
}
