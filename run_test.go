package weir_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// numberFile writes a CSV file of n, a key and a word for each n below count, but for the bad ones.
func numberFile(t testing.TB, count int, bad ...int) tap.Source {
	rows := make([]string, count)
	for n := range rows {
		rows[n] = fmt.Sprintf("%d,%d,word number %d\n", n, n*7919%1000, n%50)
	}
	for _, n := range bad {
		rows[n] = "oops,0,\n"
	}
	path := filepath.Join(t.TempDir(), "numbers.csv")
	if err := os.WriteFile(path, []byte("n,key,word\n"+strings.Join(rows, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return tap.Files(path, csv.Scheme(csv.Options{Fields: []tuple.Declaration{tuple.Declare("n", tuple.Int), tuple.Declare("key", tuple.Int)}}))
}

// runToFile returns what a pipe over the source "numbers" writes as lines.
func runToFile(ctx context.Context, t testing.TB, from tap.Source, pipe *weir.Pipe, options ...weir.Option) (string, weir.Stats, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.txt")
	flow, err := weir.Connect(append(options, weir.Source("numbers", from), weir.Sink(pipe, tap.Files(path, lines.Scheme())))...)
	if err != nil {
		t.Fatal(err)
	}
	stats, err := flow.Run(ctx)
	written, missing := os.ReadFile(path)
	if (err == nil) != (missing == nil) {
		t.Errorf("the run gave %v, and its output %v", err, missing)
	}
	return string(written), stats, err
}

func TestTheFirstBadRecordIsReported(t *testing.T) {
	from := numberFile(t, 5000, 1234, 1250, 1300, 1400, 4000)
	for range 5 {
		_, stats, err := runToFile(t.Context(), t, from, weir.NewPipe("numbers"), weir.Workers(8), weir.SplitSize(512))
		if bad, is := errors.AsType[*weir.BadRecordError](err); !is || bad.Place.Line != 1236 || stats.Status != weir.Failed {
			t.Fatalf("got %v, %s", err, stats.Status)
		}
	}
}

func TestALimitTakesASourcesFirstRecordsAndStops(t *testing.T) {
	pipe := weir.NewPipe("numbers").Each(op.Where("n % 100 == 0")).Limit(4).Each(op.Keep("n"))
	got, stats, err := runToFile(t.Context(), t, numberFile(t, 50_000), pipe, weir.Workers(4), weir.SplitSize(512))
	if err != nil || got != "0\n100\n200\n300\n" || stats.Read > 5000 {
		t.Errorf("got %q after reading %d: %v", got, stats.Read, err)
	}
}

func TestSpillingChangesNothingAndLeavesNothing(t *testing.T) {
	needsLargeInputs(t)
	from, numbers := numberFile(t, 20_000), weir.NewPipe("numbers")
	for name, pipe := range map[string]*weir.Pipe{
		"sort":       numbers.Sort("word", "-n"),
		"group":      numbers.GroupBy("n").Every(op.Max("last", "word")).Sort("n"),
		"giant key":  numbers.GroupBy().Every(op.Median("median", "n"), op.CountDistinct("different", "n")),
		"take":       numbers.GroupBy("key").SortBy("-n").Every(op.Take(2)).Sort("n"),
		"window":     numbers.GroupBy().Every(op.Window(op.Sum("total", "n"))).Sort("n"),
		"join":       numbers.Join(numbers, weir.On{By: []string{"n"}, RightBy: []string{"key"}, Prefix: "r_", Kind: weir.OuterJoin}).Sort("n", "r_n"),
		"giant join": numbers.Limit(3).Join(numbers, weir.On{Kind: weir.CrossJoin, Prefix: "r_"}).Sort("n", "r_n"),
	} {
		want, roomy, err := runToFile(t.Context(), t, from, pipe)
		if err != nil || want == "" || roomy.Spilled > 0 {
			t.Fatalf("%s: spilled %d: %v", name, roomy.Spilled, err)
		}
		temp := t.TempDir()
		got, tight, err := runToFile(t.Context(), t, from, pipe, weir.Memory(128<<10), weir.Temp(temp), weir.Workers(3))
		if left, _ := os.ReadDir(temp); err != nil || got != want || tight.Spilled == 0 || len(left) > 0 {
			t.Errorf("%s: same rows: %v, spilled %d, left %v: %v", name, got == want, tight.Spilled, left, err)
		}
	}
}

func TestAFailureToSpillIsNeverTrapped(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	trap := weir.Trap("*", tap.Files(filepath.Join(t.TempDir(), "bad.jsonl"), jsonl.Scheme()), weir.MaxPercent(100))
	_, _, err := runToFile(t.Context(), t, numberFile(t, 5000), weir.NewPipe("numbers").Sort("n"), weir.Memory(1), weir.Temp(notAFolder), trap)
	if err == nil || !strings.Contains(err.Error(), notAFolder) {
		t.Errorf("got %v", err)
	}
}

func TestCancellingStopsEveryStage(t *testing.T) {
	from, numbers := numberFile(t, 5000), weir.NewPipe("numbers")
	for name, pipe := range map[string]*weir.Pipe{
		"source":    numbers,
		"sort":      numbers.Sort("-n"),
		"one group": numbers.GroupBy().SortBy("n").Every(op.Scan(op.RowNumber("nth"))),
		"group":     numbers.Unique("n"),
		"join":      numbers.Join(numbers, weir.On{Kind: weir.CrossJoin, Prefix: "r_"}),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		stop := op.Filter(func(struct{ N int }) (bool, error) {
			cancel()
			return true, nil
		})
		if _, _, err := runToFile(ctx, t, from, pipe.Each(stop), weir.Memory(64<<10), weir.Workers(3)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAPercentageIsTakenAsWritten(t *testing.T) {
	from := numberFile(t, 1000, 1, 2, 3, 4, 5, 6, 7)
	for percent, passes := range map[float64]bool{0.7: true, 0.69: false} {
		trap := weir.Trap("numbers", tap.Files(filepath.Join(t.TempDir(), "bad.jsonl"), jsonl.Scheme()), weir.MaxPercent(percent))
		_, stats, err := runToFile(t.Context(), t, from, weir.NewPipe("numbers"), trap)
		if _, tooMany := errors.AsType[*weir.TrapLimitError](err); tooMany == passes || stats.Trapped != 7 {
			t.Errorf("%v%%: trapped %d: %v", percent, stats.Trapped, err)
		}
	}
}

func TestOperatorsAllocateNothingForEachRecord(t *testing.T) {
	needsLargeInputs(t)
	numbers := weir.NewPipe("numbers")
	words := numbers.Each(op.Parse("word", `(?P<number>\d+)`, tuple.Declare("number", tuple.Int))).Each(op.Tokenize("word", `\w+`, "token"))
	totals := words.Each(op.Where("n > 3")).GroupBy("key", "token").Every(op.Sum("total", "n * number"), op.Max("most", "word"))
	pipe := numbers.Join(totals, weir.On{By: []string{"key"}, Kind: weir.SemiJoin}).GroupBy("key").SortBy("n").Every(op.Scan(op.Sum("level", "n"), op.Lead("next", "word")))
	allocations := func(count int) float64 {
		from := numberFile(t, count)
		return testing.AllocsPerRun(1, func() {
			if _, _, err := runToFile(t.Context(), t, from, pipe, weir.Workers(1)); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(20_000), allocations(100_000); many-few > 4000 {
		t.Errorf("80,000 more records took %v more allocations", many-few)
	}
}

func TestANilPipeInAMergeIsAMistake(t *testing.T) {
	_, err := weir.Bind(weir.Sink(weir.Merge(nil, weir.NewPipe("in")), tap.Files("-", csv.Scheme())))
	if err == nil || !strings.Contains(err.Error(), "one of the pipes is nil") {
		t.Errorf("got %v", err)
	}
}
