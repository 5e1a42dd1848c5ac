package plan_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// docs/planner.md shows this rule.
var mergeLimits = plan.Transformer("merge-limits", plan.PreResolve,
	plan.Is[plan.Limit]().From(plan.Is[plan.Limit]().Unshared()),
	func(g *plan.Graph, m plan.Match) (bool, error) {
		lower, upper := m.Elements[0], m.Elements[1]
		n := min(lower.Operator.(plan.Limit).N, upper.Operator.(plan.Limit).N)
		g.Replace(lower, plan.Limit{N: n}, upper.Inputs...)
		return true, nil
	}).AsOptional()

func timesFired(p *plan.Plan, rule string) (times int) {
	for _, step := range p.Proof.Steps {
		if step.Rule == rule {
			times++
		}
	}
	return times
}

func TestACustomTransformer(t *testing.T) {
	for optimize, want := range map[bool]int{true: 2, false: 0} {
		fired := -1
		flow, out, err := bindVisits(t, visits.Limit(3).Limit(1).Limit(2), weir.Rules(mergeLimits), weir.Optimize(optimize),
			weir.OnPlan(func(p *plan.Plan) error {
				fired = timesFired(p, mergeLimits.Name)
				return nil
			}))
		if err != nil {
			t.Fatal(err)
		}
		_, err = flow.Run(t.Context())
		if written, _ := os.ReadFile(out); err != nil || fired != want || string(written) != "user,page\nada,a\n" {
			t.Errorf("the rule fired %d times, not %d, and the flow wrote %q: %v", fired, want, written, err)
		}
	}
}

func TestAPatternGoesPastElementsAndStopsAtSplits(t *testing.T) {
	pattern := plan.Is[plan.Limit]().From(plan.Is[plan.Sort]().Unshared().Past(plan.Is[plan.Each]().Unshared()))
	sorted := visits.Sort("page")
	kept := sorted.Each(op.Keep("user", "page"))
	for name, c := range map[string]struct {
		tail    *weir.Pipe
		matches bool
	}{
		"next to each other": {sorted.Limit(1), true},
		"two steps between":  {kept.Each(op.Keep("user")).Limit(1), true},
		"no sort":            {visits.Each(op.Keep("user")).Limit(1), false},
		"a split sort":       {weir.Merge(kept.Limit(1), sorted), false},
		"a split between":    {weir.Merge(kept.Limit(1), kept), false},
	} {
		matched := false
		_, err := planVisits(t, c.tail, weir.Rules(plan.Assert("watch", plan.Balance, pattern, func(_ *plan.Graph, m plan.Match) error {
			_, matched = m.Elements[1].Operator.(plan.Sort)
			return nil
		})))
		if err != nil || matched != c.matches {
			t.Errorf("%s: the match is %t: %v", name, matched, err)
		}
	}
}

func TestACustomAssertNamesTheElementAndItsPlace(t *testing.T) {
	noLimits := plan.Assert("no-limits", plan.PostResolve, plan.Is[plan.Limit](), func(*plan.Graph, plan.Match) error {
		return errors.New("reports must be whole")
	})
	_, err := planVisits(t, visits.Limit(5).At(tuple.Place{File: "report.go", Line: 12}), weir.Rules(noLimits))
	wantMistake(t, err, "report.go:12: limit 5: reports must be whole")
}

func TestPhasesRunInOrder(t *testing.T) {
	var seen []string
	var rules []plan.Rule
	for phase := plan.PostPipelines; phase <= plan.PostPipelines; phase-- {
		if phase != plan.Resolve {
			rules = append(rules, plan.Assert(phase.String(), phase, plan.Pattern{}, func(*plan.Graph, plan.Match) error {
				seen = append(seen, phase.String())
				return nil
			}))
		}
	}
	const want = "PreBalance Balance PostBalance PreResolve PostResolve PartitionSteps PostSteps PartitionNodes PostNodes PartitionPipelines PostPipelines"
	if _, err := planVisits(t, histogram, weir.Rules(rules...)); err != nil || strings.Join(slices.Compact(seen), " ") != want {
		t.Errorf("got %v: %v", seen, err)
	}
}

// recutting makes a rule that changes the steps once, after they have been cut into pipelines.
func recutting(change func(steps []plan.Step) []plan.Step) plan.Rule {
	done := false
	return plan.Partitioner("recut", plan.PostPipelines, func(g *plan.Graph) []plan.Step {
		if done {
			return nil
		}
		done = true
		return change(g.CloneSteps())
	})
}

func TestWrongRulesAreCaught(t *testing.T) {
	atSink := func(phase plan.Phase, rewrite func(g *plan.Graph, sink *plan.Element) bool) plan.Registry {
		return oneNode.With(plan.Transformer("wrong", phase, plan.Is[plan.Sink](), func(g *plan.Graph, m plan.Match) (bool, error) {
			return rewrite(g, m.Elements[0]), nil
		}))
	}
	addLimit := func(g *plan.Graph, sink *plan.Element) bool {
		_, hasOne := g.Input(sink).Operator.(plan.Limit)
		g.Replace(sink, sink.Operator, g.Add(sink, plan.Limit{N: 1}, sink.Inputs...))
		return !hasOne
	}
	for want, registry := range map[string]plan.Registry{
		`the rule "wrong" keeps matching`: atSink(plan.Balance, func(*plan.Graph, *plan.Element) bool { return true }),
		`the rule "wrong": rule_test.go:`: atSink(plan.Balance, func(*plan.Graph, *plan.Element) bool { panic("oops") }),
		"limit 1: a rule added it after":  atSink(plan.PostPipelines, addLimit),
		"no rule has put it in a step":    oneNode.Without("one-step"),
		"cut all of step 1 into nodes":    oneNode.Without("one-node"),
		"put it in a pipeline":            oneNode.Without("order-pipelines"),
		"it would run twice":              oneNode.With(recutting(func(steps []plan.Step) []plan.Step { return append(steps, steps...) })),
		"it would run before its input":   twoJobs.With(recutting(func(steps []plan.Step) []plan.Step { return []plan.Step{steps[1], steps[0]} })),
	} {
		if _, err := planWith(t, plan.RegistrySet{Registries: registries(registry)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatIsUnboundIsRefusedWithItsPlace(t *testing.T) {
	file := tap.Files("never.csv", csv.Scheme())
	for want, option := range map[string]weir.Option{
		`the source "spare" reaches no sink`: weir.Source("spare", file),
		`unknown source "visit"`:             weir.Sink(weir.NewPipe("visit"), file),
		`unknown source or pipe "vists"`:     weir.Trap("vists", file),
		"the tap is nil":                     weir.Sink(visits, nil),
	} {
		_, _, err := bindVisits(t, visits, option)
		wantMistake(t, err, want, "rule_test.go:")
	}
}
