package plan_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
)

var (
	visits = weir.NewPipe("visits")
	// histogram takes two MapReduce jobs, or a DAG of three stages.
	histogram = visits.GroupBy("user").Every(op.Count("n")).GroupBy("n").Every(op.Count("users"))
)

// bindVisits returns a flow from a file of visits to a file, and the latter's path.
func bindVisits(t *testing.T, tail *weir.Pipe, options ...weir.Option) (*weir.Flow, string, error) {
	in, out := filepath.Join(t.TempDir(), "visits.csv"), filepath.Join(t.TempDir(), "out.csv")
	if err := os.WriteFile(in, []byte("user,page\nada,a\nben,a\nada,b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	flow, err := weir.Bind(append(options, weir.Source("visits", tap.Files(in, csv.Scheme())), weir.Sink(tail, tap.Files(out, csv.Scheme())))...)
	if err == nil {
		t.Cleanup(func() { flow.Close() })
	}
	return flow, out, err
}

func planVisits(t *testing.T, tail *weir.Pipe, options ...weir.Option) (*plan.Plan, error) {
	flow, _, err := bindVisits(t, tail, options...)
	if err != nil {
		return nil, err
	}
	return flow.Plan(t.Context())
}

func planWith(t *testing.T, set plan.RegistrySet) (*plan.Plan, error) {
	connector := local.Connector()
	connector.Planner = set
	return planVisits(t, histogram, weir.Platform(connector))
}

func wantChosen(t *testing.T, set plan.RegistrySet, registry string) *plan.Plan {
	t.Helper()
	planned, err := planWith(t, set)
	if err != nil {
		t.Fatal(err)
	}
	if planned.Proof.Registry != registry {
		t.Fatalf("the plan of %q was chosen, want that of %q", planned.Proof.Registry, registry)
	}
	return planned
}

func named(name string, registry plan.Registry) plan.Registry {
	registry.Name = name
	return registry
}

func registries(each ...plan.Registry) []plan.Registry { return each }

var (
	twoJobs     = named("two jobs", hadoop.Connector().Planner.Registries[0])
	threeStages = named("three stages", spark.Connector().Planner.Registries[0])
	oneNode     = named("one node", local.Registry())
	withdrawing = named("withdrawing", local.Registry()).With(plan.Assert("no-groupings", plan.PreBalance, plan.Is[plan.GroupBy](),
		func(*plan.Graph, plan.Match) error { return fmt.Errorf("%w to groupings", plan.ErrWithdrawn) }))
)

// taking returns a registry that would make the best plan, after some time. If it is cancelled first, it says so.
func taking(duration time.Duration, cancelled *bool) plan.Registry {
	slow := named("slow", local.Registry())
	slow.Search = func(ctx context.Context, _ *plan.Planner) error {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
			*cancelled = true
		}
		return ctx.Err()
	}
	return slow
}

func TestComparedPrefersFewestStepsThenNodesThenTheEarliest(t *testing.T) {
	planned := wantChosen(t, plan.RegistrySet{Registries: registries(twoJobs, threeStages)}, "three stages")
	if rivals := planned.Rivals; len(rivals) != 1 || rivals[0].Registry != "two jobs" || len(rivals[0].Plan.Graph.Steps()) != 2 {
		t.Errorf("the rivals are %v", rivals)
	}
	wantChosen(t, plan.RegistrySet{Registries: registries(threeStages, oneNode)}, "one node")
	synctest.Test(t, func(t *testing.T) {
		wantChosen(t, plan.RegistrySet{Registries: registries(taking(time.Hour, new(false)), oneNode)}, "slow")
	})
}

func TestACustomComparatorChooses(t *testing.T) {
	mostSteps := func(a, b *plan.Plan) int { return cmp.Compare(len(b.Graph.Steps()), len(a.Graph.Steps())) }
	wantChosen(t, plan.RegistrySet{Registries: registries(oneNode, twoJobs, threeStages), Compare: mostSteps}, "two jobs")
}

func TestFirstCancelsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancelled, sooner := false, twoJobs
		sooner.Search = taking(time.Minute, new(false)).Search
		planned := wantChosen(t, plan.RegistrySet{Registries: registries(taking(time.Hour, &cancelled), withdrawing, sooner), Select: plan.First}, "two jobs")
		if synctest.Wait(); !cancelled || planned.Rivals[0] != (plan.Rival{Registry: "slow"}) {
			t.Errorf("the slow registry was not cancelled: %v", planned.Rivals)
		}
	})
}

func TestARegistryWithdraws(t *testing.T) {
	planned := wantChosen(t, plan.RegistrySet{Registries: registries(withdrawing, twoJobs)}, "two jobs")
	if !errors.Is(planned.Rivals[0].Withdrawal, plan.ErrWithdrawn) {
		t.Errorf("the rivals are %v", planned.Rivals)
	}
	_, err := planWith(t, plan.RegistrySet{Registries: registries(withdrawing)})
	wantMistake(t, err, "no registry applies", `"withdrawing"`, "registry_set_test.go:", "does not apply to groupings")
}

func TestAnErrorOfOneRegistryRefusesTheFlow(t *testing.T) {
	refusing := threeStages.With(plan.Assert("never", plan.PostNodes, plan.Any(), func(*plan.Graph, plan.Match) error { return errors.New("not here") }))
	_, err := planWith(t, plan.RegistrySet{Registries: registries(oneNode, refusing)})
	wantMistake(t, err, "not here")
}

func TestATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cancelled := false
		slow := taking(time.Hour, &cancelled)
		wantChosen(t, plan.RegistrySet{Registries: registries(slow, twoJobs), Timeout: time.Minute}, "two jobs")
		if synctest.Wait(); !cancelled {
			t.Error("the slow registry was not cancelled")
		}
		_, err := planWith(t, plan.RegistrySet{Registries: registries(slow, withdrawing), Timeout: time.Minute})
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "1m0s") {
			t.Errorf("with no plan in time, got %v", err)
		}
	})
}

func TestTezChoosesByTheJoins(t *testing.T) {
	for strategy, want := range map[plan.Strategy]string{plan.Hash: "tez-hash-join", plan.CoGroup: "tez-no-hash-join"} {
		joined := visits.Join(visits, weir.On{By: []string{"user"}, Prefix: "other_", Strategy: strategy})
		planned, err := planVisits(t, joined, weir.Platform(tez.Connector()))
		if err != nil {
			t.Fatal(err)
		}
		if planned.Proof.Registry != want || len(planned.Graph.Steps()) != 1 {
			t.Errorf("a %s join has %d steps by %s", strategy, len(planned.Graph.Steps()), planned.Proof.Registry)
		}
	}
}

func TestWrongSetsAreRefused(t *testing.T) {
	idle := func(name string, phase plan.Phase) plan.Rule {
		return plan.Partitioner(name, phase, func(*plan.Graph) []plan.Step { return nil })
	}
	for want, set := range map[string][]plan.Registry{
		"no registry to plan with":                nil,
		`two registries have the name "one node"`: {oneNode, oneNode},
		`two rules named "one-step"`:              {oneNode.With(idle("one-step", plan.PostSteps))},
		"in a phase that takes no rules":          {oneNode.With(idle("idle", plan.Resolve))},
		"without a name or a function":            {oneNode.With(plan.Rule{Name: "empty"})},
	} {
		_, err := planWith(t, plan.RegistrySet{Registries: set})
		wantMistake(t, err, want)
	}
}

func wantMistake(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if _, isMistake := errors.AsType[*weir.FlowError](err); !isMistake || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v (%[1]T), want a mistake in the flow with %q", err, part)
		}
	}
}
