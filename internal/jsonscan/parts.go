package jsonscan

import (
	"strings"
	"unicode/utf8"
)

// AppendCompact checks that src is one JSON value, and appends it without the white space between its parts.
func AppendCompact(dst []byte, src string) ([]byte, error) {
	start := SkipSpace(src, 0)
	end, err := SkipValue(src, start, 0)
	if err != nil {
		return dst, err
	}
	if rest := SkipSpace(src, end); rest < len(src) {
		return dst, Unexpected(src, rest, "the end")
	}
	if !utf8.ValidString(src) {
		return dst, ErrEncoding
	}
	return AppendValid(dst, src[start:end]), nil
}

// AppendValid is AppendCompact for a value that is known to be valid.
func AppendValid(dst []byte, value string) []byte {
	kept := 0
	for at := 0; at < len(value); {
		switch c := value[at]; {
		case c == '"':
			at, _, _ = SkipString(value, at)
		case c <= ' ':
			dst = append(dst, value[kept:at]...)
			at++
			kept = at
		default:
			at++
		}
	}
	return append(dst, value[kept:]...)
}

// Member returns the value of a key in a valid JSON object. Of a repeated key's values it returns the last.
func Member(value, key string) (member string, found bool) {
	if Peek(value, 0) != '{' {
		return "", false
	}
	if isPlainKey(key) && isFlat(value[1:]) {
		return flatMember(value, key)
	}
	for at := 1; ; {
		if at = SkipSpace(value, at); Peek(value, at) != '"' {
			return member, found
		}
		quoted, start, _ := SkipKey(value, at)
		end, _ := SkipValue(value, start, 0)
		if spells(quoted, key) {
			member, found = value[start:end], true
		}
		at = SkipSpace(value, end) + 1
	}
}

// isPlainKey reports whether a key, where it stands between quotes, can only be the whole of one string.
func isPlainKey(key string) bool {
	return key != "" && key[0] > ',' && key[0] != ':' && key[0]|0x20 != '}' && strings.IndexByte(key, '"') < 0
}

// flatMember searches an object that has no escapes and no other object in it, so that every key in its text is its own.
func flatMember(object, key string) (member string, found bool) {
	for at := 1; ; {
		start := strings.Index(object[at:], key)
		if start < 0 {
			return member, found
		}
		start += at
		if at = start + 1; object[start-1] != '"' || Peek(object, start+len(key)) != '"' {
			continue
		}
		if colon := SkipSpace(object, start+len(key)+1); Peek(object, colon) == ':' {
			start = SkipSpace(object, colon+1)
			at, _ = SkipValue(object, start, 0)
			member, found = object[start:at], true
		}
	}
}

// spells reports whether a JSON string's text is key.
func spells(quoted, key string) bool {
	inner := quoted[1 : len(quoted)-1]
	if len(inner) < len(key) {
		return false
	}
	if strings.IndexByte(inner, '\\') < 0 {
		return inner == key
	}
	return string(AppendUnquoted(make([]byte, 0, 64), quoted)) == key
}

// Element returns the element at an index, from 0, of a valid JSON array.
func Element(value string, index int) (string, bool) {
	if Peek(value, 0) != '[' || index < 0 {
		return "", false
	}
	element, next := nextElement(value, 1)
	for ; index > 0 && element != ""; index-- {
		element, next = nextElement(value, next)
	}
	return element, element != ""
}

// AppendElements appends the elements of a valid JSON value, and reports whether it is an array.
func AppendElements(dst []string, value string) ([]string, bool) {
	if Peek(value, 0) != '[' {
		return dst, false
	}
	for element, next := nextElement(value, 1); element != ""; element, next = nextElement(value, next) {
		dst = append(dst, element)
	}
	return dst, true
}

// nextElement returns the element at array[at], or "" if there are no more, and where the next one would be.
func nextElement(array string, at int) (element string, next int) {
	if at = SkipSpace(array, at); at >= len(array) || array[at] == ']' {
		return "", at
	}
	end := at + flatObjectLength(array[at:])
	if end == at {
		end, _ = SkipValue(array, at, 0)
	}
	return array[at:end], SkipSpace(array, end) + 1
}

// flatObjectLength returns the length of the valid object that starts some text, if it has no escapes, no other object and
// no brace in a string. Otherwise it may return 0.
func flatObjectLength(text string) int {
	if text[0] != '{' {
		return 0
	}
	inside, _, _ := strings.Cut(text[1:], "}")
	if !isFlat(inside) || strings.Count(inside, `"`)%2 != 0 {
		return 0
	}
	return min(len(inside)+2, len(text))
}

func isFlat(inside string) bool {
	return strings.IndexByte(inside, '{') < 0 && strings.IndexByte(inside, '\\') < 0
}
