package csv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/schemetest"
)

// compareCuts checks that text gives the same records and bad records, at the same lines, if it is read as it grows.
// It grows by a step at most so many times, and then to its end.
func compareCuts(t *testing.T, body string, step, variant uint8, steps int) {
	// Skip and Delimiter are set, since the hints about them depend on how much of a file there is.
	s := csv.Scheme(csv.Options{Skip: new(0), Delimiter: ",", Comment: []string{"", "#"}[variant&1], Encoding: []string{"", "latin1"}[variant>>1&1]})
	if variant&3 == 3 {
		s = lines.Scheme(lines.Options{Offset: "at"})
	}
	header := []string{"a,b\n", "\xef\xbb\xbf\n\"a\n\",b\r\n"}[variant>>2&1]
	text := []byte(header + body)
	want, err := schemetest.Read(t.Context(), s, schemetest.Reading{}, schemetest.File("in", text))
	if err != nil {
		return
	}
	var got schemetest.Result
	var from scheme.Position
	for size := len(header) - 1; size < len(text); steps-- {
		if size = min(size+1+int(step), len(text)); steps == 0 {
			size = len(text)
		}
		file := schemetest.File("in", text[:size])
		if variant&8 > 0 {
			file.Seek = nil
		}
		cut, err := s.(scheme.Follower).Cut(t.Context(), file, from, size == len(text))
		if err != nil {
			t.Fatal(err)
		}
		file.Range, from = &scheme.Range{From: cut.Start, To: cut.End.Offset}, cut.End
		part, err := schemetest.Read(t.Context(), s, schemetest.Reading{PieceSize: int64(variant >> 4)}, file)
		if err != nil {
			t.Fatal(err)
		}
		got.Rows, got.Places, got.Rejected = append(got.Rows, part.Rows...), append(got.Places, part.Places...), append(got.Rejected, part.Rejected...)
	}
	if got, want := fmt.Sprint(got.Rows, got.Places, got.Rejected), fmt.Sprint(want.Rows, want.Places, want.Rejected); got != want {
		t.Fatalf("%.500q as %s in steps of %d:\n got %.900s\nwant %.900s", text, s, int(step)+1, got, want)
	}
}

func TestCutsHoldEachRecordOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for i := range 256 {
		compareCuts(t, jumble(random, pieces, random.IntN(30)), uint8(random.IntN(24)), uint8(i), math.MaxInt)
	}
}

// The seeds are short and the steps few, as the fuzzer tries each part of a new input to make it smaller.
func FuzzCuts(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range 16 {
		f.Add(jumble(random, pieces, 5), uint8(i%4), uint8(i*17))
	}
	f.Fuzz(func(t *testing.T, body string, step, variant uint8) { compareCuts(t, body, step, variant, 2) })
}
