// Package platform defines what a flow needs of the place where it runs. Each platform is a subpackage.
package platform

import (
	"context"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
)

// Connector plans flows for one platform, and runs them there. Take one from its platform's package, change what you
// like, and give it to weir.Platform.
type Connector struct {
	// Name is the platform's, as --platform spells it.
	Name    string
	Planner plan.RegistrySet
	// Properties go into the configuration of every step.
	Properties map[string]string
	// Distributed is true if its tasks share no memory, so that plans need auxiliary passes.
	Distributed bool
	// Run runs a planned job in this process. If it is nil, Cluster reaches the engine that runs the job's tasks.
	Run     func(ctx context.Context, job exec.Job) (exec.Counts, error)
	Cluster engine.Open
}
