// Package spark plans flows as one Spark job, a DAG of stages. It cannot run them yet.
package spark

import (
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
)

// Connector returns the platform.
func Connector() platform.Connector {
	registries := []plan.Registry{{Name: "spark", Rules: append(rules.Common(), rules.DAG()...)}}
	return platform.Connector{Name: "spark", Planner: plan.RegistrySet{Registries: registries}, Distributed: true}
}
