package store

import (
	"context"
	"path"

	"golang.org/x/sync/errgroup"
)

const (
	// syncsAtOnce lets a journalling file system fold many requests into one write.
	syncsAtOnce = 16
	// manySyncs is where it gets cheaper to sync the whole file system.
	manySyncs = 128
)

func (local) Sync(_ context.Context, paths []string) error {
	names := make(map[string]bool, 2*len(paths))
	for _, name := range paths {
		names[name], names[path.Dir(name)] = true, true
	}
	if len(names) > manySyncs {
		if done, err := syncFileSystems(names); done {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(syncsAtOnce)
	for name := range names {
		group.Go(func() error {
			if err := syncPath(name); !isMissing(err) {
				return err
			}
			return nil
		})
	}
	return group.Wait()
}
