package text

import (
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/internal/guardpage"
	"github.com/weir/weir/tuple"
)

func TestPlainNumbersAgreeWithTheirTwinAndStayInTheirPage(t *testing.T) {
	page, r := guardpage.New(t), rand.New(rand.NewPCG(5, 6))
	const count = 9
	for range 5000 {
		var in [count]string
		var ends [count]int
		for i := range in {
			s := randomText(r, "-", 3) + randomText(r, "00123456789", 18) + randomText(r, "....,-:/\xb0", 4) + randomText(r, "0123456789", 12)
			start := 100 * (i + 1)
			switch i {
			case count - 2:
				start = r.IntN(18)
			case count - 3:
				start = len(page) - len(s)
			}
			ends[i] = start + copy(page[start:], s)
			in[i] = tuple.View(page[start:ends[i]])
		}
		var digits [count]int64
		var places [count]uint8
		point := ".,"[r.IntN(2)]
		plainNumbers(in[:], digits[:], places[:], point)
		for i, s := range in {
			wantDigits, wantPlaces := plainNumber(s, point)
			mayLeave := len(s) > 16 || ends[i] <= 16 || wantPlaces == notPlain
			if (places[i] != notPlain || !mayLeave) && (places[i] != wantPlaces || digits[i] != wantDigits) {
				t.Fatalf("%q up to %d gives %d and %d, want %d and %d", s, ends[i], digits[i], places[i], wantDigits, wantPlaces)
			}
		}
	}
}

func TestEveryShortTextIsAPlainNumberOnlyForItsTwin(t *testing.T) {
	page, all := guardpage.New(t), []string{""}
	for i := 0; len(all[i]) < 6; i++ {
		for _, c := range "-.07x" {
			all = append(all, all[i]+string(c))
		}
	}
	var digits [4]int64
	var places [4]uint8
	for _, s := range all {
		s = tuple.View(page[100:][:copy(page[100:], s)])
		plainNumbers([]string{s, s, s, s}, digits[:], places[:], '.')
		wantDigits, wantPlaces := plainNumber(s, '.')
		for i := range places {
			if places[i] != wantPlaces || wantPlaces != notPlain && digits[i] != wantDigits {
				t.Fatalf("%q gives %d and %d, want %d and %d", s, digits, places, wantDigits, wantPlaces)
			}
		}
	}
}
