package weir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/tuple"
)

// To check more: go test -run RandomFlows . -oracle.cases 10000
func TestRandomFlowsAgreeWithTheOracle(t *testing.T) {
	oracle.Checker{Cases: 100}.Test(t)
}

// skewedCase passes records through some steps. Most have the same k, and each has its own n and its own long s.
func skewedCase(count int64, steps ...oracle.Step) *oracle.Case {
	in := oracle.Source{Name: "in", Fields: tuple.Fields{{Name: "k", Type: tuple.Int}, {Name: "n", Type: tuple.Int}, {Name: "s", Type: tuple.String}}}
	for i := range count {
		n := i * 7919 % count
		in.Records = append(in.Records, oracle.Record{"k": max(n%100-94, 0), "n": n, "s": fmt.Sprint(strings.Repeat("long ", 10), n)})
	}
	return &oracle.Case{
		Sources: []oracle.Source{in}, Pipes: []oracle.Pipe{{Name: "out", From: []string{"in"}, Steps: steps}},
		Sinks: []oracle.Sink{{From: "out"}}, Traps: map[string]oracle.Trap{"*": {}},
	}
}

// These reach what the engine does only beyond sizes that random flows have.
func TestLargeFlowsAgreeWithTheOracle(t *testing.T) {
	needsLargeInputs(t)
	k, s, n := []string{"k"}, []string{"s"}, oracle.Field("n", tuple.Int)
	reduce := func(by []string, function string) oracle.Step {
		return oracle.Group{Mode: oracle.Reduce, Grouping: oracle.Grouping{By: by}, Aggregates: []oracle.Aggregate{{Name: "a", Function: function, Of: n, Quantile: 0.25}}}
	}
	atLeast := func(least int64) oracle.Step {
		return oracle.Filter{Assert: true, Where: oracle.Form(tuple.Bool, "%s >= %s", n, oracle.Literal(least, tuple.Int))}
	}
	for name, c := range map[string]struct {
		records int64
		steps   []oracle.Step
	}{
		"a quantile of a giant key":     {38000, []oracle.Step{reduce(k, "quantile")}},
		"a closure over a giant key":    {30000, []oracle.Step{oracle.MapGroups{Grouping: oracle.Grouping{By: k, Sort: []string{"-n"}}}, oracle.Unique{By: k}}},
		"keys that never repeat":        {20000, []oracle.Step{reduce(s, "sum"), oracle.Keep{Names: []string{"a"}}}},
		"a semi join with a giant key":  {20000, []oracle.Step{oracle.Unique{By: k}, oracle.Join{With: "in", Kind: weir.SemiJoin, By: k}}},
		"a semi join with many keys":    {20000, []oracle.Step{oracle.Join{With: "in", Kind: weir.SemiJoin, By: s}}},
		"a right join with a giant key": {10000, []oracle.Step{oracle.Unique{By: k}, oracle.Join{With: "in", Kind: weir.RightJoin, By: k}}},
		"a sort in many runs":           {20000, []oracle.Step{oracle.Sort{By: []string{"k", "-s"}}}},
		"losing 100":                    {500, []oracle.Step{atLeast(100)}},
		"losing 101":                    {500, []oracle.Step{atLeast(101)}},
		"losing a tenth":                {1500, []oracle.Step{atLeast(150)}},
		"losing over a tenth":           {1500, []oracle.Step{atLeast(151)}},
	} {
		t.Run(name, func(t *testing.T) {
			oracle.Checker{Options: []weir.Option{weir.Temp(t.TempDir())}}.TestCase(t, skewedCase(c.records, c.steps...),
				oracle.Settings{Workers: 1, Memory: 4 << 20}, oracle.Settings{Workers: 3, Memory: 64 << 10, SplitSize: 10000, BatchSize: 100})
		})
	}
}
