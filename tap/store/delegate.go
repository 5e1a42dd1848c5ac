package store

import (
	"context"
	"os"
	"path/filepath"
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

// Absolute returns the location as a process in any folder can use it.
func (l Location) Absolute() (Location, error) {
	if l.Scheme != "" || filepath.IsAbs(l.Path) {
		return l, nil
	}
	// The system, and no cleaning of the path, must say where ".." leads.
	here, err := os.Getwd()
	return l.At(filepath.ToSlash(here) + "/" + l.Path), err
}
