package hadoop_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/explain"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/native"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

func source(t testing.TB, name, content string, s scheme.Scheme) weir.Option {
	path := filepath.Join(t.TempDir(), name+s.Extension())
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return weir.Source(name, tap.Files(path, s))
}

func ordersSource(t testing.TB) weir.Option {
	return source(t, "orders", "user,product\nada,pen\nben,ink\n", csv.Scheme())
}

func usersSource(t testing.TB) weir.Option {
	return source(t, "users", `{"user": "ada", "city": "Oslo"}`, jsonl.Scheme())
}

var orders, users = weir.NewPipe("orders"), weir.NewPipe("users")

func counted(p *weir.Pipe, key, count string) *weir.Pipe {
	return p.GroupBy(key).Every(op.Count(count))
}

func bind(t testing.TB, tails []*weir.Pipe, options ...weir.Option) *weir.Flow {
	options = append([]weir.Option{weir.Platform(hadoop.Connector()), ordersSource(t)}, options...)
	for _, tail := range tails {
		options = append(options, weir.Sink(tail, tap.Files(t.TempDir()+"/", csv.Scheme())))
	}
	flow, err := weir.Bind(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { flow.Close() })
	return flow
}

func planOf(t testing.TB, tails []*weir.Pipe, options ...weir.Option) *plan.Plan {
	t.Helper()
	planned, err := bind(t, tails, options...).Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return planned
}

func TestFlowsOfOneJob(t *testing.T) {
	byUser, onUser := counted(orders, "user", "n"), weir.On{By: []string{"user"}}
	coGrouped, hashed := weir.On{By: onUser.By, Strategy: plan.CoGroup}, weir.On{By: onUser.By, Strategy: plan.Hash}
	for name, c := range map[string]struct {
		tails   []*weir.Pipe
		options []weir.Option
	}{
		"a grouping regrouped on the same key":    {tails: []*weir.Pipe{byUser.GroupBy("user").Every(op.Sum("total", "n"))}},
		"a buffer regrouped on the same key":      {tails: []*weir.Pipe{counted(orders.GroupBy("user").SortBy("product").Every(op.Take(2)), "user", "n")}},
		"a co-group, then a grouping on its key":  {[]*weir.Pipe{counted(orders.Join(users, coGrouped), "user", "n")}, []weir.Option{usersSource(t)}},
		"a grouping split into two sinks":         {tails: []*weir.Pipe{byUser.Each(op.Where("n > 1")), byUser.Each(op.Where("n == 1"))}},
		"two groupings joined on their key":       {[]*weir.Pipe{byUser.Join(counted(users, "user", "homes"), onUser)}, []weir.Option{usersSource(t)}},
		"two groupings of one source, and joined": {tails: []*weir.Pipe{byUser.Join(orders.GroupBy("user").Every(op.Max("last", "product")), onUser)}},
		"two groupings in a hash join":            {[]*weir.Pipe{byUser.Join(counted(users, "user", "homes"), hashed)}, []weir.Option{usersSource(t)}},
		"one source grouped two ways":             {tails: []*weir.Pipe{byUser, counted(orders, "product", "n")}},
	} {
		t.Run(name, func(t *testing.T) {
			planned := planOf(t, c.tails, c.options...)
			steps := planned.Graph.Steps()
			if len(steps) != 1 || len(steps[0].Nodes) != 2 || steps[0].Nodes[0].Role != plan.Map || steps[0].Nodes[1].Role != plan.Reduce {
				t.Errorf("want one mapper and one reducer, got\n%s", explain.Steps(planned))
			}
		})
	}
}

// chain groups each grouping's counts, so that every one needs a job of its own.
func chain(groupings int) []*weir.Pipe {
	p := counted(orders, "user", "n1")
	for i := 1; i < groupings; i++ {
		p = counted(p, fmt.Sprint("n", i), fmt.Sprint("n", i+1))
	}
	return []*weir.Pipe{p}
}

func TestPlanningAChainAllocatesInProportion(t *testing.T) {
	allocations := func(groupings int) float64 {
		flow := bind(t, chain(groupings))
		return testing.AllocsPerRun(1, func() {
			if planned, err := flow.Plan(t.Context()); err != nil || len(planned.Graph.Steps()) != groupings {
				t.Fatalf("want %d jobs: %v", groupings, err)
			}
		})
	}
	if short, long := allocations(20), allocations(200); long > 15*short {
		t.Errorf("20 groupings take %v allocations, but 200 take %v", short, long)
	}
}

func BenchmarkChain(b *testing.B) {
	for _, groupings := range []int{100, 1000} {
		b.Run(fmt.Sprint(groupings), func(b *testing.B) {
			options := []weir.Option{
				weir.Platform(hadoop.Connector()), ordersSource(b), weir.Sink(chain(groupings)[0], tap.Files(b.TempDir()+"/", csv.Scheme())),
			}
			for b.Loop() {
				flow, err := weir.Connect(options...)
				if err != nil {
					b.Fatal(err)
				}
				flow.Close()
			}
		})
	}
}

func temporaryFormats(p *plan.Plan) (extensions []string) {
	for e := range p.Graph.All() {
		if temporary, is := e.Operator.(plan.Temporary); is {
			stored, _ := temporary.Stored(e)
			extensions = append(extensions, stored.Extension())
		}
	}
	return extensions
}

func TestTheTemporarySchemeCanBeChosen(t *testing.T) {
	asJSON := func(fields []tuple.Declaration) scheme.Scheme { return jsonl.Scheme(jsonl.Options{Fields: fields}) }
	for extension, options := range map[string]hadoop.Options{native.Scheme().Extension(): {}, ".jsonl": {Temporary: asJSON}} {
		got := temporaryFormats(planOf(t, chain(3), weir.Platform(hadoop.Connector(options))))
		if !slices.Equal(got, []string{extension, extension}) {
			t.Errorf("the temporary taps are %q, want two of %s", got, extension)
		}
	}
}

func TestSourcesAreNormalizedOnlyIfAsked(t *testing.T) {
	joined := []*weir.Pipe{orders.Join(users, weir.On{By: []string{"user"}, Strategy: plan.CoGroup})}
	if plain := planOf(t, joined, usersSource(t)); len(plain.Graph.Steps()) != 1 {
		t.Errorf("two formats need no extra job, but got\n%s", explain.Steps(plain))
	}
	normalized := planOf(t, joined, usersSource(t), weir.Platform(hadoop.Connector(hadoop.Options{NormalizeSources: true})))
	steps := normalized.Graph.Steps()
	if len(steps) != 3 || len(steps[2].Nodes[0].Inputs) != 2 {
		t.Fatalf("want a job for each source and one that joins, got\n%s", explain.Steps(normalized))
	}
	for _, input := range steps[2].Nodes[0].Inputs {
		if from := normalized.Graph.Element(input.From).Operator; !strings.HasPrefix(from.String(), "temporary tap") {
			t.Errorf("the last job's input is: %s", from)
		}
	}
}

func TestPropertiesReachEveryStep(t *testing.T) {
	connector := hadoop.Connector()
	connector.Properties = map[string]string{"mapreduce.job.queuename": "nightly", "mapreduce.job.reduces": "4"}
	planned := planOf(t, chain(3), weir.Name("counts"), weir.Platform(connector), weir.Properties(map[string]string{"mapreduce.job.reduces": "9"}))
	if len(planned.Configs) != 3 {
		t.Fatalf("got %v, want three configurations", planned.Configs)
	}
	want := map[string]string{"mapreduce.job.queuename": "nightly", "mapreduce.job.reduces": "9"}
	for i, config := range planned.Configs {
		if config.Name != fmt.Sprintf("counts (%d/3)", i+1) || !maps.Equal(config.Properties, want) {
			t.Errorf("step %d has %v", i+1, config)
		}
	}
}
