package bytescan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// check compares every form of every routine with the plain way.
func check(t *testing.T, text string, b byte) {
	t.Helper()
	want := []int32{0}
	for i := range len(text) {
		if text[i] == b {
			want = append(want, int32(i+1))
		}
	}
	inEachForm(func(form string) {
		if got := Starts(nil, Masks(nil, text, b)); !slices.Equal(got, want) {
			t.Fatalf("%s: %q in %q: got %v, want %v", form, b, text, got, want)
		}
		got, found := NewSet(string([]byte{0xfe, b})).Append(make([]byte, 1, 256), text)
		if string(got[1:]) != text || found != (len(want) > 1 || strings.Contains(text, "\xfe")) {
			t.Fatalf("%s: appending %q gave %q, %v", form, text, got, found)
		}
		if got := ValidUTF8(text); got != utf8.ValidString(text) {
			t.Fatalf("%s: ValidUTF8(%q) = %v", form, text, got)
		}
	})
}

func TestAnyDensityAndLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text, spread := make([]byte, random.IntN(400)), 1+random.IntN(1<<random.IntN(9))
		for i := range text {
			text[i] = byte(random.IntN(spread))
		}
		check(t, string(text), byte(random.IntN(spread)))
	}
}

func TestUTF8AtEveryBoundary(t *testing.T) {
	edges := []byte{'a', 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xf0, 0xf1, 0xf4, 0xf5}
	for _, at := range []int{0, 14, 30, 60, 61, 62, 63, 125} {
		for _, first := range edges {
			for _, second := range edges {
				for _, rest := range []string{"", "\x80", "\xbf\x80", "\x80\x80\x80", "a\x80", "é"} {
					text := strings.Repeat("x", at) + string([]byte{first, second}) + rest
					check(t, text, first)
					check(t, text+strings.Repeat("x", 130), second)
				}
			}
		}
	}
}

func TestAppendNearPageEnds(t *testing.T) {
	pages := strings.Repeat(strings.Repeat("x", 40)+",", 250)
	for start := range len(pages) - 50 {
		check(t, pages[start:start+start%50], ',')
	}
}

func FuzzScan(f *testing.F) {
	f.Add(strings.Repeat("aé,€\n😀", 20), byte(','))
	f.Fuzz(check)
}
