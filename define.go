package weir

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Params are the values that a defined flow is built from.
type Params map[string]string

// Definition builds a flow wherever this program runs. Go cannot send a closure, so that is how one reaches a cluster.
type Definition struct {
	name  string
	build func(Params) ([]Option, error)
}

var definitions sync.Map

// Define names a flow's builder, which each worker of a cluster calls again with the driver's parameters:
//
//	var hits = weir.Define("hits", func(p weir.Params) ([]weir.Option, error) { ... })
//
//	func main() {
//		weir.ServeIfWorker()
//		flow, err := hits.Bind(weir.Params{"out": "s3://reports/hits/"}, weir.Platform(spark.Connector()))
//		...
//	}
//
// The builder must give the same flow on every machine, so whatever it takes from flags, files or the environment belongs
// in the parameters. They show in no job's configuration. Define panics if the name is taken.
func Define(name string, build func(Params) ([]Option, error)) *Definition {
	d := &Definition{name: name, build: build}
	if _, taken := definitions.LoadOrStore(name, d); taken {
		panic(fmt.Sprintf("weir.Define: the name %q is taken", name))
	}
	return d
}

// Name returns the name that the flow was defined with.
func (d *Definition) Name() string { return d.name }

// Bind is [Bind] for the builder's options, and then some settings. Taps, rules and a connector that plans in its own
// way must come from the builder, as workers need them too.
func (d *Definition) Bind(params Params, settings ...Option) (*Flow, error) {
	built, err := d.build(maps.Clone(params))
	if err != nil {
		return nil, err
	}
	return Bind(slices.Concat([]Option{Name(d.name), Parameters(params), d.Origin(params)}, built, settings)...)
}

// Origin says that a flow's taps are what the definition builds from those parameters, for a program that has built
// them already.
func (d *Definition) Origin(params Params) Option {
	return setting(func(s *settings) { s.origin = origin{Definition: d.name, Params: maps.Clone(params)} })
}

type origin struct {
	Definition string
	Params     Params
}
