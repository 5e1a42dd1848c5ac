package search

import (
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// headOf returns a column of a million records, of which the first 4,000 are sampled.
func headOf(value func(row int64) int64) column {
	head := tuple.NewBatch(tuple.Fields{{Name: "x", Type: tuple.Int}}, nil)
	head.Reset(4000)
	for row := range head.Columns[0].Ints {
		head.Columns[0].Ints[row] = value(int64(row))
	}
	return sampledColumn(tuple.Int, &tap.Sample{Records: 1e6, Head: head}, 0)
}

func checkEstimate(t *testing.T, of string, got, want float64) {
	t.Helper()
	if got < want/1.3 || got > want*1.3 {
		t.Errorf("%s: got %g, want about %g", of, got, want)
	}
}

func TestDomains(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	checkEstimate(t, "a serial number", headOf(func(row int64) int64 { return row }).domain(), 1e6)
	checkEstimate(t, "runs of four", headOf(func(row int64) int64 { return row / 4 }).domain(), 250_000)
	for _, domain := range []int64{2, 25, 3000, 100_000} {
		checkEstimate(t, "random draws", headOf(func(int64) int64 { return r.Int64N(domain) }).domain(), float64(domain))
	}
}

func TestShares(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random, serial := headOf(func(int64) int64 { return r.Int64N(100) }), headOf(func(row int64) int64 { return row })
	for _, c := range []struct {
		condition string
		x         column
		want      float64
	}{
		{"x < 5", random, 0.05}, {"x < 0", random, 1.0 / 8000}, {"x < 100", serial, 1e-4}, {"x >= 3000", serial, 1},
		{"x % 10 == 0", serial, 0.1}, {"x > 500000", serial, guessedShare}, {"x < 5", guessedColumn(tuple.Int, 1e6), guessedShare},
	} {
		checkEstimate(t, c.condition, shareOf(expr.From(c.condition), func(string) column { return c.x }), c.want)
	}
}

func TestACompositeKeyIsNotTakenForTwo(t *testing.T) {
	of := func(records float64) *estimate {
		return &estimate{records: records, unfiltered: records, columns: []column{guessedColumn(tuple.Int, 200_000), guessedColumn(tuple.Int, 10_000)}}
	}
	keys := keysOf(plan.Join{LeftKeys: []int{0, 1}, RightKeys: []int{0, 1}})
	p := newProblem([]*estimate{of(6e6), of(8e5)}, [][]bool{{true, true}, {true, true}}, keys)
	checkEstimate(t, "items with their supplies", p.size(joins.Every(2)).records, 6e6)
}
