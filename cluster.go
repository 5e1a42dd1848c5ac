package weir

import (
	"context"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
)

// clusterSettings are those that only a run on a cluster has.
type clusterSettings struct{}

// execute runs a plan whose outputs are staged.
func (f *Flow) execute(ctx context.Context, _ *plan.Plan, job exec.Job, _ *Stats) (exec.Counts, error) {
	return f.connector.Run(ctx, job)
}
