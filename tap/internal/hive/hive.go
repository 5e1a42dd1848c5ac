// Package hive writes and reads the names of key=value folders as Hive does.
package hive

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	null = "__HIVE_DEFAULT_PARTITION__"
	// longestName is the limit of the usual file systems, in bytes.
	longestName = 255
)

// Pair is what a folder's name says.
type Pair struct {
	Key, Value string
	Null       bool
}

// AppendName appends the name of the folder for a pair. If that would not read back the same, the error gives the
// reason as the end of a sentence about the value.
func AppendName(dst []byte, p Pair) ([]byte, error) {
	start, key := len(dst), p.Key
	if key != "" && (key[0] == '_' || key[0] == '.') { // Readers would pass over the folder.
		dst, key = appendEscape(dst, key[0]), key[1:]
	}
	dst = append(appendEscaped(dst, key), '=')
	switch {
	case p.Null:
		dst = append(dst, null...)
	case p.Value == null:
		return dst, errors.New("would be read back from a folder's name as null")
	case !utf8.ValidString(p.Value):
		return dst, errors.New("is not valid UTF-8, so it cannot name a folder")
	default:
		dst = appendEscaped(dst, p.Value)
	}
	if len(dst)-start > longestName {
		return dst, errors.New("is too long to name a folder")
	}
	return dst, nil
}

func appendEscaped(dst []byte, s string) []byte {
	for i := range len(s) {
		c := s[i]
		special := c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0
		if special || runtime.GOOS == "windows" && (strings.IndexByte(" <>|", c) >= 0 || c == '.' && i == len(s)-1) {
			dst = appendEscape(dst, c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func appendEscape(dst []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, '%', digits[c>>4], digits[c&15])
}

// Parse reads a folder's name, if it has the form key=value.
func Parse(name string) (p Pair, ok bool) {
	key, value, found := strings.Cut(name, "=")
	if !found || key == "" {
		return Pair{}, false
	}
	if value == null {
		return Pair{Key: unescape(key), Null: true}, true
	}
	return Pair{Key: unescape(key), Value: unescape(value)}, true
}

// unescape keeps a percent sign that starts no escape, as in a folder that someone named by hand.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	plain := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}
