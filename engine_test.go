package weir_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/cluster/clustertest"
	"github.com/weir/weir/op"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
)

func TestStepsAllocateNothingForEachRecord(t *testing.T) {
	needsLargeInputs(t)
	const count = 60_000
	records := make([]varied, count)
	for n := range records {
		records[n] = varied{N: n, Pair: uint64(n / 2), Text: fmt.Sprint("Text of some length ", n)}
	}
	in := weir.NewPipe("in")
	// The filter puts a field in use, and keeps every record.
	using := func(p *weir.Pipe, field string) *weir.Pipe { return p.Each(op.Where(field + " != nil")) }
	for name, pipe := range map[string]*weir.Pipe{
		"set":      using(in.Each(op.Set("x", `lower(text) + string(n * 2)`)), "x"),
		"parse":    using(in.Each(op.Parse("text", `(?P<x>\d+)$`)), "x"),
		"tokenize": using(in.Each(op.Tokenize("text", `\w+`, "x")), "x"),
		"group":    using(in.GroupBy("text").Every(op.Sum("s", "n"), op.Max("x", "text")), "x + string(s)"),
		"distinct": using(in.GroupBy("pair").Every(op.CountDistinct("x", "text")), "x"),
		"median":   using(in.GroupBy("pair").Every(op.Median("x", "n")), "x"),
		"take":     using(in.GroupBy("pair").SortBy("-text").Every(op.Take(1)), "n"),
		"scan":     using(in.GroupBy("pair").SortBy("n").Every(op.Scan(op.Sum("x", "n"))), "x"),
		"sort":     using(in.Sort("text", "-n"), "text"),
		"join":     using(in.Join(in.Each(op.Keep("text", "n")).Each(op.Rename(map[string]string{"n": "x"})), weir.On{By: []string{"text"}}), "x"),
	} {
		if made := allocationsOf(t, pipe, records) - allocationsOf(t, pipe, records[:100]); made > count/10 {
			t.Errorf("%s made %d allocations for %d records", name, made, count)
		}
	}
}

// The keys are all different for long enough that records bypass the table, and then they repeat.
func TestKeysThatStartToRepeatLate(t *testing.T) {
	needsLargeInputs(t)
	type record struct {
		Key  int
		Text string
	}
	type group struct {
		Key, Count  int
		Least, Most string
	}
	const keys = 60_000
	random, want := rand.New(rand.NewPCG(3, 4)), make([]group, keys)
	var records []record
	for n := range 4 * keys {
		r := record{Key: n, Text: strings.Repeat(string(rune('a'+random.IntN(3))), random.IntN(40))}
		if n >= keys {
			r.Key = random.IntN(keys)
		}
		g := &want[r.Key]
		if g.Count++; g.Count == 1 {
			g.Key, g.Least = r.Key, r.Text
		}
		g.Least, g.Most, records = min(g.Least, r.Text), max(g.Most, r.Text), append(records, r)
	}
	pipe := weir.NewPipe("in").GroupBy("key").Every(op.Count("count"), op.Min("least", "text"), op.Max("most", "text")).Sort("key")
	for _, memory := range []int64{0, 4 << 20} {
		var got []group
		sink := values.ToFunc(func(g group) error { got = append(got, g); return nil })
		_, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(pipe, sink), weir.Workers(1), weir.Memory(memory))
		if err != nil || len(got) != keys {
			t.Fatalf("got %d groups and %v", len(got), err)
		}
		for key, g := range got {
			if g != want[key] {
				t.Fatalf("with the budget %d: got %v, want %v", memory, g, want[key])
			}
		}
	}
}

// One group is too large to be held, and under the small budget so are the others of each partition.
func TestQuantilesOfGiantAndManyGroups(t *testing.T) {
	needsLargeInputs(t)
	type record struct {
		Key   int
		Value float64
	}
	type group struct {
		Key            int
		Middle, Ninety float64
	}
	const keys = 500
	random, sorted := rand.New(rand.NewPCG(5, 6)), make([][]float64, keys)
	records := make([]record, 1_500_000)
	for n := range records {
		records[n] = record{random.IntN(keys) * min(n%3, 1), random.NormFloat64()}
		sorted[records[n].Key] = append(sorted[records[n].Key], records[n].Value)
	}
	want := make([]group, keys)
	for key, all := range sorted {
		slices.Sort(all)
		at := func(q float64) float64 {
			whole, part := math.Modf(q * float64(len(all)-1))
			return all[int(whole)] + float64((all[int(whole)+1]-all[int(whole)])*part)
		}
		want[key] = group{key, at(0.5), at(0.9)}
	}
	pipe := weir.NewPipe("in").GroupBy("key").Every(op.Median("middle", "value"), op.Quantile("ninety", "value", 0.9)).Sort("key")
	for _, memory := range []int64{0, 512 << 10} {
		var got []group
		sink := values.ToFunc(func(g group) error { got = append(got, g); return nil })
		_, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(pipe, sink), weir.Workers(2), weir.Memory(memory))
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("with the budget %d: got %v and %v, want %v", memory, got[:min(len(got), 3)], err, want[:3])
		}
	}
	for _, cramped := range []bool{false, true} {
		var got []group
		sink := values.ToFunc(func(g group) error { got = append(got, g); return nil })
		flow, err := weir.Connect(weir.Source("in", values.From(records)), weir.Sink(pipe, sink), weir.Platform(spark.Connector()), weir.Temp(t.TempDir()))
		if err == nil {
			_, err = flow.RunInProcess(t.Context(), clustertest.Engine{Cramped: cramped})
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("on a cluster, cramped %t: got %v and %v, want %v", cramped, got[:min(len(got), 3)], err, want[:3])
		}
	}
}

// Each file has dictionaries of its own, in another order, and the last has too many keys for them to be of use.
func TestGroupingByDictionaryCodes(t *testing.T) {
	type record struct {
		Colour *string
		Size   int
		N      int
	}
	type group struct {
		Colour    *string
		Size, Sum int
	}
	folder, random, want := t.TempDir(), rand.New(rand.NewPCG(7, 8)), map[string]int{}
	name := func(colour *string, size int) string { return fmt.Sprintf("%q %d", *cmp.Or(colour, new("none")), size) }
	for file, colours := range []int{3, 40, 5, 4000} {
		records := make([]record, 12_000)
		for n := range records {
			r := record{Size: random.IntN(6), N: n}
			if random.IntN(4) > 0 {
				r.Colour = new(strings.Repeat("shade ", random.IntN(2)*3) + fmt.Sprint(random.IntN(colours)))
			}
			if records[n] = r; n%3 != 0 && n%5 != 0 {
				want[name(r.Colour, r.Size)] += n
			}
		}
		path := filepath.Join(folder, fmt.Sprint(file, ".parquet"))
		if _, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(weir.NewPipe("in"), tap.Files(path, parquet.Scheme()))); err != nil {
			t.Fatal(err)
		}
	}
	pipe := weir.NewPipe("in").Each(op.Where("n % 3 != 0")).Each(op.Set("colour", "trim(colour)")).Each(op.Where("n % 5 != 0")).
		GroupBy("colour", "size").Every(op.Sum("sum", "n"))
	for _, memory := range []int64{0, 64 << 10} {
		got := map[string]int{}
		sink := values.ToFunc(func(g group) error { got[name(g.Colour, g.Size)] = g.Sum; return nil })
		_, err := runOptions(t, weir.Source("in", tap.Files(folder, parquet.Scheme())), weir.Sink(pipe, sink), weir.Workers(1), weir.Memory(memory))
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("with the budget %d: got %d groups and %v, want %d", memory, len(got), err, len(want))
		}
	}
}

func TestAKernelMayChangeACopyOfAColumnFromADictionary(t *testing.T) {
	type record struct{ Key, Count int }
	records, path := make([]record, 6000), filepath.Join(t.TempDir(), "in.parquet")
	for n := range records {
		records[n].Count = n
	}
	if _, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(weir.NewPipe("in"), tap.Files(path, parquet.Scheme()))); err != nil {
		t.Fatal(err)
	}
	addParity := op.Function{Label: "add parity", Bind: func(arguments tuple.Fields) (op.Bound, error) {
		return op.Bound{Results: arguments[:1], Takes: []int{0, 1}, Start: func(op.Worker, []bool) (op.Kernel, error) {
			return func(in *tuple.Batch, out op.Output) error {
				keys := *in.Columns[0]
				keys.Ints = slices.Clone(keys.Ints)
				for row, count := range in.Columns[1].Ints {
					keys.Ints[row] += count % 2
				}
				return out.EmitAll([]*tuple.Column{&keys}, nil)
			}, nil
		}}, nil
	}}
	var got []record
	sink := values.ToFunc(func(r record) error { got = append(got, r); return nil })
	pipe := weir.NewPipe("in").Each(addParity).GroupBy("key").Every(op.Count("count")).Sort("key")
	_, err := runOptions(t, weir.Source("in", tap.Files(path, parquet.Scheme())), weir.Sink(pipe, sink))
	if want := []record{{0, 3000}, {1, 3000}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
