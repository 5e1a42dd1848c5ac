package short

import (
	"encoding/binary"
	"testing"

	"github.com/weir/weir/internal/guardpage"
	"github.com/weir/weir/tuple"
)

func TestLoadStaysOnItsPageAndPadsWithZeros(t *testing.T) {
	page := guardpage.New(t)
	for i := range page {
		page[i] = byte(i) | 1
	}
	loaded := 0
	for start := len(page) - 40; start <= len(page); start++ {
		for end := start; end <= len(page); end++ {
			s := tuple.View(page[start:end])
			if !CanLoad(s) {
				continue
			}
			var want [Most]byte
			copy(want[:], s)
			if first, second := Load(s); first != binary.LittleEndian.Uint64(want[:]) || second != binary.LittleEndian.Uint64(want[8:]) {
				t.Fatalf("%q gave %x and %x", s, first, second)
			}
			loaded++
		}
	}
	if loaded != 25*Most {
		t.Errorf("%d strings could be loaded", loaded)
	}
}
