package weir_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/weirtest"
)

type spanOf struct{ Least, Span int }

// span has a state whose zero is not neutral. It refuses the value 13, and a span of 100 or of over 1000.
func span() op.Aggregator {
	type bounds struct{ least, most int }
	return op.Aggregate(
		func(r numbered) (bounds, error) {
			if r.N == 13 {
				return bounds{}, errors.New("unlucky")
			}
			return bounds{r.N, r.N}, nil
		},
		func(a, b bounds) bounds {
			if a = (bounds{min(a.least, b.least), max(a.most, b.most)}); a.most-a.least > 1000 {
				panic("far apart")
			}
			return a
		},
		func(b bounds) (spanOf, error) {
			if b.most-b.least == 100 {
				return spanOf{}, errors.New("round")
			}
			return spanOf{b.least, b.most - b.least}, nil
		})
}

func TestAggregateFailsByRecordOrByGroup(t *testing.T) {
	type result struct {
		Key   string
		Count int
		spanOf
	}
	input := weirtest.Input("in", []keyed{{"a", 5}, {"b", 1}, {"a", 13}, {"c", 2000}, {"a", 9}, {"b", 101}, {"c", 1}, {"d", 13}, {"c", 3}})
	pipe := weir.NewPipe("in").GroupBy("key").Every(span(), op.Count("count"))
	good, bad := weirtest.Trapped[result](t, pipe, input)
	wantTrapped(t, bad, map[string]string{
		`{"key":"a","n":13}`: "unlucky", `{"key":"d","n":13}`: "unlucky", `{"key":"b","count":2}`: "round", `{"key":"c","count":3}`: ": panic: far apart",
	})
	if !slices.Equal(good, []result{{"a", 2, spanOf{5, 4}}}) {
		t.Errorf("got %v", good)
	}
}

func TestAggregateWithNoKeys(t *testing.T) {
	pipe := weir.NewPipe("in").GroupBy().Every(span())
	weirtest.Expect(t, pipe, []spanOf{{0, 0}}, weirtest.Input("in", numbersOf()))
	weirtest.Expect(t, pipe, []spanOf{{4, 3}}, weirtest.Input("in", numbersOf(7, 4)), weir.Workers(8))
}

func TestAggregateInScansWindowsAndOrder(t *testing.T) {
	type result struct {
		keyed
		spanOf
	}
	input := weirtest.Input("in", []keyed{{"a", 9}, {"b", 1}, {"a", 5}, {"a", 6}})
	sorted := weir.NewPipe("in").GroupBy("key").SortBy("-n")
	weirtest.Expect(t, sorted.Every(op.Scan(span())), []result{
		{keyed{"a", 9}, spanOf{9, 0}}, {keyed{"a", 6}, spanOf{6, 3}}, {keyed{"a", 5}, spanOf{5, 4}}, {keyed{"b", 1}, spanOf{1, 0}},
	}, input)
	weirtest.Expect(t, sorted.Every(op.Window(span())), []result{
		{keyed{"a", 9}, spanOf{5, 4}}, {keyed{"a", 6}, spanOf{5, 4}}, {keyed{"a", 5}, spanOf{5, 4}}, {keyed{"b", 1}, spanOf{1, 0}},
	}, input)

	type route struct{ Route string }
	path := op.AggregateWith(op.ThisWorker,
		func(_ op.Worker, r numbered) (string, error) { return fmt.Sprint(r.N), nil },
		func(a, b string) string { return a + ">" + b },
		func(_ op.Worker, s string) (route, error) { return route{s}, nil })
	weirtest.Expect(t, sorted.Every(path.InSortOrder(), span(), op.Median("median", "n")), []route{{"9>6>5"}, {"1"}}, input)
}

func TestAggregateSpillsAStateOfMapsAndStrings(t *testing.T) {
	needsLargeInputs(t)
	type seen struct {
		Kinds map[string]int
		Last  string
	}
	type summary struct{ Summary string }
	kinds := op.Aggregate(
		func(r numbered) (seen, error) {
			return seen{map[string]int{fmt.Sprint(r.N / 8000): 1}, fmt.Sprintf("%06d", r.N)}, nil
		},
		func(a, b seen) seen {
			for kind, count := range b.Kinds {
				a.Kinds[kind] += count
			}
			return seen{a.Kinds, max(a.Last, b.Last)}
		},
		func(s seen) (summary, error) { return summary{fmt.Sprint(s.Kinds, s.Last)}, nil })
	var got []summary
	pipe := weir.NewPipe("numbers").Each(op.Set("key", "n % 6000")).GroupBy("key").Every(kinds).Sort("key")
	stats, err := runOptions(t, upTo(18000), weir.Sink(pipe, values.To(&got)), weir.Memory(1<<20))
	if err != nil || stats.Spilled == 0 || len(got) != 6000 {
		t.Fatalf("got %d groups and %v, with %d bytes spilled", len(got), err, stats.Spilled)
	}
	for key, g := range got {
		want := map[string]int{}
		for n := key; n < 18000; n += 6000 {
			want[fmt.Sprint(n/8000)]++
		}
		if g.Summary != fmt.Sprintf("%v%06d", want, key+12000) {
			t.Fatalf("group %d is %s", key, g.Summary)
		}
	}
}

func TestClosuresAsGroupAssertions(t *testing.T) {
	narrow := op.AssertGroup(span(), op.Check(func(g struct {
		spanOf
		Count int
	}) error {
		if g.Span > g.Count {
			return errors.New("it has gaps")
		}
		return nil
	}))
	input := weirtest.Input("in", []keyed{{"a", 1}, {"a", 2}, {"b", 1}, {"b", 9}})
	pipe := weir.NewPipe("in").GroupBy("key").Every(op.Count("count"), narrow.Strict())
	good, bad := weirtest.Trapped[byKey](t, pipe, input)
	if wantTrapped(t, bad, map[string]string{`{"key":"b","count":2,"least":1,"span":8}`: "it has gaps"}); len(good) != 1 {
		t.Errorf("got %v", good)
	}
	weirtest.Expect(t, pipe, []byKey{{"a"}, {"b"}}, input, weir.Assertions(op.ValidAssertions))
}

// gaps emits the distance between each record and the one before. It fails, late, for the key "bad".
func gaps(key byKey, records op.Records[numbered], emit func(numbered)) error {
	previous, isFirst := 0, true
	for r := range records.All() {
		if !isFirst {
			emit(numbered{r.N - previous})
		}
		previous, isFirst = r.N, false
	}
	if key.Key == "bad" {
		return fmt.Errorf("all %d are wrong", records.Len())
	}
	return nil
}

func TestMapGroups(t *testing.T) {
	type loose struct {
		Key *string
		N   *int
	}
	var records []loose
	for key, all := range map[string][]int{"a": {1, 10, 4, 2, 20}, "b": {7}, "bad": {1, 2, 3, 4}, "c": {5, 8}} {
		for _, n := range all {
			records = append(records, loose{&key, &n})
		}
	}
	records = append(records, loose{new("a"), nil}, loose{new("void"), nil}, loose{nil, new(1)}, loose{nil, new(2)})
	pipe := weir.NewPipe("in").GroupBy("key").SortBy("n").Every(op.MapGroups(gaps)).Sort("key", "n")
	for size := 1; size < 20; size++ {
		good, bad := weirtest.Trapped[keyed](t, pipe, weirtest.Input("in", records), weir.BatchSize(size))
		wantTrapped(t, bad, map[string]string{
			`{"key":"bad"}`: "all 4 are wrong", `{"key":null}`: "byKey.Key cannot hold",
			`{"key":"a","n":null}`: "numbered.N cannot hold", `{"key":"void","n":null}`: "numbered.N cannot hold",
		})
		if want := []keyed{{"a", 1}, {"a", 2}, {"a", 6}, {"a", 10}, {"c", 3}}; !slices.Equal(good, want) {
			t.Errorf("in batches of %d, got %v, want %v", size, good, want)
		}
	}
}

func TestMapGroupsWithNoKeysIsCalledOnce(t *testing.T) {
	pipe := weir.NewPipe("numbers").GroupBy().Every(op.MapGroupsWith(op.ThisWorker, func(_ op.Worker, _ struct{}, records op.Records[struct{}], emit func(numbered)) error {
		emit(numbered{records.Len()})
		return nil
	}))
	for _, count := range []int{0, 1, 50} {
		weirtest.Expect(t, pipe, numbersOf(count), upTo(count))
	}
}

func TestMapGroupsCanEmitItsOwnRecords(t *testing.T) {
	first := op.MapGroups(func(_ struct{}, records op.Records[keyed], emit func(keyed)) error {
		for r := range records.All() {
			emit(keyed{strings.ToUpper(r.Key), r.N})
			break
		}
		return nil
	})
	weirtest.Expect(t, weir.NewPipe("in").GroupBy("key").SortBy("-n").Every(first), []keyed{{"A", 4}, {"B", 3}},
		weirtest.Input("in", []keyed{{"a", 1}, {"a", 4}, {"b", 3}, {"a", 2}, {"a", 0}}))
}

func TestRecordsCannotOutliveTheirCall(t *testing.T) {
	var earlier *op.Records[numbered]
	pipe := weir.NewPipe("numbers").GroupBy("n").Every(op.MapGroups(func(_ numbered, records op.Records[numbered], _ func(struct{})) error {
		if earlier != nil {
			earlier.Len()
		}
		earlier = &records
		return nil
	}))
	_, err := weirtest.Try[numbered](t, pipe, upTo(2), weir.Workers(1), weir.Trap("*", values.To(new([]values.BadRecord))))
	wantWords(t, err, "after its closure had returned")
}

func TestAGiantGroup(t *testing.T) {
	const count = 120_000
	type totals struct {
		Key          string
		Records, Sum int
	}
	pipe := weir.NewPipe("numbers").
		Each(op.Set("key", `n % 1000 == 0 ? "small" : (n % 4 == 1 ? "bad" : "giant")`)).
		GroupBy("key").SortBy("n").Every(op.MapGroups(gaps)).
		GroupBy("key").Every(op.Count("records"), op.Sum("sum", "n")).Sort("key")
	var got []totals
	var bad []values.BadRecord
	stats, err := runOptions(t, upTo(count), weir.Sink(pipe, values.To(&got)), weir.Trap("*", values.To(&bad)), weir.Memory(1<<20))
	if want := []totals{{"giant", count*3/4 - count/1000 - 1, count - 3}, {"small", count/1000 - 1, count - 1000}}; err != nil || !slices.Equal(got, want) || stats.Spilled == 0 {
		t.Errorf("got %v and %v with %d bytes spilled, want %v", got, err, stats.Spilled, want)
	}
	wantTrapped(t, bad, map[string]string{`{"key":"bad"}`: "all 30000 are wrong"})
}

func TestMapSides(t *testing.T) {
	type (
		account struct {
			ID   *int
			Name string
		}
		payment struct {
			Account *int
			Name    *string
		}
		sides struct {
			Accounts op.Records[account]
			Payments op.Records[struct{ Name string }]
			Again    op.Records[struct{}]
		}
		summary struct {
			ID    *int
			Pairs string
		}
	)
	pairs := op.MapSides(func(_ struct{}, s sides, emit func(struct{ Pairs string })) error {
		all := []string{fmt.Sprint(s.Accounts.Len(), s.Payments.Len(), s.Again.Len())}
		for a := range s.Accounts.All() {
			for p := range s.Payments.All() {
				all = append(all, a.Name+p.Name)
			}
		}
		slices.Sort(all)
		emit(struct{ Pairs string }{strings.Join(all, ",")})
		return nil
	})
	accounts, payments := weir.NewPipe("accounts"), weir.NewPipe("payments")
	pipe := weir.CoGroup(weir.Side{Pipe: accounts, By: []string{"id"}}, weir.Side{Pipe: payments, By: []string{"account"}}, weir.Side{Pipe: accounts, By: []string{"id"}}).Every(pairs)
	for size := 1; size < 16; size++ {
		var bad []values.BadRecord
		weirtest.Expect(t, pipe,
			[]summary{{new(1), "2 2 2,ax,ay,bx,by"}, {new(2), "1 0 1"}, {new(3), "0 1 0"}, {nil, "1 0 0"}, {nil, "0 1 0"}, {nil, "0 0 1"}},
			weirtest.Input("accounts", []account{{new(1), "a"}, {new(2), "c"}, {new(1), "b"}, {nil, "d"}}),
			weirtest.Input("payments", []payment{{new(1), new("x")}, {new(3), new("z")}, {new(1), nil}, {new(1), new("y")}, {nil, new("w")}}),
			weir.BatchSize(size), weir.Trap("*", values.To(&bad)))
		wantTrapped(t, bad, map[string]string{`{"name":null,"id":1}`: "cannot hold"})
	}
}

func TestGiantSidesNest(t *testing.T) {
	needsLargeInputs(t)
	const count = 80_000
	type sums struct{ Outer, Inner int }
	side := weir.Side{Pipe: weir.NewPipe("numbers").Each(op.Set("key", "0")), By: []string{"key"}}
	pipe := weir.CoGroup(side, side).Every(op.MapSidesWith(op.ThisWorker, func(_ op.Worker, _ struct{}, s struct{ A, B op.Records[numbered] }, emit func(sums)) error {
		var got sums
		for a := range s.A.All() {
			if got.Outer += a.N; a.N%(count/2) != count/2-1 {
				continue
			}
			for _, inner := range []op.Records[numbered]{s.A, s.B} {
				for b := range inner.All() {
					got.Inner += b.N
				}
				for b := range inner.All() {
					if b.N == count-7 {
						break
					}
				}
			}
		}
		emit(got)
		return nil
	}))
	const sum = count * (count - 1) / 2
	weirtest.Expect(t, pipe, []sums{{sum, 4 * sum}}, upTo(count), weir.BatchSize(500), weir.Memory(1<<20))
}

func TestValuesThatAClosureKeepsStayValid(t *testing.T) {
	kept := map[string]int{}
	pipe := weir.NewPipe("numbers").Each(op.Set("key", `"key " + string(n)`)).Each(op.Check(func(r keyed) error {
		kept[r.Key] = r.N
		return nil
	}))
	weirtest.Run[numbered](t, pipe, upTo(500), weir.Workers(1))
	for _, key := range slices.Sorted(maps.Keys(kept)) {
		if key != fmt.Sprint("key ", kept[key]) || len(kept) != 500 {
			t.Fatalf("%q is %d, among %d", key, kept[key], len(kept))
		}
	}
}

func TestAggregateOfStringsOverOneGiantKey(t *testing.T) {
	greatest := op.Aggregate(
		func(r numbered) (string, error) { return fmt.Sprintf("%0200d", r.N), nil },
		func(a, b string) string { return max(a, b) },
		func(s string) (struct{ Most string }, error) { return struct{ Most string }{s[195:]}, nil })
	numbers := weir.NewPipe("numbers").Each(op.Set("key", "0"))
	for _, grouped := range []*weir.Pipe{numbers.GroupBy(), numbers.GroupBy("key")} {
		weirtest.Expect(t, grouped.Every(greatest), []struct{ Most string }{{"29999"}}, upTo(30_000), weir.BatchSize(500), weir.Memory(1<<20))
	}
}
