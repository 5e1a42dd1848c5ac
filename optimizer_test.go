package weir_test

import (
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
)

// To check more: go test -run OptimizedFlows . -v -oracle.cases 10000
func TestOptimizedFlowsAgreeWithTheOracle(t *testing.T) {
	fired := map[string]int{}
	oracle.Checker{
		Cases: 120, Runs: 2, Generate: oracle.GenerateOptimizable, Options: []weir.Option{weir.Optimize(true)},
		Planned: func(p *plan.Plan) {
			for _, step := range p.Proof.Steps {
				fired[step.Rule]++
			}
		},
	}.Test(t)
	for _, rule := range []plan.Rule{
		rules.PushFilter, rules.ConditionToKeys, rules.ReuseOrder, rules.DropLostOrder, rules.ShareWork, rules.ReorderJoins, rules.SwapJoinSides,
	} {
		if t.Logf("%s fired %d times", rule.Name, fired[rule.Name]); fired[rule.Name] == 0 {
			t.Errorf("no random flow had %s applied", rule.Name)
		}
	}
}
