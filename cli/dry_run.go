package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/label"
)

// rehearse finds the mistakes that a run would find before its first record, and says what it would do.
func (r *runner) rehearse(ctx context.Context, cascade *weir.Cascade) (flows []weir.Stats, err error) {
	verdicts, _ := cascade.Stale(ctx) // Each verdict has its own error.
	for _, v := range verdicts {
		stats := weir.Stats{Name: v.Flow.Name(), Status: weir.Skipped, Reason: v.Reason, Err: cmp.Or(v.Err, v.Flow.CanRun())}
		if stats.Reason == "" && r.force {
			stats.Reason = "forced"
		}
		if stats.Err == nil && !v.Inherited {
			stats.Err = r.plan(ctx, v.Flow)
		}
		switch {
		case stats.Err != nil && len(verdicts) > 1:
			stats.Status, err = weir.Failed, errors.Join(err, fmt.Errorf("%s: %w", stats.Name, stats.Err))
		case stats.Err != nil:
			stats.Status, err = weir.Failed, stats.Err
		case stats.Reason != "":
			fmt.Fprintln(r.summaries(), label.Printable(stats.Name+": would run ("+stats.Reason+")"))
		default:
			fmt.Fprint(r.summaries(), summary(stats))
		}
		flows = append(flows, stats)
	}
	return flows, err
}
