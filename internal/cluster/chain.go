package cluster

import (
	"context"
	"io"

	"github.com/weir/weir/scheme"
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
