package op

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectorAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	shapes := map[string]func() uint64{
		"any bits":   r.Uint64,
		"one value":  func() uint64 { return 7 },
		"two ends":   func() uint64 { return -r.Uint64N(2) },
		"few values": func() uint64 { return r.Uint64N(5) << 40 },
		"long tail":  func() uint64 { return r.Uint64() >> r.UintN(64) },
		"at the top": func() uint64 { return math.MaxUint64 - r.Uint64N(3000) },
		"one giant":  func() uint64 { return 1<<63 + r.Uint64N(100)/99*r.Uint64() },
	}
	var s selector
	for name, next := range shapes {
		for _, count := range []int{1, 2, mostSorted, mostSorted + 1, 1000, 3 * mostHeldValues} {
			values := make([]uint64, count)
			for i := range values {
				values[i] = next()
			}
			sorted := slices.Sorted(slices.Values(values))
			edge, _ := slices.BinarySearch(sorted, sorted[count-1])
			check := func(how string) {
				for _, rank := range []int{0, max(edge-1, 0), count / 2, r.IntN(count), count - 1} {
					low, high, err := s.neighbours(rank)
					if err != nil || s.count != count || low != sorted[rank] || rank+1 < count && high != sorted[rank+1] {
						t.Fatalf("%s, %s: rank %d of %d gives %d and %d (%v), not %v", name, how, rank, count, low, high, err, sorted[rank:min(rank+2, count)])
					}
				}
			}
			s.hold(values)
			check("in memory")
			if err := s.survey(func(each func([]uint64)) error {
				for some := range slices.Chunk(values, 700) {
					each(some)
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			check("in passes")
		}
	}
}
