package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

const (
	scratchPrefix = "weir-scratch-"
	// markName is a file by which a worker knows that it sees the driver's folder.
	markName = "/driver"
)

// scratch is the folder that a run's driver and tasks share.
type scratch struct {
	store.Location
	store store.Store
	// lock is nil for a folder within an output's work folder, which that output's lock covers.
	lock store.Lock
}

// openScratch makes the folder below the first of these that there is: the one that was chosen, a remote output's work
// folder, the one that the engine shares, a local output's work folder, and temp.
func openScratch(ctx context.Context, chosen, shared, temp string, outputs []tap.Output) (_ *scratch, err error) {
	above, isWork := workFolderAmong(outputs)
	if _, err := store.Parse(shared); err == nil && above.Scheme == "" { // The program may lack that store.
		chosen = cmp.Or(chosen, shared)
	}
	if chosen != "" || !isWork {
		isWork = false
		if above, err = store.Parse(cmp.Or(chosen, temp, os.TempDir())); err == nil {
			above, err = above.Absolute()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", scratchProperty, err)
		}
	}
	s := &scratch{Location: above.At(above.Path + "/" + scratchPrefix + strings.ToLower(rand.Text()[:16]))}
	if s.store, err = above.Store(ctx); err == nil && !isWork {
		sweep(ctx, s.store, above.Path)
		s.lock, err = lockScratch(ctx, s.store, s.Path)
	}
	if err == nil {
		if err = store.WriteFile(ctx, s.store, s.Path+markName, nil); err != nil {
			err = errors.Join(err, s.remove(ctx))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the tasks' temporary files in %s: %w", above, err)
	}
	return s, nil
}

// workFolderAmong prefers a folder in a remote store, which every machine can reach.
func workFolderAmong(outputs []tap.Output) (folder store.Location, found bool) {
	for _, output := range outputs {
		if workspace, has := output.(tap.Workspace); has && (!found || folder.Scheme == "" && workspace.WorkFolder().Scheme != "") {
			folder, found = workspace.WorkFolder(), true
		}
	}
	return folder, found
}

func lockScratch(ctx context.Context, s store.Store, folder string) (store.Lock, error) {
	return s.Lock(ctx, folder+".lock", "a run on a cluster")
}

// sweep removes the folders of runs that were killed. What it cannot remove may be another user's.
func sweep(ctx context.Context, s store.Store, above string) {
	listed, _ := s.List(ctx, above)
	for _, info := range listed {
		if info.Kind != store.Folder || info.Link || !strings.HasPrefix(path.Base(info.Path), scratchPrefix) {
			continue
		}
		if _, err := s.Stat(ctx, info.Path+markName); err != nil {
			continue
		}
		if lock, err := lockScratch(ctx, s, info.Path); err == nil {
			_ = (&scratch{Location: store.Location{Path: info.Path}, store: s, lock: lock}).remove(ctx)
		}
	}
}

func (s *scratch) remove(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	err := s.store.RemoveAll(ctx, s.Path)
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock(ctx))
	}
	return err
}

// checkScratch is for a worker, which must not write to a local folder that only has the name of the driver's.
func checkScratch(folder store.Location) error {
	if folder.Scheme != "" {
		return nil
	}
	if _, err := os.Stat(folder.Path + markName); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	host, _ := os.Hostname()
	return fmt.Errorf("the worker on %s cannot see the driver's folder %s: name one that all machines share, as in -D %s=hdfs:///tmp", host, folder, scratchProperty)
}
