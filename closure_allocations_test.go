package weir_test

import (
	"database/sql"
	"runtime"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple/decimal"
)

type varied struct {
	N     int
	Pair  uint64
	Text  string
	Blob  []byte
	Maybe *float64
	Count sql.Null[int32]
	At    time.Time
	Price decimal.Decimal `weir:",decimal(9,2)"`
}

// needsLargeInputs leaves a test out of -short, which is for the race detector. That also distorts counts of allocations.
func needsLargeInputs(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs large inputs")
	}
}

func TestClosuresAllocateNothingForEachRecord(t *testing.T) {
	needsLargeInputs(t)
	const count = 40_000
	records := make([]varied, count)
	for n := range records {
		records[n] = varied{N: n, Pair: uint64(n / 2), Text: "text", Blob: []byte("blob"), Maybe: new(0.5), Price: decimal.New(int64(n), 2)}
	}
	type sides struct{ A, B op.Records[varied] }
	type total struct {
		Total decimal.Decimal `weir:",decimal(20,2)"`
	}
	in := weir.NewPipe("in")
	side := weir.Side{Pipe: in, By: []string{"pair"}}
	sum := op.Aggregate(func(r varied) (decimal.Decimal, error) { return r.Price, nil }, decimal.Decimal.Add, func(d decimal.Decimal) (total, error) { return total{d}, nil })
	for name, pipe := range map[string]*weir.Pipe{
		"Map":       in.Each(op.Map(identical[varied])),
		"MapWith":   in.Each(op.MapWith(op.ThisWorker, func(w op.Worker, r varied) (varied, error) { w.Count("seen", 1); return r, nil })),
		"FlatMap":   in.Each(op.FlatMap(func(r varied, emit func(varied)) error { emit(r); emit(r); return nil })),
		"Filter":    in.Each(op.Filter(func(r varied) (bool, error) { return r.N%2 == 0, nil })),
		"Check":     in.Each(op.Check(func(varied) error { return nil })),
		"Aggregate": in.GroupBy("pair").Every(sum),
		"Scan":      in.GroupBy("pair").SortBy("n").Every(op.Scan(sum)),
		"MapGroups": in.GroupBy("pair").Every(op.MapGroups(func(_ struct{ Pair int }, all op.Records[varied], emit func(varied)) error {
			for r := range all.All() {
				emit(r)
			}
			return nil
		})),
		"MapSides": weir.CoGroup(side, side).Every(op.MapSides(func(_ struct{}, s sides, emit func(numbered)) error {
			for a := range s.A.All() {
				for b := range s.B.All() {
					emit(numbered{a.N + b.N})
				}
			}
			return nil
		})),
	} {
		// A run on few records shows what planning and starting cost.
		if made := allocationsOf(t, pipe, records) - allocationsOf(t, pipe, records[:100]); made > count/10 {
			t.Errorf("%s made %d allocations for %d records", name, made, count)
		}
	}
}

func allocationsOf(t *testing.T, pipe *weir.Pipe, records []varied) int {
	t.Helper()
	var before, after runtime.MemStats
	discard := values.ToFunc(func(struct{}) error { return nil })
	runtime.ReadMemStats(&before)
	stats, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(pipe, discard), weir.Workers(2))
	runtime.ReadMemStats(&after)
	if err != nil || int(stats.Written) < len(records)/2 {
		t.Fatalf("wrote %d records of %d, and gave %v", stats.Written, len(records), err)
	}
	return int(after.Mallocs - before.Mallocs)
}
