package cli

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable escapes whatever a terminal would obey rather than show, since names, paths and values come from files.
func printable(s string) string {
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

// printableLines is printable for a message of several lines. It indents the later ones, so that none can pass for a
// message of its own.
func printableLines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(strings.TrimLeft(line, "\t"))
	}
	return strings.Join(lines, "\n  ")
}
