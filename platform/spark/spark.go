// Package spark runs flows as one Spark job, a DAG of stages. docs/clusters.md says how to submit them.
package spark

import (
	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/engine/jvm"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
)

func init() { cluster.RegisterPlanner("spark", func() plan.RegistrySet { return Connector().Planner }) }

// Connector returns the platform.
func Connector() platform.Connector {
	registries := []plan.Registry{{Name: "spark", Rules: append(rules.Common(), rules.DAG()...)}}
	return platform.Connector{Name: "spark", Planner: plan.RegistrySet{Registries: registries}, Distributed: true, Cluster: jvm.Spark}
}
