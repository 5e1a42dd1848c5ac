package weir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/weir/weir/tap"
)

// SkipStrategy decides whether a flow needs to run. It is given weir's own verdict, and returns the one that counts.
// A verdict is the reason to run, or "" to skip the flow. [Force] overrides both.
type SkipStrategy func(ctx context.Context, flow *Flow, stale string) (reason string, err error)

// Skip gives the flow a skip strategy.
func Skip(strategy SkipStrategy) Option { return setting(func(s *settings) { s.skip = strategy }) }

// SkipIfSinksExist is the [SkipStrategy] that runs a flow only if one of its sinks is missing, or is not files.
func SkipIfSinksExist(ctx context.Context, flow *Flow, _ string) (reason string, err error) {
	for _, s := range flow.sinks {
		files, exists := s.tap.(*tap.FileTap)
		if exists {
			if exists, err = files.Exists(ctx); err != nil {
				return "", err
			}
		}
		if !exists {
			return fmt.Sprintf("%s does not exist", s.tap), nil
		}
	}
	return "", nil
}

// Stale returns why the flow needs to run, or "" if it is up to date. It changes nothing.
func (f *Flow) Stale(ctx context.Context) (reason string, err error) { return f.stale(ctx, f.skip) }

func (f *Flow) stale(ctx context.Context, strategy SkipStrategy) (reason string, err error) {
	job, err := f.listedJob(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		reason, err = err.Error(), nil
	} else if err == nil {
		reason, err = tap.Status(ctx, job)
	}
	if err != nil || strategy == nil {
		return reason, err
	}
	return strategy(ctx, f, reason)
}

func (f *Flow) listedJob(ctx context.Context) (tap.Job, error) {
	if f.unchecked {
		if err := f.checkOverlaps(); err != nil {
			return tap.Job{}, err
		}
	}
	if err := f.list(ctx); err != nil {
		return tap.Job{}, err
	}
	return f.job()
}

// job describes the flow, whose sources have been listed, to its outputs.
func (f *Flow) job() (tap.Job, error) {
	logic, err := f.logic()
	job := tap.Job{Name: f.name, Logic: logic, Params: f.params, Sinks: f.sinkTaps(), Traps: f.trapTaps(), Force: f.force}
	job.CheckLogic = func(ctx context.Context) error {
		_, err := f.planListed(ctx)
		return err
	}
	for e := range f.graph.All() {
		if len(e.Inputs) == 0 {
			job.Listings = append(job.Listings, f.sourceNamed(e.Pipe).listing)
		}
	}
	return job, err
}
