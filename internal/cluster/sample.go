package cluster

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// longestBound keeps samples small. The start of a key is as good a bound as the whole.
const longestBound = 1 << 10

// sample is some keys of a total order, each with the number of records that it stands for.
type sample []weighted

type weighted struct {
	Key    string
	Weight float64
}

// sampler keeps the keys with the least hashes, and counts their records. So its sample depends on the set of records
// alone, and a task that runs again gives the same one.
type sampler struct {
	hasher
	encoder *sortkey.Encoder
	most    int
	limit   uint64
	kept    map[uint64]*weighted
}

// orderOf returns the order of a shuffle by range.
func orderOf(shuffle *plan.Element) []sortkey.Part {
	var parts []sortkey.Part
	for _, name := range shuffle.Operator.(plan.Shuffle).Keys {
		descends := false
		if shuffle.Fields.Index(name) < 0 {
			name, descends = strings.CutPrefix(name, "-")
		}
		at := shuffle.Fields.Index(name)
		parts = append(parts, sortkey.Part{Position: at, Type: shuffle.Fields[at].Type, Descending: descends})
	}
	return parts
}

// newSampler returns one of so many that find the bounds of so many partitions.
func newSampler(shuffle *plan.Element, seed uint64, samplers, partitions int) *sampler {
	const forEachPartition = 500
	order := orderOf(shuffle)
	s := &sampler{
		hasher: hasher{seed: seed}, encoder: sortkey.NewEncoder(order), most: max(forEachPartition*partitions/samplers, 20),
		limit: math.MaxUint64, kept: map[uint64]*weighted{},
	}
	for _, part := range order {
		s.keys = append(s.keys, part.Position)
	}
	return s
}

func (s *sampler) add(b *tuple.Batch) error {
	var keys *tuple.Column
	for row, hash := range s.hash(b) {
		if hash > s.limit {
			continue
		}
		if s.kept[hash] == nil {
			if keys == nil {
				keys = s.encoder.Encode(b)
			}
			key := keys.Strings[row]
			s.kept[hash] = &weighted{Key: strings.Clone(key[:min(len(key), longestBound)])}
		}
		s.kept[hash].Weight++
	}
	if len(s.kept) > 2*s.most {
		s.thin()
	}
	return nil
}

func (s *sampler) thin() {
	if hashes := slices.Sorted(maps.Keys(s.kept)); len(hashes) > s.most {
		s.limit = hashes[s.most-1]
		maps.DeleteFunc(s.kept, func(hash uint64, _ *weighted) bool { return hash > s.limit })
	}
}

func (s *sampler) sample() sample {
	s.thin()
	var taken sample
	for _, hash := range slices.Sorted(maps.Keys(s.kept)) {
		taken = append(taken, weighted{s.kept[hash].Key, s.kept[hash].Weight * math.MaxUint64 / (float64(s.limit) + 1)})
	}
	return taken
}

// bounds returns the first key of each partition but the first. There may be fewer.
func (s sample) bounds(partitions int) []string {
	slices.SortStableFunc(s, func(a, b weighted) int { return strings.Compare(a.Key, b.Key) })
	var total, before float64
	for _, w := range s {
		total += w.Weight
	}
	var bounds []string
	for _, w := range s {
		if next := len(bounds) + 1; next < partitions && before+w.Weight/2 >= total*float64(next)/float64(partitions) {
			bounds = append(bounds, w.Key)
		}
		before += w.Weight
	}
	return bounds
}

func routeByRange(shuffle *plan.Element, bounds []string) router {
	encoder := sortkey.NewEncoder(orderOf(shuffle))
	return func(b *tuple.Batch, to []int32) {
		for row, key := range encoder.Encode(b).Strings {
			partition, isBound := slices.BinarySearch(bounds, key)
			if to[row] = int32(partition); isBound {
				to[row]++
			}
		}
	}
}
