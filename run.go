package weir

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
)

// Run runs the flow, unless it is up to date. It publishes all outputs or, if it returns an error, none.
// The Stats are valid in either case. When ctx ends, the run stops and removes what it has staged.
func (f *Flow) Run(ctx context.Context) (Stats, error) {
	r := run{Flow: f, audience: audience{new(sync.Mutex), f.listeners}, strategy: f.skip}
	stats := r.toEnd(ctx)
	return stats, stats.Err
}

// run is one run of a flow, alone or in a cascade.
type run struct {
	*Flow
	audience audience
	strategy SkipStrategy
	// slots and admit are set by a cascade. admit returns the memory that the flow may use, once it is found stale.
	slots chan struct{}
	admit func() int64
}

func (r *run) toEnd(ctx context.Context) Stats {
	r.tracker.reset(Stats{Status: Running, Span: Span{Started: time.Now()}})
	status, err := r.unlessUpToDate(ctx)
	if err != nil {
		status = Failed
	} else if status == Skipped {
		slog.DebugContext(ctx, "up to date", "flow", r.name)
	}
	r.tracker.change(func() {
		stats := &r.tracker.stats
		stats.Status, stats.Err, stats.Ended = status, err, time.Now()
	})
	return r.announceEnd()
}

func (r *run) announceEnd() Stats {
	stats := r.Stats()
	tell(r.audience, func(l Listener) func(Stats) { return l.FlowEnded }, func() Stats { return stats })
	return stats
}

func (r *run) unlessUpToDate(ctx context.Context) (_ Status, err error) {
	defer r.Close()
	if err := r.CanRun(); err != nil {
		return Failed, err
	}
	defer r.startSession()()
	var reason string
	if r.strategy != nil && !r.force {
		if reason, err = r.stale(ctx, r.strategy); err != nil || reason == "" {
			return Skipped, err
		}
	}
	job, err := r.listedJob(ctx)
	if err != nil {
		return Failed, err
	}
	job.Force = job.Force || reason != ""
	transaction, err := tap.Begin(ctx, job)
	if err != nil {
		return Failed, r.placeOverlap(err)
	}
	defer func() {
		if closing := transaction.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if transaction.UpToDate() {
		if r.has(isCheckpoint) {
			r.removeCheckpoints(ctx)
		}
		return Skipped, nil
	}
	if reason == "" {
		if reason, err = transaction.Reason(ctx); err != nil {
			return Failed, err
		}
	}
	reason = cmp.Or(reason, "forced")
	slog.DebugContext(ctx, "stale", "flow", r.name, "reason", reason)
	r.tracker.change(func() { r.tracker.stats.Reason = reason })
	return Done, r.publish(ctx, transaction)
}

// publish runs a flow that is stale.
func (r *run) publish(ctx context.Context, transaction *tap.Transaction) error {
	if r.admit != nil {
		defer func(workers int, memory int64) { r.workers, r.memory = workers, memory }(r.workers, r.memory)
		r.workers, r.memory = min(r.workers, cap(r.slots)), min(r.memory, r.admit())
	}
	tell(r.audience, func(l Listener) func(Stats) { return l.FlowStarted }, r.Stats)
	planned, err := r.planListed(ctx)
	if err == nil && r.onPlan != nil {
		err = r.onPlan(planned)
	}
	if err != nil {
		return err
	}
	staged, err := r.stage(ctx, transaction, &planned.Graph)
	if err != nil {
		return r.placeOverlap(err)
	}
	r.tracker.meter(r.sources)
	if err := r.process(ctx, planned, staged); err != nil {
		return err
	}
	if err := transaction.Commit(ctx); err != nil {
		return err
	}
	slog.DebugContext(ctx, "committed", "flow", r.name)
	r.removeCheckpoints(context.WithoutCancel(ctx))
	return nil
}

// process fills the staged outputs.
func (r *run) process(ctx context.Context, planned *plan.Plan, staged exec.Job) error {
	parts, err := r.divide(ctx, planned)
	if err != nil {
		return err
	}
	if parts != nil {
		return r.runParts(ctx, parts, staged)
	}
	counts, err := r.runPlan(ctx, r.Flow, planned, staged)
	r.record(counts)
	return err
}

// runPlan runs the plan of the flow, or of a part of it.
func (r *run) runPlan(ctx context.Context, f *Flow, planned *plan.Plan, job exec.Job) (exec.Counts, error) {
	slog.DebugContext(ctx, "planned", "flow", f.name, "registry", planned.Proof.Registry, "rules", rulesOf(planned))
	tracked := trackedJob{plan: planned, monitor: exec.NewMonitor(&planned.Graph)}
	tracked.monitor.Slots = r.slots
	tracked.monitor.OnStep = func(i int) { r.audience.tellStep(r.name, tracked.step(i, tracked.monitor.Figures())) }
	r.tracker.change(func() { r.tracker.jobs = append(r.tracker.jobs, tracked) })
	job.Monitor = tracked.monitor
	counts, err := f.execute(ctx, planned, job)
	if err == nil {
		r.tracker.finish(f.sources)
	}
	return counts, err
}

// rulesOf names the rules that were applied, each once.
func rulesOf(planned *plan.Plan) (names []string) {
	for _, step := range planned.Proof.Steps {
		if !slices.Contains(names, step.Rule) {
			names = append(names, step.Rule)
		}
	}
	return names
}

// newJob returns a job that has no outputs yet.
func (f *Flow) newJob(graph *plan.Graph) exec.Job {
	job := exec.Job{
		Graph: graph, Inputs: map[string]tap.Input{}, Outputs: make([]tap.Output, len(f.sinks)), Traps: map[string]exec.Trap{},
		Workers: f.workers, BatchSize: f.batchSize, SplitSize: f.splitSize, Budget: memory.NewBudget(f.memory), Temp: f.temp,
	}
	for _, s := range f.sources {
		job.Inputs[s.name] = s.input
	}
	return job
}

func (f *Flow) stage(ctx context.Context, transaction *tap.Transaction, graph *plan.Graph) (job exec.Job, err error) {
	job = f.newJob(graph)
	staging := tap.Staging{Workers: f.workers, Memory: f.memory / 4 / int64(len(f.sinks))}
	for e := range graph.All() {
		if sink, isSink := e.Operator.(plan.Sink); isSink {
			staging.Fields = e.Fields
			if job.Outputs[sink.Index], err = transaction.Stage(ctx, f.sinks[sink.Index].tap, staging); err != nil {
				return job, err
			}
		}
	}
	staging.Fields, staging.Trap = exec.TrapFields, true
	outputs := map[tap.Sink]tap.Output{}
	for _, t := range f.traps {
		if outputs[t.tap] == nil {
			if outputs[t.tap], err = transaction.Stage(ctx, t.tap, staging); err != nil {
				return job, err
			}
		}
		job.Traps[t.name] = exec.Trap{Output: outputs[t.tap], Limit: t.limit, Where: t.tap.String()}
	}
	return job, nil
}

// record sets the counts of all the jobs so far.
func (r *run) record(counts exec.Counts) {
	r.tracker.change(func() {
		stats := &r.tracker.stats
		stats.Read, stats.Spilled, stats.Counters = counts.Read, counts.Spilled, counts.Counters
		stats.Written, stats.Sinks, stats.Trapped, stats.Traps = 0, nil, 0, nil
		for i, written := range counts.Written {
			stats.Written += written
			stats.Sinks = append(stats.Sinks, TapStats{Pipe: r.sinks[i].pipe.name, Tap: r.sinks[i].tap.String(), Records: written})
		}
		for _, loss := range counts.Losses {
			stats.Trapped += loss.Records
			stats.Traps = append(stats.Traps, TapStats{Pipe: loss.Pipe, Tap: loss.Where, Records: loss.Records})
		}
		for i := range r.tracker.jobs {
			r.tracker.jobs[i].counted = true
		}
	})
}
