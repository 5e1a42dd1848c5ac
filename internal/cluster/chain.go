package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// chain is the splits of several things in turn, for one goroutine.
type chain struct {
	count, opened int
	open          func(i int) (scheme.Splits, error)
	current       scheme.Splits
}

func (c *chain) Next(ctx context.Context) (scheme.Split, error) {
	for c.current != nil || c.opened < c.count {
		if c.current == nil {
			next, err := c.open(c.opened)
			if err != nil {
				return nil, err
			}
			c.current, c.opened = next, c.opened+1
		}
		if split, err := c.current.Next(ctx); err != io.EOF {
			return split, err
		}
		if err := c.Close(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

func (c *chain) Close() error {
	current := c.current
	if c.current = nil; current == nil {
		return nil
	}
	return current.Close()
}

// readAll passes an input's batches to a function. The input must have no bad records.
func readAll(ctx context.Context, from exec.Input, request scheme.Request, take func(*tuple.Batch) error) error {
	splits, err := from.Splits(ctx, request)
	if err != nil {
		return err
	}
	for err == nil {
		var split scheme.Split
		if split, err = splits.Next(ctx); err == nil {
			err = cmp.Or(split.Read(ctx, batches(take)), ctx.Err())
		}
	}
	if err == io.EOF {
		err = nil
	}
	return cmp.Or(err, splits.Close())
}

// batches is a [scheme.Receiver] of records that weir stored itself.
type batches func(*tuple.Batch) error

func (take batches) Batch(b *tuple.Batch) error { return take(b) }
func (batches) Count(string, int64)             {}

func (batches) Reject(place tuple.Place, _ string, reason error) error {
	return fmt.Errorf("%s: a record that was stored for a later task cannot be read back: %w", place, reason)
}
