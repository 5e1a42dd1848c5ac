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
	return platform.Connector{Name: "local", Planner: plan.RegistrySet{Registries: []plan.Registry{Registry()}}, Run: runJob}
}

// Registry returns the rules that plan for one process.
func Registry() plan.Registry {
	return plan.Registry{Name: "local", Rules: append(rules.Common(), rules.OneStep, rules.OneNode, rules.OrderPipelines)}
}

// runJob runs a job's pipelines one after another, each on all workers. The counts are valid after a failure too.
func runJob(ctx context.Context, job exec.Job) (exec.Counts, error) {
	run := exec.NewRun(job)
	defer run.Close()
	for i, step := range job.Graph.Steps() {
		end := job.Monitor.StartStep(i)
		err := runStep(ctx, run, job.Monitor, i, step)
		if err == nil && i == len(job.Graph.Steps())-1 {
			err = run.CheckTraps()
		}
		if end(err); err != nil {
			return run.Counts(), err
		}
	}
	return run.Counts(), nil
}

func runStep(ctx context.Context, run *exec.Run, monitor *exec.Monitor, number int, step plan.Step) (err error) {
	for i := 0; i < len(step.Nodes) && err == nil; i++ {
		end := monitor.StartNode(number, i)
		for _, pipeline := range step.Nodes[i].Pipelines {
			if err = run.Pipeline(ctx, pipeline); err != nil {
				break
			}
		}
		end(err)
	}
	return err
}
