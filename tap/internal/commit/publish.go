package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/parallel"
	"github.com/weir/weir/tap/store"
)

// Publish commits a run whose places are all prepared, and carries out their journals.
// If it fails and undone is false, the work folders must be left for Recover.
func Publish(ctx context.Context, places []Place, journals []*Journal) (undone bool, err error) {
	first, run := places[0], journals[0].Manifest.Run
	if err := mark(ctx, first.Store, first.Work(), run); err != nil {
		if first.Store.Remove(ctx, markIn(first.Work(), run)) == nil {
			return true, err
		}
		return false, fmt.Errorf("publishing was cut short, and the next run will complete or undo it: %w", err)
	}
	for _, p := range places[1:] {
		err = errors.Join(err, mark(ctx, p.Store, p.Work(), run))
	}
	if err == nil {
		for i, p := range places {
			err = errors.Join(err, p.carryOut(ctx, journals[i]))
		}
	}
	if err != nil {
		return false, fmt.Errorf("publishing was cut short, and the next run will complete it: %w", err)
	}
	return false, nil
}

// Recover completes or undoes what an earlier run left in a place. The caller holds its lock.
func (p Place) Recover(ctx context.Context) error {
	j, err := p.committedJournal(ctx)
	if err != nil {
		return err
	}
	if j == nil {
		return p.Discard(ctx)
	}
	slog.DebugContext(ctx, "completing the commit of an earlier run", "output", p.Location.String(), "run", j.Manifest.Run)
	for _, peer := range j.Peers {
		if err := markIfWaiting(ctx, peer, j.Manifest.Run); err != nil {
			return err
		}
	}
	return p.carryOut(ctx, j)
}

// markIfWaiting needs no lock: a mark names its run, so one that comes too late means nothing.
func markIfWaiting(ctx context.Context, peer, run string) error {
	s, work, err := store.Connect(ctx, peer)
	if err != nil {
		return err
	}
	if waiting, err := exists(ctx, s, journalIn(work.Path)); !waiting {
		return err
	}
	if marked, err := exists(ctx, s, markIn(work.Path, run)); marked || err != nil {
		return err
	}
	return mark(ctx, s, work.Path, run)
}

// Discard removes the work folder. The caller holds the place's lock.
func (p Place) Discard(ctx context.Context) error { return p.Store.RemoveAll(ctx, p.Work()) }

// carryOut can be repeated from any point.
func (p Place) carryOut(ctx context.Context, j *Journal) error {
	success := []string{p.Path(Success)}
	if p.Folder {
		if err := p.Store.Remove(ctx, success[0]); err != nil {
			return err
		}
		if err := p.Store.Sync(ctx, success); err != nil {
			return err
		}
	}
	if err := p.swapFiles(ctx, j); err != nil {
		return err
	}
	if p.Folder {
		if err := store.WriteFile(ctx, p.Store, success[0], nil); err != nil {
			return err
		}
		if err := p.Store.Sync(ctx, success); err != nil {
			return err
		}
	}
	// The journal goes before the mark, or it would look like one that was never committed.
	if err := p.Store.Remove(ctx, journalIn(p.Work())); err != nil {
		return err
	}
	return p.Discard(ctx)
}

func (p Place) swapFiles(ctx context.Context, j *Journal) error {
	added := j.Added()
	moveIn := func(n int) error { return p.moveIn(ctx, p.StagedFile(j.Manifest.Run, n, added[n]), &added[n]) }
	if err := parallel.Each(ctx, len(added), p.Store.Traits().Parallel, moveIn); err != nil {
		return err
	}
	remove := func(n int) error { return p.Store.Remove(ctx, p.Path(j.Removed[n])) }
	if err := parallel.Each(ctx, len(j.Removed), p.Store.Traits().Parallel, remove); err != nil {
		return err
	}
	// In reverse order, a folder comes after those in it.
	for _, name := range slices.Backward(withFolders(j.Removed)) {
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			if err := p.Store.Remove(ctx, p.Path(folder)); err != nil {
				return err
			}
		}
	}
	if err := p.putManifest(ctx, &j.Manifest); err != nil {
		return err
	}
	names := slices.Clone(j.Removed)
	for _, f := range added {
		names = append(names, f.Name)
	}
	changed := []string{p.Own(manifestName), p.Location.Path}
	for _, name := range withFolders(names) {
		changed = append(changed, p.Path(name))
	}
	return p.Store.Sync(ctx, changed)
}

// withFolders returns the names in order, with each folder above them, which ends in a slash.
func withFolders(names []string) []string {
	all := map[string]bool{}
	for _, name := range names {
		all[name] = true
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			all[folder+"/"] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// moveIn notes the file's version, which a move may change.
func (p Place) moveIn(ctx context.Context, staged string, f *File) error {
	f.Staged = ""
	info, err := p.Store.Move(ctx, staged, p.Path(f.Name))
	if errors.Is(err, fs.ErrNotExist) {
		info, err = p.Store.Stat(ctx, p.Path(f.Name))
	}
	if err == nil && info.Size == f.Size {
		f.Version = info.Version
	}
	return unlessMissing(err)
}

func (p Place) putManifest(ctx context.Context, m *Manifest) error {
	staged := p.Work() + "/manifest"
	if err := p.writeJSON(ctx, staged, m); err != nil {
		return err
	}
	if err := p.Store.Sync(ctx, []string{staged}); err != nil {
		return err
	}
	_, err := p.Store.Move(ctx, staged, p.Own(manifestName))
	return err
}

// Amend replaces the manifest with one that lists the same files. The caller holds the place's lock.
func (p Place) Amend(ctx context.Context, m *Manifest) error {
	return errors.Join(p.putManifest(ctx, m), p.Discard(ctx))
}
