package memory

import "testing"

func TestTouchReadsEveryLineOfASpanAndStaysInside(t *testing.T) {
	data := make([]byte, 1024)
	for i := range data {
		data[i] = 1
	}
	for span, reads := range map[uintptr]byte{0: 1, 8: 2, 64: 2, 72: 3, 200: 5} {
		if got := touch(data, []uint32{3, 127, 5000}, 8, span); got != 3*reads {
			t.Errorf("a span of %d bytes made %d reads, want %d", span, got, 3*reads)
		}
	}
}

func TestPrefetchChangesNothingWhereverItPoints(t *testing.T) {
	words := Make[uint64](hugePage)
	words[7] = 9
	Prefetch(words, []uint32{7, 1<<32 - 1}, 20)
	Prefetch(words, []int{7, 1 << 30}, 1)
	Prefetch(words, []int{}, 1)
	if words[7] != 9 {
		t.Error("the array changed")
	}
}
