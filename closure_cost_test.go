//go:build unix

package weir_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
)

// BenchmarkClosureCost reports the processor time that one closure adds to each record: a chain of them, less the same
// flow with none.
func BenchmarkClosureCost(b *testing.B) {
	const count, chain = 1_000_000, 10
	type number struct{ N int }
	type record struct {
		N    int
		Text string
	}
	text := []byte("n,text\n")
	for n := range count {
		text = fmt.Appendf(text, "%d,page %d\n", n, n%1000)
	}
	path := filepath.Join(b.TempDir(), "in.csv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		b.Fatal(err)
	}
	source := tap.Files(path, csv.Scheme(csv.Options{Fields: []tuple.Declaration{tuple.Declare("n", tuple.Int)}}))
	for name, closure := range map[string]op.Function{
		"MapOfInt":    op.Map(func(r number) (number, error) { return number{r.N + 1}, nil }),
		"MapOfString": op.Map(func(r record) (number, error) { return number{r.N + len(r.Text)}, nil }),
		"Filter":      op.Filter(func(r number) (bool, error) { return r.N >= 0, nil }),
	} {
		b.Run(name, func(b *testing.B) {
			var added float64
			for b.Loop() {
				for _, closures := range []int{0, chain} {
					pipe := weir.NewPipe("in")
					for range closures {
						pipe = pipe.Each(closure)
					}
					pipe = pipe.GroupBy().Every(op.Sum("total", "n"), op.CountOf("texts", "text"))
					before := processorTime(b)
					sink := values.ToFunc(func(struct{ Total, Texts int }) error { return nil })
					if _, err := runOptions(b, weir.Source("in", source), weir.Sink(pipe, sink)); err != nil {
						b.Fatal(err)
					}
					added += float64(processorTime(b)-before) * float64(2*closures/chain-1)
				}
			}
			b.ReportMetric(added/float64(b.N*count*chain), "ns/record")
		})
	}
}
