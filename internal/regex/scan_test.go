package regex

import (
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/internal/guardpage"
	"github.com/weir/weir/tuple"
)

func TestScansAgreeWithTheirTwinsAndStayInTheirPage(t *testing.T) {
	page, r := guardpage.New(t), rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		sc := newScanner(byteSet{ascii: [2]uint64{r.Uint64(), r.Uint64()}, high: r.IntN(2) == 0})
		size := r.IntN(140)
		start := []int{r.IntN(3), len(page) - size - r.IntN(3), r.IntN(len(page) - size)}[r.IntN(3)]
		text, members := page[start:start+size], r.IntN(2*size+1)
		for i := range text {
			for text[i] = byte(r.Uint32()); i < members && !sc.has[text[i]]; {
				text[i] = byte(r.Uint32())
			}
		}
		s := tuple.View(text)
		if got, want := span(sc, s), portableSpan(sc, s); got != want {
			t.Fatalf("span of %q at %d is %d, want %d", s, start, got, want)
		}
		s = s[max(0, size-maskBytes):]
		gotMembers, gotHigh := masks(sc, s)
		if wantMembers, wantHigh := portableMasks(sc, s); gotMembers != wantMembers || gotHigh != wantHigh {
			t.Fatalf("masks of %q at %d are %x and %x, want %x and %x", s, start, gotMembers, gotHigh, wantMembers, wantHigh)
		}
	}
}
