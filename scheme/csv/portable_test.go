package csv_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/schemetest"
)

// comparePieces checks that text gives the same records, lines and bad records in pieces as it does whole.
func comparePieces(t *testing.T, body string, pieceSize uint16, variant uint8) {
	o := csv.Options{Comment: []string{"", "#"}[variant&1], Quote: []string{"", csv.NoQuote}[variant>>1&1], MaxRecord: int64(variant & 0xc0)}
	file := schemetest.File("in", []byte([]string{"a,b\n", "\xef\xbb\xbf\n\"a\n\",b\r\n", "a,b\r", "\xff\xfea\x00\n\x00"}[variant>>2&3]+body))
	s := []scheme.Scheme{csv.Scheme(o), csv.Scheme(o), lines.Scheme(lines.Options{Offset: "at", MaxRecord: o.MaxRecord}), jsonl.Scheme()}[variant>>4&3]
	whole, err := schemetest.Read(t.Context(), s, schemetest.Reading{}, file)
	cut, cutErr := schemetest.Read(t.Context(), s, schemetest.Reading{PieceSize: int64(pieceSize) + 1}, file)
	if got, want := fmt.Sprint(cut), fmt.Sprint(whole); got != want || (err == nil) != (cutErr == nil) {
		t.Fatalf("%.500q as %s in pieces of %d:\n got %.900s, %v\nwant %.900s, %v", body, s, int(pieceSize)+1, got, cutErr, want, err)
	}
}

func TestPiecesHoldEachRecordOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for i := range 768 {
		comparePieces(t, jumble(random, pieces, random.IntN(60)), uint16(random.IntN(4<<random.IntN(5))), uint8(i))
	}
}

func TestARecordMaySpanSeveralPieces(t *testing.T) {
	long := `1,"` + strings.Repeat("2,looks like a record\n", 20_000) + "\"\n"
	comparePieces(t, "0,x\n"+long+"bad\n"+long+"3,y", 60_000, 0)
}

func FuzzPieces(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 16 {
		f.Add(jumble(random, pieces, 40), uint16(i), uint8(i*17))
	}
	f.Fuzz(comparePieces)
}
