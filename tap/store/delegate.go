package store

import (
	"context"
	"sync"
)

// Delegate returns the environment variables with which another machine reaches a store as this process does.
type Delegate func(ctx context.Context) (map[string]string, error)

var delegates sync.Map

// RegisterDelegate lets the workers of a cluster use the store of a scheme with the driver's credentials.
func RegisterDelegate(scheme string, delegate Delegate) { delegates.Store(scheme, delegate) }

// Environment calls the Delegate of the location's store, if that has one.
func (l Location) Environment(ctx context.Context) (map[string]string, error) {
	delegate, registered := delegates.Load(l.Scheme)
	if !registered {
		return nil, nil
	}
	return delegate.(Delegate)(ctx)
}
