package op

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// Sample keeps all the records of about that fraction of the keys. A hash chooses them, so they are the same in
// every run with that seed. With no keys, it uses all of the fields.
func Sample(fraction float64, seed int64, keys ...string) Function {
	return Function{Label: fmt.Sprintf("sample %v of %s seed %d", fraction, label.List(keys), seed), Bind: func(arguments tuple.Fields) (Bound, error) {
		if !(fraction >= 0 && fraction <= 1) {
			return Bound{}, fmt.Errorf("a sample's fraction must be from 0 to 1, not %v", fraction)
		}
		positions, err := namedOrAll(arguments, keys)
		return Bound{Takes: positions, Always: true, Start: func(Worker, []bool) (Kernel, error) {
			encoder := sortkey.NewEncoder(sortkey.Ascending(arguments, positions))
			var digest xxhash.Digest
			var rows []int32
			return func(in *tuple.Batch, out Output) error {
				rows = rows[:0]
				for row, key := range encoder.Encode(in).Strings {
					digest.ResetWithSeed(uint64(seed))
					_, _ = digest.WriteString(key)
					if float64(digest.Sum64()>>11) < fraction*(1<<53) {
						rows = append(rows, int32(row))
					}
				}
				return keepRows(in, rows, out)
			}, nil
		}}, err
	}}
}
