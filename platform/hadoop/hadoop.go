// Package hadoop runs flows as Hadoop MapReduce jobs. docs/clusters.md says how to submit them.
package hadoop

import (
	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/engine/jvm"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/rules"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/native"
	"github.com/weir/weir/tuple"
)

func init() {
	cluster.RegisterPlanner("hadoop", func() plan.RegistrySet { return Connector().Planner })
}

// Options change how jobs hand records to one another.
type Options struct {
	// Temporary is the scheme of the taps between jobs. The default is weir's own binary format.
	Temporary plan.TemporaryScheme
	// NormalizeSources first copies sources of different formats to temporary taps, at the cost of a job for each.
	NormalizeSources bool
}

// Connector returns the platform. If several options are given, the last counts.
func Connector(options ...Options) platform.Connector {
	var o Options
	for _, given := range options {
		o = given
	}
	if o.Temporary == nil {
		o.Temporary = func([]tuple.Declaration) scheme.Scheme { return native.Scheme() }
	}
	registry := plan.Registry{Name: "hadoop", Rules: rules.Common()}
	if o.NormalizeSources {
		registry = registry.With(rules.NormalizeSources(o.Temporary))
	}
	registries := []plan.Registry{registry.With(rules.MapReduce(o.Temporary)...)}
	return platform.Connector{Name: "hadoop", Planner: plan.RegistrySet{Registries: registries}, Distributed: true, Cluster: jvm.Hadoop}
}
