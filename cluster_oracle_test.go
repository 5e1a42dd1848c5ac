package weir_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/cluster/clustertest"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
)

// preferring returns Tez with one of its registries ahead of the other, which plans only if that one withdraws.
func preferring(registry string) platform.Connector {
	connector := tez.Connector()
	connector.Planner.Compare = func(a, b *plan.Plan) int {
		if a.Proof.Registry == registry {
			return -1
		}
		return 1
	}
	return connector
}

// Each run also verifies its plan's proof. To check more: go test -run RandomFlowsOnClusters . -oracle.cases 2500
func TestRandomFlowsOnClustersAgreeWithTheOracle(t *testing.T) {
	for i, c := range []struct {
		name      string
		connector platform.Connector
	}{
		{"hadoop", hadoop.Connector()}, {"spark", spark.Connector()},
		{"tez-hash-join", preferring("tez-hash-join")}, {"tez-no-hash-join", preferring("tez-no-hash-join")},
	} {
		t.Run(c.name, func(t *testing.T) {
			var runs atomic.Uint64
			registries := map[string]int{}
			defer func() { t.Log("plans by registry:", registries) }()
			oracle.Checker{
				Cases: 20, Runs: 1, Options: []weir.Option{weir.Platform(c.connector)},
				Generate: func(seed uint64) *oracle.Case { return oracle.Generate(seed + uint64(i)*1_000_000) },
				Planned:  func(p *plan.Plan) { registries[p.Proof.Registry]++ },
				Run: func(ctx context.Context, flow *weir.Flow) error {
					run := runs.Add(1)
					_, err := flow.RunInProcess(ctx, clustertest.Engine{Unreliable: run%3 == 0, Cramped: run%4 == 0, Seed: run})
					return err
				},
			}.Test(t)
		})
	}
}
