// Package parallel makes many calls to a store side by side.
package parallel

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for each number below count, on at most that many goroutines, until one call fails or ctx ends.
// Where one goroutine is enough, it is the caller's.
func Each(ctx context.Context, count, goroutines int, do func(i int) error) error {
	var taken atomic.Int64
	work := func(ctx context.Context) (err error) {
		for i := int(taken.Add(1)) - 1; i < count && err == nil; i = int(taken.Add(1)) - 1 {
			if err = ctx.Err(); err == nil {
				err = do(i)
			}
		}
		return err
	}
	if min(count, goroutines) <= 1 {
		return work(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range min(count, goroutines) {
		group.Go(func() error { return work(ctx) })
	}
	return group.Wait()
}
