package op

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weir/weir/tuple"
)

const (
	// mostSorted is the most values that are quicker to sort than to count.
	mostSorted = 32
	// bucketBits is the most bits of the values that one pass settles.
	bucketBits = 11
)

// valuePasses passes the same values to each, some at a time, whenever it is called.
type valuePasses func(each func([]uint64)) error

// selector finds the values of some ranks, without sorting all. It counts them in buckets of equal width, and goes on with
// the bucket that has the rank. So no input takes more than a few passes, and the values need not fit in memory.
type selector struct {
	count int
	// held has the values if passes is nil.
	held   []uint64
	passes valuePasses
	all    span
	// candidates are those of one bucket.
	candidates []uint64
	buckets    [1 << bucketBits]int
}

// span is the values from least to greatest. It is empty if they are the wrong way round.
type span struct{ least, greatest uint64 }

var noValues = span{least: math.MaxUint64}

func (s span) with(values []uint64) span {
	for _, v := range values {
		s = span{min(s.least, v), max(s.greatest, v)}
	}
	return s
}

// hold starts on values in memory, which it may reorder.
func (s *selector) hold(values []uint64) {
	s.count, s.held, s.passes, s.all = len(values), values, nil, noValues.with(values)
	if len(values) <= mostSorted {
		slices.Sort(values)
	}
}

// survey starts on values that must be read again for each pass.
func (s *selector) survey(passes valuePasses) error {
	s.count, s.held, s.passes, s.all = 0, nil, passes, noValues
	return passes(func(some []uint64) { s.count, s.all = s.count+len(some), s.all.with(some) })
}

// neighbours returns the value of a rank, from 0, and that of the next rank, which means nothing if there is none.
func (s *selector) neighbours(rank int) (low, high uint64, err error) {
	if s.count <= mostSorted && s.passes == nil {
		return s.held[rank], s.held[min(rank+1, s.count-1)], nil
	}
	n := narrowing{selector: s, within: s.all, rank: rank, count: s.count, next: math.MaxUint64}
	values := s.held
	if s.passes != nil {
		if values, err = n.narrowPasses(); err != nil {
			return 0, 0, err
		}
	}
	for n.within.least < n.within.greatest && n.count > mostSorted {
		n.startCounting()
		n.countBuckets(values)
		n.chooseBucket()
		s.candidates = tuple.Resize(s.candidates, n.count+1)
		values = s.candidates[:n.keep(s.candidates, values)]
		n.within = noValues.with(values)
	}
	if low, high = n.within.least, n.within.least; n.within.least < n.within.greatest {
		slices.Sort(values)
		low, high = values[n.rank], values[min(n.rank+1, n.count-1)]
	}
	if n.rank+1 == n.count {
		high = n.next
	}
	return low, high, nil
}

// narrowing is the search for one rank among the count values within a span.
type narrowing struct {
	*selector
	within      span
	rank, count int
	// next is the least value that has been seen above the span.
	next  uint64
	shift uint
}

// narrowPasses narrows the span until its values are all the same, or few enough to be returned.
func (n *narrowing) narrowPasses() ([]uint64, error) {
	for n.within.least < n.within.greatest && n.count > mostHeldValues {
		n.startCounting()
		if err := n.passes(n.countBuckets); err != nil {
			return nil, err
		}
		n.chooseBucket()
	}
	kept := n.candidates[:0]
	err := n.passes(func(some []uint64) {
		if n.count > mostHeldValues {
			kept = kept[:0]
		}
		kept = slices.Grow(kept, len(some)+1)
		kept = kept[:len(kept)+n.keep(kept[len(kept):cap(kept)], some)]
	})
	n.candidates = kept
	return kept, err
}

func (n *narrowing) startCounting() {
	width := n.within.greatest - n.within.least
	n.shift = uint(max(bits.Len64(width)-min(bits.Len(uint(n.count)), bucketBits), 0))
	clear(n.buckets[:width>>n.shift+1])
}

func (n *narrowing) countBuckets(values []uint64) {
	buckets, least, width, shift := &n.buckets, n.within.least, n.within.greatest-n.within.least, n.shift%64
	for _, v := range values {
		if v-least <= width {
			buckets[(v-least)>>shift%(1<<bucketBits)]++
		}
	}
}

func (n *narrowing) chooseBucket() {
	bucket := 0
	for ; n.rank >= n.buckets[bucket]; bucket++ {
		n.rank -= n.buckets[bucket]
	}
	least := n.within.least + uint64(bucket)<<n.shift
	n.count, n.within = n.buckets[bucket], span{least, least + min(1<<n.shift-1, n.within.greatest-least)}
}

// keep copies the values within the span to dst, which may be values, and must have room for one more.
func (n *narrowing) keep(dst, values []uint64) (count int) {
	least, greatest, next := n.within.least, n.within.greatest, n.next
	for _, v := range values {
		dst[count] = v
		count += oneIf(v-least <= greatest-least)
		next = min(next, v|-uint64(oneIf(v <= greatest)))
	}
	n.next = next
	return count
}
