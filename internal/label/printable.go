package label

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable escapes whatever a terminal would obey or XML forbids, since names, paths and values come from files.
func Printable(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		character := s[:size]
		if r == utf8.RuneError && size == 1 || !unicode.IsGraphic(r) {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		out.WriteString(character)
		s = s[size:]
	}
	return out.String()
}
