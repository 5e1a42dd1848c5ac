package weir

import (
	"context"
	"errors"
	"time"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
)

// Status is how a run ended.
type Status string

// The ends of a run.
const (
	Done    Status = "done"
	Skipped Status = "skipped" // the flow was up to date
	Failed  Status = "failed"
)

// Stats describe one run.
type Stats struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Read includes the records that were trapped, and Written sums the sinks.
	Read    int64 `json:"read"`
	Written int64 `json:"written"`
	Trapped int64 `json:"trapped"`
	// Spilled is the number of bytes written to temporary files.
	Spilled int64   `json:"spilled"`
	Seconds float64 `json:"seconds"`
	// Sinks are in the order in which they were given.
	Sinks []TapStats `json:"sinks,omitempty"`
	// Traps has an entry for each source or pipe that lost records.
	Traps []TapStats `json:"traps,omitempty"`
	// Counters are those of operations and of readers.
	Counters map[string]int64 `json:"counters,omitempty"`
}

// TapStats count the records that one pipe gave to one tap.
type TapStats struct {
	Pipe    string `json:"pipe"`
	Tap     string `json:"tap"`
	Records int64  `json:"records"`
}

// Run runs the flow, unless it is up to date. It publishes all outputs or, if it returns an error, none.
// The Stats are valid in either case.
func (f *Flow) Run(ctx context.Context) (Stats, error) {
	began := time.Now()
	stats := Stats{Name: f.name, Status: Done}
	err := f.run(ctx, &stats)
	if err != nil {
		stats.Status = Failed
	}
	stats.Seconds = time.Since(began).Seconds()
	return stats, err
}

// Stale returns why the flow needs to run, or "" if it is up to date. It changes nothing.
func (f *Flow) Stale(ctx context.Context) (reason string, err error) {
	job, err := f.listedJob(ctx)
	if err != nil {
		return "", err
	}
	return tap.Status(ctx, job)
}

func (f *Flow) listedJob(ctx context.Context) (tap.Job, error) {
	if err := f.list(ctx); err != nil {
		return tap.Job{}, err
	}
	logic, err := f.logic()
	job := tap.Job{Name: f.name, Logic: logic, Params: f.params, Sinks: f.sinkTaps(), Traps: f.trapTaps(), Force: f.force}
	for e := range f.graph.All() {
		if len(e.Inputs) == 0 {
			job.Listings = append(job.Listings, f.sourceNamed(e.Pipe).listing)
		}
	}
	return job, err
}

func (f *Flow) run(ctx context.Context, stats *Stats) (err error) {
	defer f.Close()
	if err := f.CanRun(); err != nil {
		return err
	}
	job, err := f.listedJob(ctx)
	if err != nil {
		return err
	}
	transaction, err := tap.Begin(ctx, job)
	if err != nil {
		return err
	}
	defer func() {
		if closing := transaction.Close(); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if transaction.UpToDate() {
		stats.Status = Skipped
		return nil
	}
	planned, err := f.planListed(ctx)
	if err == nil && f.onPlan != nil {
		err = f.onPlan(planned)
	}
	if err != nil {
		return err
	}
	staged, err := f.stage(ctx, transaction, &planned.Graph)
	if err != nil {
		return err
	}
	counts, err := f.connector.Run(ctx, staged)
	if f.record(stats, counts); err != nil {
		return err
	}
	return transaction.Commit(ctx)
}

func (f *Flow) stage(ctx context.Context, transaction *tap.Transaction, graph *plan.Graph) (job exec.Job, err error) {
	job = exec.Job{
		Graph: graph, Inputs: map[string]tap.Input{}, Outputs: make([]tap.Output, len(f.sinks)), Traps: map[string]exec.Trap{},
		Workers: f.workers, BatchSize: f.batchSize, SplitSize: f.splitSize, Budget: memory.NewBudget(f.memory), Temp: f.temp,
	}
	for _, s := range f.sources {
		job.Inputs[s.name] = s.input
	}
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

func (f *Flow) record(stats *Stats, counts exec.Counts) {
	stats.Read, stats.Spilled, stats.Counters = counts.Read, counts.Spilled, counts.Counters
	for i, s := range f.sinks {
		stats.Written += counts.Written[i]
		stats.Sinks = append(stats.Sinks, TapStats{Pipe: s.pipe.name, Tap: s.tap.String(), Records: counts.Written[i]})
	}
	for _, loss := range counts.Losses {
		stats.Trapped += loss.Records
		stats.Traps = append(stats.Traps, TapStats{Pipe: loss.Pipe, Tap: loss.Where, Records: loss.Records})
	}
}
