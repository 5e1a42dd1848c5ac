package weir_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/weirtest"
)

func TestMapFilterAndFlatMap(t *testing.T) {
	type digit struct{ Digit string }
	type result struct {
		N     int
		Digit string
	}
	pipe := weir.NewPipe("numbers").
		Each(op.Map(func(r numbered) (numbered, error) { return numbered{r.N * r.N}, nil })).
		Each(op.Filter(func(r numbered) (bool, error) { return r.N%2 == 1, nil })).
		Each(op.FlatMap(func(r numbered, emit func(digit)) error {
			for _, d := range strings.TrimLeft(strconv.Itoa(r.N), "1") {
				emit(digit{string(d)})
			}
			return nil
		}))
	weirtest.Expect(t, pipe, []result{{9, "9"}, {25, "2"}, {25, "5"}, {49, "4"}, {49, "9"}}, upTo(8))
}

func TestAResultReplacesTheFieldThatItsNameMatches(t *testing.T) {
	type header struct {
		Price int `weir:"Unit Price"`
	}
	type priced struct{ UnitPrice int }
	pipe := weir.NewPipe("in").Each(op.Map(func(r priced) (priced, error) { return priced{r.UnitPrice + 1}, nil }))
	weirtest.Expect(t, pipe, []header{{3}}, weirtest.Input("in", []header{{2}}))
}

func TestClosureFailuresAreBadRecordsWithTheirLines(t *testing.T) {
	errOdd, starts, panics, repeats := errors.New("one is odd"), lineBelow(1), lineBelow(6), lineBelow(8)
	risky := op.Map(func(r numbered) (struct{ Big uint64 }, error) {
		switch r.N {
		case 1:
			return struct{ Big uint64 }{}, errOdd
		case 2, 3:
			_ = []int{}[r.N]
		case 5:
			_ = strings.Repeat("x", 4-r.N)
		}
		return struct{ Big uint64 }{uint64(r.N) << 60}, nil
	})
	pipe := weir.NewPipe("numbers").Each(risky)
	for _, size := range []int{1, 3, 100} {
		good, bad := weirtest.Trapped[numbered](t, pipe.Sort("n"), upTo(9), weir.BatchSize(size))
		wantTrapped(t, bad, map[string]string{
			`{"n":1}`: starts + ": one is odd for n = 1",
			`{"n":2}`: panics + ": panic: runtime error: index out of range [2]",
			`{"n":3}`: panics + ": panic: runtime error: index out of range [3]",
			`{"n":5}`: repeats + ": panic in strings.go:",
			`{"n":8}`: starts + `: Big: "9223372036854775808" is too large for an int`,
		})
		if fmt.Sprint(good) != "[{0} {4} {6} {7}]" {
			t.Errorf("got %v", good)
		}
	}
	_, err := weirtest.Try[numbered](t, pipe, upTo(2))
	if _, isBad := errors.AsType[*weir.BadRecordError](err); !isBad || !errors.Is(err, errOdd) {
		t.Errorf("got %v, want a bad record that wraps the closure's error", err)
	}
	wantWords(t, err, "numbered values:2", starts)
	// Nothing uses the result, so the closure is not called.
	weirtest.Expect(t, pipe.Each(op.Keep("n")), numbersOf(0, 1, 2), upTo(3))
}

func TestNullsInClosures(t *testing.T) {
	type maybe struct{ N *int }
	type checked struct{ N sql.Null[int] }
	input := weirtest.Input("in", []maybe{{new(1)}, {nil}})
	weirtest.Expect(t, weir.NewPipe("in").Each(op.Map(identical[checked])), []maybe{{new(1)}, {nil}}, input)
	_, bad := weirtest.Trapped[maybe](t, weir.NewPipe("in").Each(op.Map(identical[numbered])), input)
	wantTrapped(t, bad, map[string]string{`{"n":null}`: "numbered.N cannot hold: make it a *int or an sql.Null[int]"})
}

func TestWhatAFailedFlatMapEmittedDoesNotSurvive(t *testing.T) {
	type part struct{ Part *int }
	type total struct{ N, Parts, Sum int }
	counts := []int{2, 30000, 5, 3, 9000, 0, 4096, 1, 1500}
	fails := func(n int) bool { return n == 1 || n == 3 || n == 6 }
	pipe := weir.NewPipe("numbers").Each(op.FlatMap(func(r numbered, emit func(part)) error {
		reused := 0
		for reused = range counts[r.N] {
			emit(part{&reused})
		}
		if fails(r.N) {
			panic("late")
		}
		return nil
	})).GroupBy("n").Every(op.Count("parts"), op.Sum("sum", "part")).Sort("n")
	var want []total
	for n, count := range counts {
		if !fails(n) && count > 0 {
			want = append(want, total{n, count, count * (count - 1) / 2})
		}
	}
	for _, size := range []int{1, 2, 100} {
		good, bad := weirtest.Trapped[total](t, pipe, upTo(len(counts)), weir.BatchSize(size), weir.Memory(1<<20))
		wantTrapped(t, bad, map[string]string{`{"n":1}`: "late", `{"n":3}`: "late", `{"n":6}`: "late"})
		if fmt.Sprint(good) != fmt.Sprint(want) {
			t.Errorf("got %v, want %v", good, want)
		}
	}
}

func TestAnEmittedValueThatDoesNotFitFailsItsWholeCall(t *testing.T) {
	type wide struct{ Wide uint64 }
	pipe := weir.NewPipe("numbers").Each(op.FlatMap(func(r numbered, emit func(wide)) error {
		emit(wide{1})
		emit(wide{uint64(r.N) << 63})
		emit(wide{2})
		return nil
	}))
	good, bad := weirtest.Trapped[wide](t, pipe, upTo(2))
	if wantTrapped(t, bad, map[string]string{`{"n":1}`: "too large"}); fmt.Sprint(good) != "[{1} {0} {2}]" {
		t.Errorf("got %v", good)
	}
}

func TestCheckLevels(t *testing.T) {
	refuse := func(n int) op.Function {
		return op.Check(func(r numbered) error {
			if r.N == n {
				return errors.New("refused")
			}
			return nil
		})
	}
	pipe := weir.NewPipe("numbers").Each(refuse(1)).Each(refuse(2).Strict()).Sort("n")
	for level, want := range map[op.AssertionLevel]string{op.NoAssertions: "[{0} {1} {2}]", op.ValidAssertions: "[{0} {2}]", op.StrictAssertions: "[{0}]"} {
		if good, _ := weirtest.Trapped[numbered](t, pipe, upTo(3), weir.Assertions(level)); fmt.Sprint(good) != want {
			t.Errorf("level %d gives %v, want %s", level, good, want)
		}
	}
}

func TestStateForEachWorker(t *testing.T) {
	var opened, closed, seen atomic.Int64
	open := func(w op.Worker) (*int64, error) {
		var calls int64
		opened.Add(1)
		w.Defer(func() error {
			closed.Add(1)
			seen.Add(calls)
			w.Count("closed", 1)
			return nil
		})
		return &calls, nil
	}
	for _, failAt := range []int{-1, 70} {
		seen.Store(0)
		pipe := weir.NewPipe("numbers").
			Each(op.MapWith(open, func(calls *int64, r numbered) (numbered, error) { *calls++; return r, nil })).
			Each(op.FlatMapWith(open, func(calls *int64, r numbered, emit func(numbered)) error { *calls++; emit(r); return nil })).
			Each(op.FilterWith(op.ThisWorker, func(w op.Worker, r numbered) (bool, error) { w.Count("sum", int64(r.N)); return true, nil })).
			Each(op.CheckWith(open, func(calls *int64, r numbered) error { *calls++; _ = 1 / (r.N - failAt); return nil }))
		stats, err := runOptions(t, upTo(100), weir.Sink(pipe, values.To(new([]numbered))), weir.Workers(4), weir.BatchSize(7))
		if opened.Load() == 0 || opened.Load() != closed.Load() || (err == nil) != (failAt < 0) {
			t.Errorf("%d set-ups had %d clean-ups, and the run gave %v", opened.Load(), closed.Load(), err)
		}
		if failAt < 0 && (seen.Load() != 300 || stats.Counters["sum"] != 4950 || stats.Counters["closed"] != closed.Load()) {
			t.Errorf("%d calls gave the counters %v", seen.Load(), stats.Counters)
		}
	}
}

func TestFailuresThatNoTrapTakes(t *testing.T) {
	errDown := errors.New("the database is down")
	pass := func(int, numbered) error { return nil }
	for name, function := range map[string]op.Function{
		"fatal":           op.Check(func(numbered) error { return fmt.Errorf("looking up: %w", op.Fatal(errDown)) }),
		"set-up":          op.CheckWith(func(op.Worker) (int, error) { return 0, errDown }, pass),
		"panic in set-up": op.CheckWith(func(op.Worker) (int, error) { panic(errDown) }, pass),
		"clean-up":        op.CheckWith(func(w op.Worker) (int, error) { w.Defer(func() error { panic(errDown) }); return 0, nil }, pass),
	} {
		kept, bad := numbersOf(7), []values.BadRecord(nil)
		_, err := runOptions(t, upTo(5), weir.Sink(weir.NewPipe("numbers").Each(function), values.To(&kept)), weir.Trap("*", values.To(&bad), weir.MaxPercent(100)))
		if !errors.Is(err, errDown) || len(kept) != 1 || bad != nil {
			t.Errorf("%s gave %v, %v and %v", name, err, kept, bad)
		}
		wantWords(t, err, "closure_each_test.go:")
	}
}

func TestCancellingIsNotABadRecord(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pipe := weir.NewPipe("numbers").Each(op.CheckWith(op.Context, func(ctx context.Context, r numbered) error {
		if r.N == 1 {
			return context.DeadlineExceeded // A call's own time limit concerns only its record.
		}
		if r.N == 3 {
			cancel()
			<-ctx.Done()
		}
		return ctx.Err()
	}))
	var bad []values.BadRecord
	flow, err := weir.Connect(upTo(100), weir.Sink(pipe, values.To(new([]numbered))), weir.Trap("*", values.To(&bad)), weir.Workers(1), weir.BatchSize(2))
	if err != nil {
		t.Fatal(err)
	}
	if stats, err := flow.Run(ctx); !errors.Is(err, context.Canceled) || stats.Trapped != 1 {
		t.Errorf("got %v with %d trapped", err, stats.Trapped)
	}
}

func TestMistakesInClosuresNameTheirLines(t *testing.T) {
	type misspelt struct{ Kye string }
	type mistyped struct{ Key int }
	none := func(byKey, op.Records[misspelt], func(numbered)) error { return nil }
	in := weir.NewPipe("in")
	for _, c := range []struct {
		line string
		pipe *weir.Pipe
		want string
	}{
		{lineBelow(0), in.Each(op.Map(identical[misspelt])), `misspelt.Kye: unknown field "kye": did you mean "key"?`},
		{lineBelow(0), in.Each(op.Check(func(mistyped) error { return nil })), `"key" has the type string, but this int needs int`},
		{lineBelow(0), in.Each(op.Map(identical[string])), "records must be structs"},
		{lineBelow(0), in.Each(op.Map[keyed, keyed](nil)), "a closure is nil"},
		{lineBelow(0), in.GroupBy("key").Every(op.MapGroups(none)), `did you mean "key"?`},
		{lineBelow(0), in.GroupBy("n").Every(op.MapGroups(none)), `among the grouping's keys`},
		{lineBelow(0), in.GroupBy().Every(op.Aggregate(identical[misspelt], nil, identical[misspelt])), "a closure is nil"},
		{lineBelow(0), in.GroupBy().Every(op.Aggregate(identical[misspelt], func(a, _ misspelt) misspelt { return a }, identical)), `did you mean "key"?`},
		{lineBelow(0), in.GroupBy("key").Every(op.MapSides(func(byKey, keyed, func(numbered)) error { return nil })), "op.Records member for each"},
		{lineBelow(0), in.GroupBy("key").Every(op.MapSides(func(byKey, struct{ A, B op.Records[keyed] }, func(numbered)) error { return nil })), "after a CoGroup of 2 sides"},
		{lineBelow(2), in.Each(op.Drop("n")), `numbered.N: unknown field "n"`},
	} {
		_, err := weir.Connect(weirtest.Input("in", []keyed{}), weir.Sink(c.pipe, values.To(new([]numbered))))
		if _, isMistake := errors.AsType[*weir.FlowError](err); !isMistake {
			t.Errorf("%s gave %v", c.line, err)
		}
		wantWords(t, err, c.line+":", c.want)
	}
}

func TestAClosureThatEndsItsGoroutineFailsTheFlow(t *testing.T) {
	_, err := weirtest.Try[numbered](t, weir.NewPipe("numbers").Each(op.Check(func(numbered) error { runtime.Goexit(); return nil })), upTo(1))
	wantWords(t, err, "ended its goroutine")
}
