// Package local runs plans in this process, on all of its cores.
package local

import (
	"context"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
)

// Connector returns the platform on which flows run by default.
func Connector() platform.Connector {
	return platform.Connector{Name: "local", Planner: plan.RegistrySet{Registries: []plan.Registry{Registry()}}, Run: Run}
}

// Registry returns the rules that plan for one process.
func Registry() plan.Registry {
	return plan.Registry{Name: "local", Rules: append(rules.Common(), rules.OneStep, rules.OneNode, rules.OrderPipelines)}
}

// Run runs a job's pipelines one after another, each on all workers. The counts are valid after a failure too.
func Run(ctx context.Context, job exec.Job) (exec.Counts, error) {
	run := exec.NewRun(job)
	defer run.Close()
	for _, step := range job.Graph.Steps() {
		for _, node := range step.Nodes {
			for _, pipeline := range node.Pipelines {
				if err := run.Pipeline(ctx, pipeline); err != nil {
					return run.Counts(), err
				}
			}
		}
	}
	return run.Counts(), run.CheckTraps()
}
