package textio

import (
	"strings"
	"testing"
)

func TestEncodingsAsPeopleTypeThem(t *testing.T) {
	for right, spellings := range map[string]string{
		"utf-8":        "utf8 UTF8 UTF-8 utf_8 utf-8-sig UTF-8-BOM utf8mb4",
		"utf-16":       "utf16",
		"utf-16le":     "UTF-16LE utf16le utf-16-le utf_16_le Unicode ucs2",
		"utf-16be":     "utf16be",
		"windows-1252": "cp1252 CP-1252 Windows1252 win1252 1252 ANSI",
		"windows-1251": "cp1251",
		"windows-874":  "cp874",
		"iso-8859-1":   "latin1 latin-1 Latin_1 iso8859-1 ISO_8859_1 8859-1",
		"iso-8859-2":   "latin-2",
		"iso-8859-15":  "latin9 iso8859_15",
		"ibm850":       "cp850 cp-850",
		"us-ascii":     "ascii",
		"macintosh":    "macroman mac_roman",
		"shift_jis":    "shift-jis sjis cp932",
		"euc-kr":       "euc_kr",
		"koi8-r":       "koi8r",
	} {
		want, err := findEncoding(right)
		if err != nil {
			t.Fatal(err)
		}
		for typed := range strings.FieldsSeq(spellings) {
			if got, err := findEncoding(typed); err == nil && got != want || err != nil && !strings.HasSuffix(err.Error(), "IANA name, "+right) {
				t.Errorf("%s gives %v and %v, want %s", typed, got, err, right)
			}
		}
	}
	for typed, want := range map[string]string{"utf-32": "cannot be read", "german": "give an IANA name"} {
		if _, err := findEncoding(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", typed, err, want)
		}
	}
}
