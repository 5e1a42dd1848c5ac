package weir

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/cluster"
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/proof"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// clusterSettings are those that only a run on a cluster has.
type clusterSettings struct {
	origin origin
	// askedMemory is 0 if the flow's memory is only this machine's default.
	askedMemory int64
	inWorker    bool
	// session is set during a run.
	session *cluster.Session
}

// CanRun reports what keeps the flow from running on its platform, short of trying to reach that.
func (f *Flow) CanRun() error {
	switch name := f.connector.Name; {
	case f.connector.Run != nil:
		return nil
	case f.connector.Cluster == nil:
		return fmt.Errorf("the platform %q can only be planned for, so nothing was run", name)
	case f.origin.Definition == "":
		return fmt.Errorf("workers on %s must build this flow again: put its options in a builder, with weir.Define", name)
	case !canServe.Load():
		return fmt.Errorf("the workers on %s are this same program: call weir.ServeIfWorker at the start of main", name)
	}
	return nil
}

// startSession returns what ends it. The cluster is not reached until there is a job for it.
func (r *run) startSession() (end func()) {
	if r.connector.Run != nil {
		return func() {}
	}
	r.session = &cluster.Session{
		Open: r.connector.Cluster, Name: r.name, Properties: map[string]string{}, Memory: r.askedMemory, Workers: r.workers,
		OnJob: func(id string) {
			r.tracker.change(func() { r.tracker.stats.Jobs = append(slices.Clip(r.tracker.stats.Jobs), id) })
		},
	}
	maps.Copy(r.session.Properties, r.connector.Properties)
	maps.Copy(r.session.Properties, r.properties)
	for _, source := range r.Sources() {
		r.session.Taps = append(r.session.Taps, source)
	}
	for _, sink := range r.Sinks() {
		r.session.Taps = append(r.session.Taps, sink)
	}
	return func() {
		// The run has its result. What cannot be stopped now ends with this process.
		_ = r.session.Close()
		r.session = nil
	}
}

// surveyOf is nil unless the flow is about to run on a cluster.
func (f *Flow) surveyOf(s *source) tap.Survey {
	if f.session == nil {
		return nil
	}
	return f.session.Survey(s.name, s.tap, func() []byte { return pack.Bytes(f.recipe()) })
}

// execute runs a plan whose outputs are staged.
func (f *Flow) execute(ctx context.Context, planned *plan.Plan, job exec.Job) (exec.Counts, error) {
	if f.session == nil {
		return f.connector.Run(ctx, job)
	}
	r := f.recipe()
	r.Part, r.Hash, r.MixedFormats, r.Fields = job.Part, planned.Graph.Hash(), planned.Start.Settings.MixedFormats, map[string]tuple.Fields{}
	for _, s := range f.sources {
		r.Fields[s.name] = s.input.Fields()
	}
	var stored bytes.Buffer
	if err := proof.Of(planned).Write(&stored); err != nil {
		return exec.Counts{}, errors.Join(errors.New("cannot send the plan's proof"), err)
	}
	r.Proof = stored.Bytes()
	return f.session.Run(ctx, planned, f.taps(), job, pack.Bytes(r))
}

func (f *Flow) taps() *cluster.Flow {
	taps := &cluster.Flow{Sources: map[string]tap.Source{}, Sinks: f.sinkTaps(), Traps: map[string]cluster.Trap{}}
	for _, s := range f.sources {
		taps.Sources[s.name] = s.tap
	}
	for _, t := range f.traps {
		taps.Traps[t.name] = cluster.Trap{Tap: t.tap, Limit: t.limit}
	}
	return taps
}
