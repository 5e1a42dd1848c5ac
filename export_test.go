package weir

import (
	"context"

	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/cluster/clustertest"
	"github.com/weir/weir/internal/pack"
)

// RunInProcess runs a flow's plan for a cluster on an engine whose workers share the flow, but replay its proof.
func (f *Flow) RunInProcess(ctx context.Context, engine clustertest.Engine) (Stats, error) {
	canServe.Store(true)
	engine.MapReduce = f.connector.Name == "hadoop"
	engine.Rebuild = func(ctx context.Context, packed []byte) (*cluster.Flow, error) {
		r, err := pack.Value[recipe](packed)
		if err != nil {
			return nil, err
		}
		return f.replay(ctx, r)
	}
	f.origin.Definition, f.connector.Cluster = "in process", engine.Open
	return f.Run(ctx)
}
