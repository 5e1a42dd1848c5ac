package weir_test

import (
	"context"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/cluster/clustertest"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/spark"
)

// checkOptimized also requires that the random flows have some rules applied.
func checkOptimized(t *testing.T, checker oracle.Checker, wanted ...plan.Rule) {
	fired := map[string]int{}
	checker.Runs, checker.Generate, checker.Options = 1, oracle.GenerateOptimizable, append(checker.Options, weir.Optimize(true))
	checker.Planned = func(p *plan.Plan) {
		for _, step := range p.Proof.Steps {
			fired[step.Rule]++
		}
	}
	checker.Test(t)
	for _, rule := range wanted {
		if t.Logf("%s fired %d times", rule.Name, fired[rule.Name]); fired[rule.Name] == 0 && !testing.Short() {
			t.Errorf("no random flow had %s applied", rule.Name)
		}
	}
}

// To check more: go test -run 'OptimizedFlowsAgree' . -v -oracle.cases 10000
func TestOptimizedFlowsAgreeWithTheOracle(t *testing.T) {
	checkOptimized(t, oracle.Checker{Cases: 100},
		rules.PushFilter, rules.ConditionToKeys, rules.ReuseOrder, rules.DropLostOrder, rules.ShareWork, rules.ReorderJoins, rules.SwapJoinSides, rules.NarrowJoinSide)
}

func TestOptimizedFlowsOnClustersAgreeWithTheOracle(t *testing.T) {
	for _, connector := range []platform.Connector{hadoop.Connector(), spark.Connector()} {
		t.Run(connector.Name, func(t *testing.T) {
			checkOptimized(t, oracle.Checker{
				Cases: 40, Options: []weir.Option{weir.Platform(connector)},
				Run: func(ctx context.Context, flow *weir.Flow) error {
					_, err := flow.RunInProcess(ctx, clustertest.Engine{})
					return err
				},
			}, rules.ReorderJoins, rules.ChooseJoinStrategy)
		})
	}
}
