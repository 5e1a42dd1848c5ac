package table

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

// Patience returns for how long one request is tried, given a tap's option.
func Patience(timeout time.Duration) time.Duration { return cmp.Or(timeout, time.Minute) }

// Retry repeats a request, ever more slowly, until it succeeds, its error is not transient, or patience runs out.
func Retry(ctx context.Context, patience time.Duration, transient func(error) bool, request func() error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval = 20*time.Millisecond, 3*time.Second
	tries := 0
	_, err := backoff.Retry(ctx, func() (_ struct{}, err error) {
		tries++
		if err = request(); err != nil && !transient(err) {
			tries, err = 0, backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(patience))
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil && tries > 0:
		return fmt.Errorf("gave up after %d tries in %v: %w", tries, patience, err)
	}
	return err
}

// Limit spaces records out in time. A nil one does not.
type Limit struct{ limiter *rate.Limiter }

// NewLimit allows so many records a second, or any number for 0.
func NewLimit(perSecond int) *Limit {
	if perSecond <= 0 {
		return nil
	}
	return &Limit{rate.NewLimiter(rate.Limit(perSecond), max(perSecond/10, 1))}
}

// Most returns how many of some records one request may have.
func (l *Limit) Most(records int) int {
	if l == nil {
		return records
	}
	return min(records, l.limiter.Burst())
}

// Wait returns when it is the turn of some records, which must be no more than Most allows.
func (l *Limit) Wait(ctx context.Context, records int) error {
	if l == nil {
		return nil
	}
	return l.limiter.WaitN(ctx, records)
}

// Slots bound the requests that all of a sink's writers have under way.
type Slots chan struct{}

// Each calls send for each number below count, side by side, until one call fails or ctx ends.
func (s Slots) Each(ctx context.Context, count int, send func(ctx context.Context, i int) error) error {
	group, sending := errgroup.WithContext(ctx)
	for i := range count {
		select {
		case s <- struct{}{}:
			group.Go(func() error {
				defer func() { <-s }()
				return send(sending, i)
			})
		case <-sending.Done():
		}
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

// Seconds converts an option of a flow file, which may be too large for a Duration.
func Seconds(count int64) time.Duration { return time.Duration(min(count, 1<<32)) * time.Second }
