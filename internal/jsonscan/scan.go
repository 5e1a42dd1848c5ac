// Package jsonscan checks JSON text and finds its parts, without building values. It takes RFC 8259 strictly.
package jsonscan

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// MaxDepth is the most arrays and objects that may be open at once.
const MaxDepth = 1000

// ErrTooDeep reports nesting beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON is nested deeper than %d levels", MaxDepth)

var errEncoding = errors.New("invalid JSON: the text is not valid UTF-8")

// Unexpected is the error for finding something other than want at src[at].
func Unexpected(src string, at int, want string) error {
	if at >= len(src) {
		return fmt.Errorf("invalid JSON: the text ends where %s should be", want)
	}
	for _, word := range [...]string{"NaN", "Infinity"} {
		if strings.HasPrefix(src[at:], word) {
			return fmt.Errorf("invalid JSON: %s at byte %d, which JSON has only as a string", word, at+1)
		}
	}
	found, _ := utf8.DecodeRuneInString(src[at:])
	return fmt.Errorf("invalid JSON: %q at byte %d, where %s should be", found, at+1, want)
}

// SkipSpace returns the first position from at on that holds no white space.
func SkipSpace(src string, at int) int {
	for uint(at) < uint(len(src)) && src[at] <= ' ' && isSpace(src[at]) {
		at++
	}
	return at
}

func isSpace(c byte) bool { return 1<<c&uint64(1<<' '|1<<'\t'|1<<'\r'|1<<'\n') != 0 }

// Peek returns src[at], or 0 past its end.
func Peek(src string, at int) byte {
	if uint(at) < uint(len(src)) {
		return src[at]
	}
	return 0
}

// SkipValue checks the value that starts at src[at], inside depth arrays and objects, and returns its end.
// Like the other Skip functions, it leaves checking the encoding to the caller.
func SkipValue(src string, at, depth int) (end int, err error) {
	switch Peek(src, at) {
	case '"':
		end, _, err = skipString(src, at)
		return end, err
	case '{':
		return skipContainer(src, at, depth, '}')
	case '[':
		return skipContainer(src, at, depth, ']')
	case 't':
		return skipWord(src, at, "true")
	case 'f':
		return skipWord(src, at, "false")
	case 'n':
		return skipWord(src, at, "null")
	}
	return skipNumber(src, at)
}

func skipContainer(src string, at, depth int, closer byte) (end int, err error) {
	if depth >= MaxDepth {
		return at, ErrTooDeep
	}
	if at = SkipSpace(src, at+1); Peek(src, at) == closer {
		return at + 1, nil
	}
	for {
		if closer == '}' {
			if _, at, err = SkipKey(src, at); err != nil {
				return at, err
			}
		}
		if at, err = SkipValue(src, at, depth+1); err != nil {
			return at, err
		}
		switch at = SkipSpace(src, at); Peek(src, at) {
		case ',':
			at = SkipSpace(src, at+1)
		case closer:
			return at + 1, nil
		default:
			return at, Unexpected(src, at, "a comma or "+string(closer))
		}
	}
}

// SkipKey checks the key and colon at src[at]. It returns the key in its quotes, and where its value starts.
func SkipKey(src string, at int) (quoted string, value int, err error) {
	if Peek(src, at) != '"' {
		return "", at, Unexpected(src, at, "a key in double quotes")
	}
	end, _, err := skipString(src, at)
	if err != nil {
		return "", end, err
	}
	colon := SkipSpace(src, end)
	if Peek(src, colon) != ':' {
		return "", colon, Unexpected(src, colon, "a colon")
	}
	return src[at:end], SkipSpace(src, colon+1), nil
}

func skipWord(src string, at int, word string) (end int, err error) {
	if end = at + len(word); end > len(src) || src[at:end] != word {
		return at, Unexpected(src, at, "a value")
	}
	return end, nil
}

func skipNumber(src string, at int) (end int, err error) {
	if Peek(src, at) == '-' {
		at++
	}
	if end = at + 1; Peek(src, at) != '0' {
		if end = skipDigits(src, at); end == at {
			return at, Unexpected(src, at, "a value")
		}
	}
	if Peek(src, end) == '.' {
		at = end + 1
		end = skipDigits(src, at)
	}
	if end > at && Peek(src, end)|0x20 == 'e' {
		if at = end + 1; Peek(src, at) == '+' || Peek(src, at) == '-' {
			at++
		}
		end = skipDigits(src, at)
	}
	if end == at {
		return at, Unexpected(src, at, "a digit")
	}
	return end, nil
}

func skipDigits(src string, at int) int {
	for uint(at) < uint(len(src)) && src[at]-'0' <= 9 {
		at++
	}
	return at
}
