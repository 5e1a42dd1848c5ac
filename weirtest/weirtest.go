// Package weirtest tests an assembly of pipes on Go values, with no files:
//
//	weirtest.Expect(t, countWords(weir.NewPipe("text")),
//		[]count{{"to", 2}, {"be", 2}, {"or", 1}, {"not", 1}},
//		weirtest.Input("text", []line{{"to be or"}, {"not to be"}}))
//
// Flows run on several workers in batches of a few records, so that code which depends on how records are divided
// shows it on small inputs. Any [weir.Option] can follow the inputs, to change that too.
package weirtest

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
)

// Input gives some structs to the pipes that [weir.NewPipe] started with that name.
func Input[T any](name string, records []T) weir.Option {
	return weir.Source(name, values.From(records)).At(caller())
}

// Run returns a pipe's records. A mistake in the flow, or a bad record, ends the test.
func Run[T any](t testing.TB, pipe *weir.Pipe, options ...weir.Option) []T {
	t.Helper()
	return mustRun[T](t, caller(), pipe, options)
}

// Trapped is [Run] with a trap that takes any number of bad records.
func Trapped[T any](t testing.TB, pipe *weir.Pipe, options ...weir.Option) (good []T, bad []values.BadRecord) {
	t.Helper()
	trap := weir.Trap("*", values.To(&bad), weir.MaxPercent(100))
	good = mustRun[T](t, caller(), pipe, append([]weir.Option{trap}, options...))
	return good, bad
}

// Try is [Run] for a test that expects an error.
func Try[T any](t testing.TB, pipe *weir.Pipe, options ...weir.Option) ([]T, error) {
	t.Helper()
	return run[T](t, caller(), pipe, options)
}

// Expect fails the test unless a pipe gives those records, in any order. It compares the fields that T names.
func Expect[T any](t testing.TB, pipe *weir.Pipe, want []T, options ...weir.Option) {
	t.Helper()
	got, wanted := describe(mustRun[T](t, caller(), pipe, options)), describe(want)
	missing, unexpected := without(wanted, got), without(got, wanted)
	if len(missing)+len(unexpected) > 0 {
		t.Errorf("the pipe %q gave %d records, want %d%s%s", pipe.Name(), len(got), len(want), list("missing", missing), list("unexpected", unexpected))
	}
}

// ExpectInOrder is [Expect] for a pipe that sorts its records.
func ExpectInOrder[T any](t testing.TB, pipe *weir.Pipe, want []T, options ...weir.Option) {
	t.Helper()
	got, wanted := describe(mustRun[T](t, caller(), pipe, options)), describe(want)
	same := 0
	for same < min(len(got), len(wanted)) && got[same] == wanted[same] {
		same++
	}
	if same < max(len(got), len(wanted)) {
		t.Errorf("the pipe %q gave %d records, want %d, and they differ from record %d%s%s",
			pipe.Name(), len(got), len(want), same+1, list("got", got[same:]), list("want", wanted[same:]))
	}
}

// caller returns the place of the call to the function that calls it.
func caller() tuple.Place {
	_, file, line, _ := runtime.Caller(2)
	return tuple.Place{File: file, Line: int64(line)}
}

func mustRun[T any](t testing.TB, place tuple.Place, pipe *weir.Pipe, options []weir.Option) []T {
	t.Helper()
	records, err := run[T](t, place, pipe, options)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func run[T any](t testing.TB, place tuple.Place, pipe *weir.Pipe, options []weir.Option) (records []T, err error) {
	t.Helper()
	defaults := []weir.Option{weir.Workers(3), weir.BatchSize(3), weir.Temp(t.TempDir()), weir.Sink(pipe, values.To(&records)).At(place)}
	flow, err := weir.Connect(append(defaults, options...)...)
	if err != nil {
		return nil, err
	}
	_, err = flow.Run(t.Context())
	return records, err
}

func describe[T any](records []T) []string {
	declared := binding.Of[T]()
	shown := make([]string, len(records))
	for i, record := range records {
		shown[i] = declared.Describe(record)
	}
	return shown
}

// without returns the records that others lacks, or has fewer times.
func without(records, others []string) []string {
	counts := map[string]int{}
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(records)), func(record string) bool {
		counts[record]--
		return counts[record] >= 0
	})
}

func list(title string, records []string) string {
	const most = 20
	if len(records) == 0 {
		return ""
	}
	if len(records) > most {
		records = append(records[:most:most], "...")
	}
	return "\n" + title + ":\n\t" + strings.Join(records, "\n\t")
}
