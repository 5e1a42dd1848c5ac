package jsonscan

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// skipString checks the string whose opening quote is src[at]. It returns its end, and whether it has escapes.
func skipString(src string, at int) (end int, escaped bool, err error) {
	for at++; ; escaped = true {
		switch at = skipPlain(src, at); Peek(src, at) {
		case '"':
			return at + 1, escaped, nil
		case '\\':
			length := escapeLength(src[at:])
			if length == 0 {
				return at, escaped, Unexpected(src, at+1, `an escape such as \n or \u00e9`)
			}
			// Programs that write only ASCII put one escape after another.
			for at += length; Peek(src, at) == '\\'; at += 6 {
				if _, isUnit := codeUnit(src[at:]); !isUnit {
					break
				}
			}
		default:
			return at, escaped, Unexpected(src, at, "an escape or a closing quote")
		}
	}
}

// skipPlain returns the position of the next quote, backslash or control character, or the end of src.
func skipPlain(src string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(src); at += 8 {
		word := binary.LittleEndian.Uint64(tuple.ViewBytes(src[at:]))
		// Flipping bit 1 puts the quote just above the control characters, so one subtraction finds both.
		low, backslash := (word^ones*2)-ones*0x21, (word^ones*'\\')-ones
		if found := (low | backslash) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	for at < len(src) && src[at] >= ' ' && src[at] != '"' && src[at] != '\\' {
		at++
	}
	return at
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escapeLength returns the length of the escape that s starts with, or 0 if it is not valid.
func escapeLength(s string) int {
	if unescaped[Peek(s, 1)] != 0 {
		return 2
	}
	if _, ok := codeUnit(s); ok {
		return 6
	}
	return 0
}

// hexDigits has the value of each hexadecimal digit, and -1 for other bytes.
var hexDigits = func() (values [256]int8) {
	for c := range values {
		values[c] = int8(max(strings.IndexByte("0123456789abcdef", byte(c)), strings.IndexByte("0123456789ABCDEF", byte(c))))
	}
	return values
}()

// codeUnit reads the \uXXXX that s starts with.
func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit := rune(hexDigits[s[2]])<<12 | rune(hexDigits[s[3]])<<8 | rune(hexDigits[s[4]])<<4 | rune(hexDigits[s[5]])
	return max(0, unit), unit >= 0
}

// AppendUnquoted appends the text of a valid JSON string. Half of a surrogate pair becomes U+FFFD.
func AppendUnquoted(dst []byte, quoted string) []byte {
	for s := quoted[1 : len(quoted)-1]; ; {
		at := strings.IndexByte(s, '\\')
		if at < 0 {
			return append(dst, s...)
		}
		dst, s = append(dst, s[:at]...), s[at:]
		r, isUnit := codeUnit(s)
		if !isUnit {
			dst, s = append(dst, unescaped[s[1]]), s[2:]
			continue
		}
		s = s[6:]
		if low, _ := codeUnit(s); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, s = utf16.DecodeRune(r, low), s[6:]
		}
		dst = utf8.AppendRune(dst, r)
	}
}
