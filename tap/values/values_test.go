package values_test

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
)

type number struct{ N uint64 }

func endless(yield func(number) bool) {
	for n := uint64(0); yield(number{n}); n++ {
	}
}

func run(t *testing.T, from tap.Source, pipe *weir.Pipe, to tap.Sink, options ...weir.Option) error {
	t.Helper()
	flow, err := weir.Connect(append(options, weir.Source("in", from), weir.Sink(pipe, to), weir.Workers(4), weir.BatchSize(50))...)
	if err == nil {
		_, err = flow.Run(t.Context())
	}
	return err
}

func TestSinksKeepASortedOrder(t *testing.T) {
	var want, got []number
	for n := range uint64(5000) {
		want = append(want, number{4999 - n})
	}
	input := slices.Clone(want)
	slices.Reverse(input)
	for name, sink := range map[string]tap.Sink{
		"To":     values.To(&got),
		"ToFunc": values.ToFunc(func(n number) error { got = append(got, n); return nil }),
		"ToSeq":  values.ToSeq(func(all iter.Seq[number]) error { got = slices.Collect(all); return nil }),
	} {
		got = nil
		if err := run(t, values.From(input), weir.NewPipe("in").Sort("-n"), sink); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gave %v, or %d records out of order", name, err, len(got))
		}
	}
}

func TestALimitEndsASequence(t *testing.T) {
	var got []number
	if err := run(t, values.FromSeq(endless), weir.NewPipe("in").Limit(120), values.To(&got)); err != nil || len(got) != 120 {
		t.Errorf("got %d records and %v", len(got), err)
	}
}

func TestAConsumerMayStopEarly(t *testing.T) {
	first := values.ToSeq(func(all iter.Seq[number]) error {
		for range all {
			break
		}
		return nil
	})
	if err := run(t, values.FromSeq(endless), weir.NewPipe("in").Limit(9000), first); err != nil {
		t.Error(err)
	}
}

func TestFailuresOfUserCodeFailTheFlow(t *testing.T) {
	failure, in, kept := errors.New("it broke"), weir.NewPipe("in"), []number{{7}}
	failing := values.FromSeq2(func(yield func(number, error) bool) { _ = yield(number{}, nil) && yield(number{}, failure) })
	for name, err := range map[string]error{
		"sequence":          run(t, failing, in, values.To(&kept)),
		"panic in sequence": run(t, values.FromSeq(func(func(number) bool) { panic(failure) }), in, values.To(&kept)),
		"callback":          run(t, values.FromSeq(endless), in, values.ToFunc(func(number) error { return failure })),
		"panic in callback": run(t, values.FromSeq(endless), in, values.ToFunc(func(number) error { panic(failure) })),
		"consumer":          run(t, values.FromSeq(endless), in, values.ToSeq(func(iter.Seq[number]) error { return failure })),
		"consumer's end":    run(t, values.From(kept), in, values.ToSeq(func(all iter.Seq[number]) error { _ = slices.Collect(all); return failure })),
		"under a consumer":  run(t, failing, in, values.ToSeq(func(all iter.Seq[number]) error { _ = slices.Collect(all); return nil })),
	} {
		if !errors.Is(err, failure) || !strings.Contains(err.Error(), "values_test.go:") {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if !slices.Equal(kept, []number{{7}}) {
		t.Errorf("failed runs changed the slice to %v", kept)
	}
}

func TestValuesThatDoNotFitAreBadRecords(t *testing.T) {
	var got []struct{ N int8 }
	var bad []values.BadRecord
	err := run(t, values.From([]number{{1}, {1 << 63}, {200}}), weir.NewPipe("in"), values.To(&got), weir.Trap("in", values.To(&bad)))
	if err != nil || len(got) != 1 || len(bad) != 2 {
		t.Fatalf("got %v, %v and %v", got, bad, err)
	}
	if b := bad[0]; b.Pipe != "in" || string(b.Record) != `"{n: 9223372036854775808}"` || *b.File != "number values" || *b.Line != 2 {
		t.Errorf("the source's bad record is %+v", b)
	}
	if b := bad[1]; string(b.Record) != `{"n":200}` || !strings.Contains(b.Error, "int8") || *b.Line != 3 {
		t.Errorf("the sink's bad record is %+v", b)
	}
}

func TestMistakesAreFoundOnConnecting(t *testing.T) {
	in, some := weir.NewPipe("in"), values.From([]number{})
	for want, err := range map[string]error{
		"records must be structs":  run(t, values.From([]int{}), in, values.To(new([]number))),
		"the sequence is nil":      run(t, values.FromSeq[number](nil), in, values.To(new([]number))),
		"slice or function is nil": run(t, some, in, values.To[number](nil)),
		`did you mean "error"?`:    run(t, some, in, values.To(new([]number)), weir.Trap("*", values.To(new([]struct{ Errors string })))),
	} {
		if _, isMistake := errors.AsType[*weir.FlowError](err); !isMistake || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
