package jsonscan

import (
	"math/bits"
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
		return dst, errEncoding
	}
	return AppendValid(dst, src[start:end]), nil
}

// AppendValid is AppendCompact for a value that is known to be valid.
func AppendValid(dst []byte, value string) []byte {
	kept := 0
	for at := 0; at < len(value); {
		switch c := value[at]; {
		case c == '"':
			at, _, _ = skipString(value, at)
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
	start, c := 1, newCutter(value)
	for c.next() {
		for commas := c.commas; commas != 0; commas &= commas - 1 {
			end := c.at + bits.TrailingZeros64(commas)
			if colon := start + len(key) + 2; colon < end && value[colon] == ':' && value[colon-1] == '"' && value[start+1:colon-1] == key {
				member = value[colon+1 : end]
			}
			start = end + 1
		}
	}
	// A key with a quote may have matched more than a key.
	if c.gaveUp || member != "" && strings.IndexByte(key, '"') >= 0 {
		return walkToMember(value, key)
	}
	return member, member != ""
}

func walkToMember(value, key string) (member string, found bool) {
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
	start, c := 1, newCutter(value)
	for c.next() {
		for commas := c.commas; commas != 0; commas &= commas - 1 {
			if end := c.at + bits.TrailingZeros64(commas); end > start {
				dst, start = append(dst, value[start:end]), end+1
			}
		}
	}
	for element, next := nextElement(value, start); element != ""; element, next = nextElement(value, next) {
		dst = append(dst, element)
	}
	return dst, true
}

// nextElement returns the element at array[at], or "" if there are no more, and where the next one would be.
func nextElement(array string, at int) (element string, next int) {
	if at = SkipSpace(array, at); at >= len(array) || array[at] == ']' {
		return "", at
	}
	end, _ := SkipValue(array, at, 0)
	return array[at:end], SkipSpace(array, end) + 1
}
