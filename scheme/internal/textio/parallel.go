package textio

import (
	"cmp"
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// InParallel calls do for 0 to n-1. Of several errors it returns the first in that order, whatever the timing.
func InParallel(ctx context.Context, n, workers int, do func(i int) error) error {
	failures := make([]error, n)
	group, stop := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range max(1, min(workers, n)) {
		group.Go(func() error {
			for stop.Err() == nil {
				i := int(next.Add(1) - 1)
				if i >= n {
					break
				}
				if failures[i] = do(i); failures[i] != nil {
					return failures[i]
				}
			}
			return nil
		})
	}
	if group.Wait() != nil {
		return cmp.Or(failures...)
	}
	return ctx.Err()
}
