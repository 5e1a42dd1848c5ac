package search_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/search"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
)

// shop is six tables, each with a serial key, a value from 0 to 99, and keys of others.
var shop = []struct {
	name    string
	records int
	refers  []string
}{
	{"nation", 25, nil}, {"supplier", 5000, nil}, {"customer", 75_000, []string{"nation"}}, {"part", 100_000, nil},
	{"order", 750_000, []string{"customer"}}, {"item", 3_000_000, []string{"order", "part", "supplier"}},
}

// writeShop returns the tables as sources, at a fraction of their size.
func writeShop(b testing.TB, shrink int) (sources []weir.Option) {
	r, folder, sizes := rand.New(rand.NewPCG(1, 2)), b.TempDir(), map[string]int{}
	for _, t := range shop {
		sizes[t.name] = max(t.records/shrink, 25)
		path := filepath.Join(folder, t.name+".csv")
		file, err := os.Create(path)
		if err != nil {
			b.Fatal(err)
		}
		out := bufio.NewWriter(file)
		var fields []tuple.Declaration
		for _, name := range append([]string{t.name, t.name + "Value"}, t.refers...) {
			fields = append(fields, tuple.Declare(name, tuple.Int))
		}
		for i := range sizes[t.name] {
			fmt.Fprint(out, i, ",", r.IntN(100))
			for _, other := range t.refers {
				fmt.Fprint(out, ",", r.IntN(sizes[other]))
			}
			fmt.Fprintln(out)
		}
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			b.Fatal(err)
		}
		sources = append(sources, weir.Source(t.name, tap.Files(path, csv.Scheme(csv.Options{NoHeader: true, Fields: fields}))))
	}
	return sources
}

func join(left, right *weir.Pipe, key string) *weir.Pipe {
	return left.Join(right, weir.On{By: []string{key}})
}

// worstOrder holds the items and all that they are joined to in tables, and drops records last.
func worstOrder(t func(name string) *weir.Pipe) *weir.Pipe {
	all := join(t("customer"), join(t("order"), join(t("supplier"), t("item"), "supplier"), "order"), "customer")
	return join(t("part"), join(t("nation"), all, "nation"), "part")
}

// bestOrder streams the items, past the tables that drop most of them first.
func bestOrder(t func(name string) *weir.Pipe) *weir.Pipe {
	orders := join(t("order"), join(t("customer"), t("nation"), "nation"), "customer")
	return join(join(join(t("item"), t("part"), "part"), orders, "order"), t("supplier"), "supplier")
}

func shopFlow(b testing.TB, order func(func(string) *weir.Pipe) *weir.Pipe, options ...weir.Option) *weir.Flow {
	filtered := func(name string) *weir.Pipe {
		if below, is := map[string]int{"part": 10, "nation": 20}[name]; is {
			return weir.NewPipe(name).Each(op.Where(fmt.Sprint(name, "Value < ", below)))
		}
		return weir.NewPipe(name)
	}
	totals := order(filtered).GroupBy("nation", "supplierValue").Every(op.Sum("total", "itemValue"))
	flow, err := weir.Bind(append(options, weir.Sink(totals, tap.Files(filepath.Join(b.TempDir(), "totals.csv"), csv.Scheme())))...)
	if err != nil {
		b.Fatal(err)
	}
	return flow
}

func TestTheSearchGoesOnFromTheHeuristicPlan(t *testing.T) {
	sources := writeShop(t, 100)
	costs := func(order func(func(string) *weir.Pipe) *weir.Pipe) (before, after float64) {
		flow := shopFlow(t, order, sources...)
		defer flow.Close()
		planned, err := flow.Plan(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		facts := map[string]float64{}
		for _, step := range planned.Proof.Steps {
			if step.Rule == "push-filter-into-source" && len(facts) > 0 {
				t.Error("the search came before a heuristic rule")
			}
			for _, fact := range step.Facts {
				facts[fact.Name] = fact.Value
			}
		}
		return facts["cost before"], facts["cost after"]
	}
	worst, found := costs(worstOrder)
	if found == 0 || found > worst/5 {
		t.Errorf("the search went from a cost of %g to %g", worst, found)
	}
	if _, best := costs(bestOrder); best != 0 && math.Abs(best-found) > found/1e6 {
		t.Errorf("one order leads to a cost of %g, and another to %g", best, found)
	}
}

// unsampled is a source that must not be asked for statistics.
type unsampled struct{ t *testing.T }

func (u unsampled) Sample(context.Context, []bool) (*tap.Sample, error) {
	u.t.Error("a source was sampled")
	return nil, nil
}

func TestOnlyOpenJoinsCostASample(t *testing.T) {
	connector := local.Connector()
	connector.Planner.Registries[0].Search = search.Options{}.With(map[string]tap.Sampler{"in": unsampled{t}})
	in := weir.NewPipe("in")
	// A rule turns this grouping into a join.
	counts := in.GroupBy("a").Every(op.CountDistinct("distinct", "b"), op.Count("all"))
	joined := in.Join(counts, weir.On{By: []string{"a"}, Strategy: plan.Hash})
	type record struct{ A, B int64 }
	if _, err := weir.Connect(weir.Platform(connector), weir.Source("in", values.From([]record{{}})), weir.Sink(joined, values.To(new([]record)))); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkSixTables(b *testing.B) {
	for size, shrink := range map[string]int{"large": 1, "small": 1000} {
		b.Run(size, func(b *testing.B) {
			sources := writeShop(b, shrink)
			for _, c := range []struct {
				name     string
				order    func(func(string) *weir.Pipe) *weir.Pipe
				optimize bool
			}{{"best as written", bestOrder, false}, {"best", bestOrder, true}, {"worst", worstOrder, true}, {"worst as written", worstOrder, false}} {
				b.Run(c.name, func(b *testing.B) {
					flow := shopFlow(b, c.order, append(sources, weir.Optimize(c.optimize), weir.Force(true))...)
					for b.Loop() {
						if _, err := flow.Run(b.Context()); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		})
	}
}
