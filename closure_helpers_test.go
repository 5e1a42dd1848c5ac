package weir_test

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/tap/values"
)

type (
	numbered struct{ N int }
	keyed    struct {
		Key string
		N   int
	}
	byKey struct{ Key string }
)

// upTo is the source "numbers", with n from 0 to count-1.
func upTo(count int) weir.Option {
	return weir.Source("numbers", values.FromSeq(func(yield func(numbered) bool) {
		for n := 0; n < count && yield(numbered{n}); n++ {
		}
	}))
}

func numbersOf(all ...int) []numbered {
	records := make([]numbered, len(all))
	for i, n := range all {
		records[i].N = n
	}
	return records
}

// lineBelow returns the place that is so many lines below the call, as messages show it.
func lineBelow(lines int) string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", path.Base(file), line+lines)
}

func wantWords(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %s", err, word)
		}
	}
}

// wantTrapped compares a trap with some pairs of a record and a part of its error.
func wantTrapped(t *testing.T, bad []values.BadRecord, want map[string]string) {
	t.Helper()
	for record, words := range want {
		if !slices.ContainsFunc(bad, func(b values.BadRecord) bool { return string(b.Record) == record && strings.Contains(b.Error, words) }) {
			t.Errorf("the trap lacks %s with %q", record, words)
		}
	}
	if len(bad) != len(want) || t.Failed() {
		for _, b := range bad[:min(len(bad), 10)] {
			t.Logf("trapped %s: %s", b.Record, b.Error)
		}
		t.Fatalf("the trap has %d records, want %d", len(bad), len(want))
	}
}

func runOptions(t testing.TB, options ...weir.Option) (weir.Stats, error) {
	t.Helper()
	flow, err := weir.Connect(append(options, weir.Temp(t.TempDir()))...)
	if err != nil {
		t.Fatal(err)
	}
	return flow.Run(t.Context())
}

func identical[T any](value T) (T, error) { return value, nil }
