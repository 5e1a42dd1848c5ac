package weirtest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/weirtest"
)

type number struct{ N int }

// recorder keeps a failure instead of failing the test.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, values ...any) { r.failure = fmt.Sprintf(format, values...) }

func (r *recorder) Fatal(values ...any) {
	r.failure = fmt.Sprint(values...)
	runtime.Goexit()
}

func failureOf(t *testing.T, test func(testing.TB)) string {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	return r.failure
}

func TestExpectations(t *testing.T) {
	sorted, input := weir.NewPipe("in").Sort("n"), weirtest.Input("in", []number{{2}, {1}, {2}})
	for _, c := range []struct {
		expect  func(testing.TB, *weir.Pipe, []number, ...weir.Option)
		want    []number
		failure string
	}{
		{weirtest.Expect[number], []number{{2}, {2}, {1}}, ""},
		{weirtest.Expect[number], []number{{2}, {1}, {1}}, "the pipe \"in\" gave 3 records, want 3\nmissing:\n\t{n: 1}\nunexpected:\n\t{n: 2}"},
		{weirtest.ExpectInOrder[number], []number{{1}, {2}, {2}}, ""},
		{weirtest.ExpectInOrder[number], []number{{1}, {2}}, "the pipe \"in\" gave 3 records, want 2, and they differ from record 3\ngot:\n\t{n: 2}"},
	} {
		if got := failureOf(t, func(t testing.TB) { c.expect(t, sorted, c.want, input) }); got != c.failure {
			t.Errorf("expecting %v gave %q, want %q", c.want, got, c.failure)
		}
	}
}

func TestAMistakeEndsTheTestWithItsLine(t *testing.T) {
	got := failureOf(t, func(t testing.TB) {
		weirtest.Run[struct{ M int }](t, weir.NewPipe("in"), weirtest.Input("in", []number{}))
	})
	if !strings.Contains(got, "weirtest_test.go:") || !strings.Contains(got, `unknown field "m"`) {
		t.Errorf("got %q", got)
	}
}
