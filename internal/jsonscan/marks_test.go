package jsonscan

import (
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/internal/guardpage"
	"github.com/weir/weir/tuple"
)

func TestMarksOfEveryByteUpToAPagesEnd(t *testing.T) {
	page, random := guardpage.New(t), rand.New(rand.NewPCG(1, 2))
	for i := range page {
		page[i] = byte(random.Uint32())
	}
	for at := range page {
		block := tuple.View(page[at:min(at+1+at%blockSize, len(page))])
		var fastest, portable marks
		fastest.find(block)
		portable.findPortable(block)
		for i, c := range []byte(block) {
			want := [...]bool{c == '"', c == ',', c == '{' || c == '[', c == '}' || c == ']', c == '\\', c <= ' '}
			for _, m := range []marks{fastest, portable} {
				for kind, mask := range [...]uint64{m.quotes, m.commas, m.opens, m.closes, m.backslashes, m.blanks} {
					if mask>>i&1 != one(want[kind]) {
						t.Fatalf("byte %d of %q is wrong in mark %d of %x", i, block, kind, m)
					}
				}
			}
		}
	}
}
