package tap

import (
	"context"
	"fmt"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// target is where a sink writes.
type target struct {
	commit.Place
	// stream is true for standard output, a device or a FIFO, which has only a Location, as it was spelt.
	stream bool
}

func (t *FileTap) target(ctx context.Context) (target, error) {
	s, location, err := store.Connect(ctx, t.paths[0])
	if err != nil {
		return target{}, err
	}
	if t.paths[0] == standardStream || !t.isFolder() && isPipe(ctx, s, location) {
		return target{Place: commit.Place{Location: location}, stream: true}, nil
	}
	if location.Path, err = s.Resolve(ctx, location.Path); err != nil {
		return target{}, fmt.Errorf("%s: %w", t, err)
	}
	return target{Place: commit.Place{Store: s, Location: location, Folder: t.isFolder()}}, nil
}

func isPipe(ctx context.Context, s store.Store, location store.Location) bool {
	if location.Scheme != "" {
		return false
	}
	info, err := s.Stat(ctx, location.Path)
	return err == nil && info.Kind == store.Pipe
}

// Exists reports whether a sink's file is there, or its folder's _SUCCESS, whoever wrote it. A stream never is.
func (t *FileTap) Exists(ctx context.Context) (bool, error) {
	to, err := t.target(ctx)
	if err != nil || to.stream {
		return false, err
	}
	name := to.Location.Path
	if to.Folder {
		name = to.Path(commit.Success)
	}
	_, err = to.Store.Stat(ctx, name)
	return err == nil, unlessMissing(err)
}

// Beside returns a hidden path with that ending, inside a sink's folder or beside its file. It is "" for a stream.
func (t *FileTap) Beside(ctx context.Context, ending string) (string, error) {
	to, err := t.target(ctx)
	if err != nil || to.stream {
		return "", err
	}
	return to.Location.At(to.Own(ending)).String(), nil
}
