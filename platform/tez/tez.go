// Package tez runs flows as one Tez DAG. docs/clusters.md says how to submit them.
package tez

import (
	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/engine/jvm"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
)

func init() { cluster.RegisterPlanner("tez", func() plan.RegistrySet { return Connector().Planner }) }

// Connector returns the platform. It has two registries: one shuffles every join that has keys, and withdraws from a
// flow that asks for a hash join; the other broadcasts the right sides of hash joins.
func Connector() platform.Connector {
	withHashJoins := plan.Registry{Name: "tez-hash-join", Rules: append(rules.Common(), rules.DAG()...)}
	without := withHashJoins.Without(rules.BroadcastHashJoin.Name).With(rules.AssertNoHashJoin)
	without.Name = "tez-no-hash-join"
	registries := []plan.Registry{without, withHashJoins}
	return platform.Connector{Name: "tez", Planner: plan.RegistrySet{Registries: registries}, Distributed: true, Cluster: jvm.Tez}
}
