package sorter_test

import (
	"cmp"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/sorter"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/tuple"
)

type record struct {
	group string
	value int64
}

var fields = tuple.Fields{{Name: "group", Type: tuple.String}, {Name: "value", Type: tuple.Int}}

// sorted returns the ranges that a sort gives.
func sorted(t *testing.T, records []record, order sorter.Order, budget int64) (ranges [][]record) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	order.Parts, order.Carried = sortkey.Ascending(fields, []int{0, 1}), rows.ShapeOf(fields, nil)
	s := sorter.New(order, &spill.Space{Budget: memory.NewBudget(budget), Temp: t.TempDir()})
	defer s.Release()
	writer, b := s.NewWriter(budget), tuple.NewBatch(fields, nil)
	for chunk := range slices.Chunk(records, 50) {
		b.Reset(len(chunk))
		for row, r := range chunk {
			b.Columns[0].Strings[row], b.Columns[1].Ints[row] = r.group, r.value
		}
		check(writer.Add(b))
	}
	check(writer.Close())
	all, err := s.Ranges(t.Context(), budget)
	check(err)
	reader := all.NewReader(t.Context(), 64)
	defer reader.Close()
	for _, err := reader.NextRange(); err != io.EOF; _, err = reader.NextRange() {
		check(err)
		var got []record
		for b, err := reader.Next(); err != io.EOF; b, err = reader.Next() {
			check(err)
			for row := range b.Len {
				r := record{strings.Clone(b.Columns[0].Strings[row]), b.Columns[1].Ints[row]}
				if first := len(got) == 0; order.Whole && (b.Starts[row] != (first || got[len(got)-1].group != r.group) || b.Ties[row] != (!first && got[len(got)-1] == r)) {
					t.Fatalf("%v is marked wrongly", r)
				}
				got = append(got, r)
			}
		}
		ranges = append(ranges, got)
	}
	return ranges
}

func TestSortsAtAnyBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 36 {
		records := make([]record, random.IntN(6000))
		groups, values := []int{1, 3, 2000}[round%3], []int64{1, 20, 1 << 40}[round/3%3]
		for i := range records {
			n := random.IntN(groups)
			records[i] = record{strings.Repeat("long start ", round%2*n%30) + string(rune(n)), random.Int64N(values) - values/2}
		}
		budget := []int64{1 << 10, 8 << 10, 100 << 10, 1 << 30}[round/9]
		want := slices.SortedFunc(slices.Values(records), func(a, b record) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.value, b.value)) })
		if got := slices.Concat(sorted(t, records, sorter.Order{}, budget)...); !slices.Equal(got, want) {
			t.Fatalf("round %d is out of order", round)
		}
		if got := slices.Concat(sorted(t, records, sorter.Order{Leading: 70}, budget)...); !slices.Equal(got[:min(70, len(got))], want[:min(70, len(want))]) {
			t.Fatalf("round %d has other leading records", round)
		}
		ranges := slices.DeleteFunc(sorted(t, records, sorter.Order{Group: 1, Whole: true}, budget), func(r []record) bool { return len(r) == 0 })
		for i := 1; i < len(ranges); i++ {
			if before := ranges[i-1]; before[len(before)-1].group == ranges[i][0].group {
				t.Fatalf("round %d splits the group %q", round, ranges[i][0].group)
			}
		}
		if !slices.Equal(slices.Concat(ranges...), want) {
			t.Fatalf("round %d is out of order in whole groups", round)
		}
	}
}
