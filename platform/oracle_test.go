package platform_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform"
)

var assemblies = flag.Uint64("assemblies", 3, "how many random flows to check on each cluster")

type randomFlow struct {
	Seed     uint64
	Settings oracle.Settings
}

var random = weir.Define("random", func(p weir.Params) ([]weir.Option, error) {
	var flow randomFlow
	if err := json.Unmarshal([]byte(p["flow"]), &flow); err != nil {
		return nil, err
	}
	return oracle.Generate(flow.Seed).Bind(flow.Settings).Options, nil
})

// To check more: dev/with spark -- go test -run RandomFlows ./platform -assemblies 100
func TestRandomFlowsAgreeWithTheOracle(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		for seed := range *assemblies {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				// Half have several tasks and partitions, and the others as few as their size calls for.
				flow := randomFlow{seed, oracle.Settings{
					SplitSize: int64(1 - seed%2), Strategy: []plan.Strategy{"", plan.Hash, plan.CoGroup}[seed%3], NoOptimize: seed%5 == 4,
				}}
				described, _ := json.Marshal(flow)
				// A busy cluster may take longer than the checker would wait.
				run := func(_ context.Context, flow *weir.Flow) error {
					_, err := flow.Run(t.Context())
					return err
				}
				c := oracle.Generate(seed)
				want, err := c.Interpret()
				if err == nil {
					err = oracle.Checker{Run: run, Options: []weir.Option{
						weir.Name(t.Name()), weir.Platform(inOneSession(connector)), weir.Temp(t.TempDir()),
						weir.Properties(map[string]string{"weir.partitions": fmt.Sprint(2 - seed%2)}),
						random.Origin(weir.Params{"flow": string(described)}),
					}}.Check(t.Context(), c, want, flow.Settings)
				}
				if err != nil {
					t.Fatalf("%v\nwith %+v\n%s", err, flow.Settings, c)
				}
			})
		}
	})
}
