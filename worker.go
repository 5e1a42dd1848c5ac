package weir

import (
	"bytes"
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/tuple"
)

var canServe atomic.Bool

// ServeIfWorker returns at once, unless a cluster has started this process as a worker. Then it runs one task and exits.
// A program that runs flows on a cluster calls it at the start of main, after its calls of [Define] and before it looks
// at its arguments.
func ServeIfWorker() {
	if canServe.Store(true); !engine.IsWorker() {
		return
	}
	engine.Serve(func(ctx context.Context, task *engine.Task) ([]byte, error) {
		memory.TuneCollector(task.Memory - task.Memory/10)
		return cluster.Work(ctx, task, task, rebuild)
	})
}

// recipe is what a worker needs to have the driver's plan.
type recipe struct {
	Build      string
	Origin     origin
	Platform   string
	Optimize   bool
	Assertions op.AssertionLevel
	Debug      op.DebugLevel

	// The rest is set once there is a plan.

	Part         []byte
	Fields       map[string]tuple.Fields
	MixedFormats bool
	Proof        []byte
	Hash         string
}

func (f *Flow) recipe() recipe {
	return recipe{Build: thisBuild(), Origin: f.origin, Platform: f.connector.Name, Optimize: f.optimize, Assertions: f.assertions, Debug: f.debug}
}

// thisBuild is the same for builds of the same source for any system.
func thisBuild() string {
	info, known := debug.ReadBuildInfo()
	if !known {
		return "an unknown program"
	}
	return info.Path + " " + info.Main.Version
}

func rebuild(ctx context.Context, packed []byte) (*cluster.Flow, error) {
	r, err := pack.Value[recipe](packed)
	if err != nil {
		return nil, err
	}
	if r.Build != thisBuild() {
		return nil, fmt.Errorf("the driver is %s, but the worker is %s: build both from the same source", r.Build, thisBuild())
	}
	definition, isDefined := definitions.Load(r.Origin.Definition)
	if !isDefined {
		return nil, fmt.Errorf("the worker has no flow %q: call weir.Define before weir.ServeIfWorker, as a package's variable does", r.Origin.Definition)
	}
	f, err := definition.(*Definition).Bind(r.Origin.Params, Optimize(r.Optimize), Assertions(r.Assertions), Debug(r.Debug), setting(func(s *settings) {
		if s.inWorker = true; s.connector.Name != r.Platform {
			s.connector.Planner = cluster.PlannerOf(r.Platform)
		}
	}))
	if err != nil {
		return nil, fmt.Errorf("a worker cannot build the flow: %w", err)
	}
	return f.replay(ctx, r)
}

// replay returns the flow with the driver's plan, if that follows from it.
func (f *Flow) replay(ctx context.Context, r recipe) (*cluster.Flow, error) {
	if r.Proof == nil {
		return f.taps(), nil
	}
	f, err := f.part(r.Part)
	if err != nil {
		return nil, err
	}
	claimed, err := proof.Read(bytes.NewReader(r.Proof))
	if err != nil {
		return nil, err
	}
	proved, err := proof.Verify(ctx, claimed, f.startWith(r.Fields, r.MixedFormats), f.Registries())
	if err == nil && proved.Graph.Hash() != r.Hash {
		err = fmt.Errorf("its plan has the hash %s, not %s", proved.Graph.Hash(), r.Hash)
	}
	if err != nil {
		return nil, fmt.Errorf("a worker has built another flow than the driver: %w; the builder must depend on its parameters alone, and give any taps, rules and changed connector", err)
	}
	taps := f.taps()
	taps.Graph = &proved.Graph
	return taps, nil
}
