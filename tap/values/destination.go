package values

import (
	"context"
	"iter"
	"slices"

	"github.com/weir/weir/internal/usercode"
)

type slice[T any] struct {
	target *[]T
	staged []T
}

func (s *slice[T]) Take(_ context.Context, records []T) error {
	s.staged = append(s.staged, records...)
	return nil
}

func (*slice[T]) End() error { return nil }
func (s *slice[T]) Commit()  { *s.target = s.staged }

type callback[T any] struct {
	place usercode.Place
	call  func(T) error
}

func (c callback[T]) Take(ctx context.Context, records []T) error {
	err := c.place.Call(func() (err error) {
		for i := 0; i < len(records) && err == nil && ctx.Err() == nil; i++ {
			err = c.call(records[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	return context.Cause(ctx)
}

func (callback[T]) End() error { return nil }
func (callback[T]) Commit()    {}

// consumer feeds a function that ranges over the records.
type consumer[T any] struct {
	batches chan []T
	done    chan struct{}
	// err is set before done is closed.
	err error
}

func startConsumer[T any](place usercode.Place, consume func(iter.Seq[T]) error) *consumer[T] {
	c := &consumer[T]{batches: make(chan []T), done: make(chan struct{})}
	var pending []T
	records := func(yield func(T) bool) {
		for open := true; open; pending, open = <-c.batches {
			for len(pending) > 0 {
				record := pending[0]
				if pending = pending[1:]; !yield(record) {
					return
				}
			}
		}
	}
	go func() {
		defer close(c.done)
		c.err = place.Call(func() error { return consume(records) })
	}()
	return c
}

func (c *consumer[T]) Take(ctx context.Context, records []T) error {
	select {
	case c.batches <- slices.Clone(records):
		return nil
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *consumer[T]) End() error {
	close(c.batches)
	<-c.done
	return c.err
}

func (*consumer[T]) Commit() {}
