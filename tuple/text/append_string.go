package text

import "unicode/utf8"

// AppendQuoted appends s as a JSON string. Each byte that is not valid UTF-8 becomes U+FFFD.
func AppendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for s != "" {
		// A word at a time while there is nothing to escape or check.
		n := min(len(s), 8)
		var w uint64
		if n == 8 {
			w = load8(s)
		} else {
			w = loadDigits(s)>>((64-8*uint(n))&63) ^ zeroChars
		}
		if (w|(w-' '*eachByte)|(w^'"'*eachByte-eachByte)|(w^'\\'*eachByte-eachByte))&highBits == 0 {
			dst, s = appendWord(dst, w, n), s[n:]
			continue
		}
		for end := len(s) - n; len(s) > end; {
			dst, s = appendCharacter(dst, s)
		}
	}
	return append(dst, '"')
}

var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

func appendCharacter(dst []byte, s string) (grown []byte, rest string) {
	const hex = "0123456789abcdef"
	switch c := s[0]; {
	case c >= utf8.RuneSelf:
		r, width := utf8.DecodeRuneInString(s)
		return utf8.AppendRune(dst, r), s[width:]
	case shortEscapes[c] != 0:
		return append(dst, '\\', shortEscapes[c]), s[1:]
	case c < ' ':
		return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), s[1:]
	default:
		return append(dst, c), s[1:]
	}
}
