package label

import "testing"

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`März, "東京" \d`:      `März, "東京" \d`,
		"\x1b]0;title\x07":   `\x1b]0;title\a`,
		"a\r\nb":             `a\r\nb`,
		"\u009b2J \x9b2J":    `\u009b2J \x9b2J`,
		"right\u202eto left": `right\u202eto left`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %s, want %s", text, got, want)
		}
	}
}
