package weir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// checkpointFormat is part of a stored part's logic, so that a weir that stores parts in another way starts again.
const checkpointFormat = "checkpoint 1 "

// divide returns nil unless the flow has a checkpoint that a later run could restart from. Its sources must be open.
func (f *Flow) divide(ctx context.Context, planned *plan.Plan) (*cutter, error) {
	checkpoints := f.restartable()
	if len(checkpoints) == 0 {
		return nil, nil
	}
	folders, err := f.checkpointFolders(ctx)
	if err != nil || len(folders) == 0 {
		return nil, err
	}
	c := f.newCutter(division{Folder: folders[0], Checkpoints: checkpoints, Streams: map[plan.ID]storedStream{}})

	// What is in use of each stream is known once the whole flow has been resolved with a mark on it.
	marked, marks := planned.Start, map[plan.ID]plan.ID{}
	for _, id := range slices.Concat(c.leaving...) {
		marks[id] = marked.Insert(plan.Checkpoint{}, c.crossings(id)...).ID
	}
	registry, _ := f.Registries().Registry(planned.Proof.Registry)
	resolver := plan.NewPlanner(marked, registry.WithoutOptional())
	if err := resolver.RunThrough(ctx, plan.Resolve); err != nil {
		return nil, err
	}
	for id, mark := range marks {
		e := resolver.Graph.Element(mark)
		if len(e.Fields) == 0 {
			return nil, nil // No format holds records without fields.
		}
		c.Streams[id] = storedStream{Used: e.Used, Keys: e.Keys}
	}
	return c, nil
}

// restartable lists the checkpoints above which a later run can tell that nothing has changed.
func (f *Flow) restartable() (checkpoints []plan.ID) {
	unknowable := map[plan.ID]bool{}
	for _, e := range f.graph.Sorted() {
		unknowable[e.ID] = len(e.Inputs) == 0 && f.sourceNamed(e.Pipe).listing.Fingerprint() == "" || isClosure(e) && !f.pure ||
			slices.ContainsFunc(e.Inputs, func(input plan.ID) bool { return unknowable[input] })
		if isCheckpoint(e) && !unknowable[e.ID] {
			checkpoints = append(checkpoints, e.ID)
		}
	}
	return checkpoints
}

func isCheckpoint(e *plan.Element) bool {
	_, is := e.Operator.(plan.Checkpoint)
	return is
}

// runParts runs the parts that no earlier run has stored, and then the last, into the flow's staged outputs.
func (r *run) runParts(ctx context.Context, c *cutter, staged exec.Job) (err error) {
	lock, err := lockCheckpoints(ctx, c.Folder, r.name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(c.hideStoredPlace(err), lock.Unlock(context.WithoutCancel(ctx))) }()
	total := exec.Counts{Written: make([]int64, len(r.sinks)), Tallies: map[string]exec.Tally{}, Counters: map[string]int64{}}
	for c.Part = 0; c.Part <= len(c.Checkpoints); c.Part++ {
		counts, err := r.runPart(ctx, c, staged)
		if c.Part == len(c.Checkpoints) && counts.Written != nil {
			total.Written = counts.Written
		}
		total = r.addCounts(total, counts)
		if r.record(total); err != nil {
			return err
		}
	}
	for _, loss := range total.Losses {
		t, _ := r.trapOf(loss.Pipe)
		if err := total.Tallies[loss.Pipe].Check(t.limit); err != nil {
			return err
		}
	}
	for part := range c.Checkpoints {
		if err := r.copyTrapped(ctx, c, part, staged); err != nil {
			return fmt.Errorf("copying the bad records from the checkpoint %q: %w", c.nameOf(part), err)
		}
	}
	return nil
}

func (r *run) runPart(ctx context.Context, c *cutter, staged exec.Job) (exec.Counts, error) {
	part := c.cut(c.Part)
	for _, s := range part.sources {
		if !tuple.IsHidden(s.name) {
			continue
		}
		var err error
		if s.listing, err = s.tap.List(ctx, tap.Query{Workers: r.workers, Temp: r.temp}); err != nil {
			return exec.Counts{}, err
		}
		defer s.close()
	}
	if c.Part < len(c.Checkpoints) {
		return r.storePart(ctx, c, part)
	}
	return r.planAndRun(ctx, c, part, func(graph *plan.Graph) (exec.Job, error) {
		job := part.newJob(graph)
		job.Outputs = staged.Outputs
		for _, t := range part.traps {
			covering, _ := r.trapOf(t.name)
			trap := staged.Traps[covering.name]
			trap.Limit = t.limit
			job.Traps[t.name] = trap
		}
		return job, nil
	})
}

func (r *run) planAndRun(ctx context.Context, c *cutter, part *Flow, stage func(*plan.Graph) (exec.Job, error)) (exec.Counts, error) {
	planned, err := part.planListed(ctx)
	if err != nil {
		return exec.Counts{}, err
	}
	job, err := stage(&planned.Graph)
	if err == nil {
		job.Part, err = json.Marshal(c.division)
	}
	if err != nil {
		return exec.Counts{}, err
	}
	return r.runPlan(ctx, part, planned, job)
}

// storePart publishes a part's streams, bad records and counts all together, unless they are up to date.
func (r *run) storePart(ctx context.Context, c *cutter, part *Flow) (counts exec.Counts, err error) {
	job, err := part.storingJob()
	if err != nil {
		return counts, err
	}
	storedCounts := c.countsOf(c.Part)
	job.Sinks = append(job.Sinks, storedCounts)
	transaction, err := tap.Begin(ctx, job)
	if err != nil {
		return counts, err
	}
	defer func() {
		if closing := transaction.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if transaction.UpToDate() {
		slog.DebugContext(ctx, "reusing a checkpoint", "flow", r.name, "checkpoint", c.nameOf(c.Part))
		r.tracker.finish(part.sources)
		r.tracker.change(func() { r.tracker.stats.Restarted = append(r.tracker.stats.Restarted, c.nameOf(c.Part)) })
		return readCounts(ctx, storedCounts)
	}
	counts, err = r.planAndRun(ctx, c, part, func(graph *plan.Graph) (exec.Job, error) { return part.stage(ctx, transaction, graph) })
	if err == nil {
		err = writeCounts(ctx, transaction, storedCounts, counts)
	}
	if err == nil {
		err = transaction.Commit(ctx)
	}
	return counts, err
}

// storingJob leaves out of a part's logic what cannot change its records, so that a failure can be put right without
// losing the part: the traps' limits, and the parameters and version unless a closure may have captured them.
// Expressions, paths and options hold the values of the parameters that they use.
func (f *Flow) storingJob() (tap.Job, error) {
	bare := *f
	bare.traps = slices.Clone(f.traps)
	for i := range bare.traps {
		bare.traps[i].limit = TrapLimit{}
	}
	if !f.hasClosures() {
		bare.params, bare.version = nil, ""
	}
	job, err := bare.job()
	if job.Logic != "" {
		job.Logic = checkpointFormat + job.Logic
	}
	return job, err
}

// addCounts leaves out the reading of stored streams, but for the Written, which are only the last part's.
func (f *Flow) addCounts(total, part exec.Counts) exec.Counts {
	total.Read, total.Spilled, total.Counters = total.Read+part.Read, total.Spilled+part.Spilled, maps.Clone(total.Counters)
	for name, n := range part.Counters {
		total.Counters[name] += n
	}
	for pipe, tally := range part.Tallies {
		if tuple.IsHidden(pipe) {
			total.Read -= tally.Entered
		} else {
			total.Tallies[pipe] = total.Tallies[pipe].Add(tally)
		}
	}
	total.Losses = nil
	for _, pipe := range slices.Sorted(maps.Keys(total.Tallies)) {
		if t, covered := f.trapOf(pipe); covered && total.Tallies[pipe].Lost > 0 {
			total.Losses = append(total.Losses, exec.Loss{Pipe: pipe, Where: t.tap.String(), Records: total.Tallies[pipe].Lost})
		}
	}
	return total
}

// hideStoredPlace has a bad record shown by its values, where its place is in a file that the user knows nothing of.
func (c *cutter) hideStoredPlace(err error) error {
	bad, _ := errors.AsType[*BadRecordError](err)
	if tooMany, is := errors.AsType[*TrapLimitError](err); is {
		bad = tooMany.Example
	}
	if bad != nil && strings.HasPrefix(bad.Place.File, c.Folder) {
		bad.Place = tuple.Place{}
	}
	return err
}
