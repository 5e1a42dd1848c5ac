package tap_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
)

func TestSample(t *testing.T) {
	type record struct {
		ID   int64
		Note string
	}
	for _, c := range []struct {
		name    string
		scheme  scheme.Scheme
		records int
		// factor is how far off the count may be.
		factor float64
	}{
		{"small.csv", csv.Scheme(), 100, 1}, {"small.csv.gz", csv.Scheme(), 100, 1}, {"large.csv", csv.Scheme(), 30_000, 1.05},
		{"large.jsonl", jsonl.Scheme(), 30_000, 1.05}, {"large.csv.gz", csv.Scheme(), 30_000, 2}, {"large.parquet", parquet.Scheme(), 30_000, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			var records []record
			for i := range int64(c.records) {
				records = append(records, record{1_000_000 + i*7919%1_000_000, "a note"})
			}
			files := tap.Files(filepath.Join(t.TempDir(), c.name), c.scheme)
			flow, err := weir.Bind(weir.Source("in", values.From(records)), weir.Sink(weir.NewPipe("in"), files), weir.Workers(1))
			must(t, err)
			_, err = flow.Run(t.Context())
			must(t, err)
			listing, err := files.List(t.Context(), tap.Query{})
			must(t, err)
			input, err := listing.Open(t.Context())
			must(t, err)
			defer input.Close()
			sample, err := input.(tap.Sampler).Sample(t.Context(), []bool{false, true})
			must(t, err)
			if ratio := sample.Records / float64(c.records); ratio > c.factor || ratio < 1/c.factor {
				t.Errorf("it counts %g records of %d", sample.Records, c.records)
			}
			head := sample.Head
			if head.Columns[0] != nil || head.Len < 100 || !slices.Equal(head.Columns[1].Strings, slices.Repeat([]string{"a note"}, head.Len)) {
				t.Errorf("its head of %d records is wrong", head.Len)
			}
		})
	}
}
