package expr

import (
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestCaseMapsAgreeWithUnicodeOnEveryCharacter(t *testing.T) {
	var got []byte
	for _, m := range []caseMap{newCaseMap(unicode.ToLower, 'A', 'Z'), newCaseMap(unicode.ToUpper, 'a', 'z')} {
		for r := range rune(0x20000) {
			if got = m.append(got[:0], string(r)); utf8.ValidRune(r) && string(got) != string(m.convert(r)) {
				t.Fatalf("%U became %q", r, got)
			}
		}
	}
}
