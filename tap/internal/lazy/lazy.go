// Package lazy puts off the connection to a store until a file is wanted, so that flows are bound and ordered
// without a network, and a store that is down fails only those that use it.
package lazy

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weir/weir/tap/store"
)

// failureLife is how long a failure to connect is given to later calls, which would each wait to meet it again.
const failureLife = 5 * time.Second

// Register is [store.Register] for a store with those traits, whose paths have only one spelling.
func Register[S store.Store](scheme string, traits store.Traits, connect func(ctx context.Context, host string) (S, error)) {
	store.Register(scheme, func(_ context.Context, host string) (store.Store, error) {
		open := func(ctx context.Context) (store.Store, error) { return connect(ctx, host) }
		return &lazy{root: store.Location{Scheme: scheme, Host: host}, traits: traits, open: open}, nil
	})
}

type lazy struct {
	root   store.Location
	traits store.Traits
	open   func(ctx context.Context) (store.Store, error)

	mutex    sync.Mutex
	opened   store.Store
	failure  error
	failedAt time.Time
}

func (l *lazy) connect(ctx context.Context) (store.Store, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.opened != nil {
		return l.opened, nil
	}
	if time.Since(l.failedAt) < failureLife {
		return nil, l.failure
	}
	s, err := l.open(ctx)
	switch {
	case err == nil:
		l.opened = s
		return s, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	// The cause is not wrapped: a missing file of settings must not pass for a missing path.
	l.failure, l.failedAt = fmt.Errorf("%s: %s", l.root, err.Error()), time.Now()
	return nil, l.failure
}

func fetch[T any](ctx context.Context, l *lazy, call func(store.Store) (T, error)) (none T, _ error) {
	s, err := l.connect(ctx)
	if err != nil {
		return none, err
	}
	return call(s)
}

func (l *lazy) do(ctx context.Context, call func(store.Store) error) error {
	s, err := l.connect(ctx)
	if err != nil {
		return err
	}
	return call(s)
}

func (l *lazy) Traits() store.Traits { return l.traits }

func (l *lazy) Resolve(_ context.Context, path string) (string, error) { return path, nil }

func (l *lazy) Stat(ctx context.Context, path string) (store.Info, error) {
	return fetch(ctx, l, func(s store.Store) (store.Info, error) { return s.Stat(ctx, path) })
}

func (l *lazy) List(ctx context.Context, folder string) ([]store.Info, error) {
	return fetch(ctx, l, func(s store.Store) ([]store.Info, error) { return s.List(ctx, folder) })
}

func (l *lazy) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	return fetch(ctx, l, func(s store.Store) (store.Reader, error) { return s.Open(ctx, file) })
}

func (l *lazy) Create(ctx context.Context, path, successorOf string) (store.Writer, error) {
	return fetch(ctx, l, func(s store.Store) (store.Writer, error) { return s.Create(ctx, path, successorOf) })
}

func (l *lazy) Move(ctx context.Context, from, to string) (store.Info, error) {
	return fetch(ctx, l, func(s store.Store) (store.Info, error) { return s.Move(ctx, from, to) })
}

func (l *lazy) Lock(ctx context.Context, path, holder string) (store.Lock, error) {
	return fetch(ctx, l, func(s store.Store) (store.Lock, error) { return s.Lock(ctx, path, holder) })
}

func (l *lazy) Remove(ctx context.Context, path string) error {
	return l.do(ctx, func(s store.Store) error { return s.Remove(ctx, path) })
}

func (l *lazy) RemoveAll(ctx context.Context, path string) error {
	return l.do(ctx, func(s store.Store) error { return s.RemoveAll(ctx, path) })
}

func (l *lazy) Sync(ctx context.Context, paths []string) error {
	return l.do(ctx, func(s store.Store) error { return s.Sync(ctx, paths) })
}
