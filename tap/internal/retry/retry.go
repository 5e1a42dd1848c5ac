// Package retry carries the stores that are reached over a network through passing faults.
package retry

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"
)

const (
	firstDelay   = 50 * time.Millisecond
	longestDelay = 5 * time.Second
	// leastAttempts lets a call be repeated even if one timeout has used up all the patience.
	leastAttempts = 3
)

// Delay returns how long to wait after that many failures in a row. It is random, so that clients drift apart.
func Delay(failures int) time.Duration {
	limit := min(firstDelay<<min(max(failures-1, 0), 16), longestDelay)
	return limit/2 + rand.N(limit/2)
}

// Do calls try until it succeeds, fails in a way that is not passing, or has failed for longer than patience.
func Do(ctx context.Context, patience time.Duration, passing func(error) bool, try func() error) error {
	start := time.Now()
	for failures := 1; ctx.Err() == nil; failures++ {
		err := try()
		if err != nil && ctx.Err() != nil {
			break
		}
		if err == nil || !passing(err) || failures >= leastAttempts && time.Since(start) >= patience {
			return err
		}
		delay := Delay(failures)
		slog.DebugContext(ctx, "retrying", "failures", failures, "delay", delay, "error", err)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
