package text

import (
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/internal/guardpage"
	"github.com/weir/weir/tuple"
)

func TestPlainNumbersAgreeWithTheirTwinAndStayInTheirPage(t *testing.T) {
	page, r := guardpage.New(t), rand.New(rand.NewPCG(5, 6))
	for range 30000 {
		s := randomText(r, "-", 3) + randomText(r, "00123456789", 18) + randomText(r, "....,-:/\xb0", 4) + randomText(r, "0123456789", 12)
		start := []int{r.IntN(18), len(page) - len(s), 100}[r.IntN(3)]
		in, point := []string{tuple.View(page[start : start+copy(page[start:], s)])}, ".,"[r.IntN(2)]
		var digits, wantDigits [1]int64
		var places, wantPlaces [1]uint8
		plainNumbers(in, digits[:], places[:], point)
		portablePlainNumbers(in, wantDigits[:], wantPlaces[:], point)
		mayLeave := len(s) > 16 || start+len(s) <= 16 || wantPlaces[0] == notPlain
		if (places[0] != notPlain || !mayLeave) && (places != wantPlaces || digits != wantDigits) {
			t.Fatalf("%q at %d gives %d and %d, want %d and %d", s, start, digits, places, wantDigits, wantPlaces)
		}
	}
}
