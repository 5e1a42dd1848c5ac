// Package commit publishes files in several places, and in any stores, all together or not at all.
//
// A run locks each place, and writes its files and then a journal to a work folder there. The commit point is the
// creation of one empty file, the mark, in the first place's work folder. The other places are marked next, and only
// then is any journal carried out. So a journal counts if its own place or the first one is marked, and whoever
// next locks a place can complete or undo what was left there without holding the other locks.
package commit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/weir/weir/tap/store"
)

// Success is the empty file that tells other programs that a folder is complete.
const Success = "_SUCCESS"

// The endings of the names that weir keeps beside a file or inside a folder.
const (
	manifestName = ".weir-manifest"
	lockName     = ".weir-lock"
	workName     = ".weir-work"
)

// Place is where an output is: one file, or a folder of part files.
type Place struct {
	Store    store.Store
	Location store.Location
	Folder   bool
}

// NewRun returns a name for a run. Names sort by time.
func NewRun() string {
	stamp := strings.Replace(time.Now().UTC().Format("20060102T150405.000"), ".", "", 1)
	return stamp + "-" + strings.ToLower(rand.Text()[:8])
}

// Owner tells whether a name is one of weir's own, and for which file beside it. For the folder itself, that is "".
func Owner(name string) (file string, ok bool) {
	if strings.HasPrefix(name, ".") {
		for _, ending := range []string{manifestName, lockName, workName} {
			if rest, found := strings.CutSuffix(name, ending); found {
				return strings.TrimPrefix(rest, "."), true
			}
		}
	}
	return "", false
}

// Path returns where a file of the manifest is.
func (p Place) Path(name string) string { return path.Join(p.Location.Path, name) }

// Staged returns where a run writes its nth file. The name has no extension for other programs' globs to find.
func (p Place) Staged(run string, n int) string { return fmt.Sprintf("%s/%s-%d", p.Work(), run, n) }

// StagedFile returns where the nth file of a run is until it is published.
func (p Place) StagedFile(run string, n int, f File) string {
	if f.Staged != "" {
		return p.Work() + "/" + f.Staged
	}
	return p.Staged(run, n)
}

// Own returns the path of something that weir keeps for the place. The ending is no longer than a manifest's.
func (p Place) Own(ending string) string {
	if p.Folder {
		return p.Path(ending)
	}
	folder, name := path.Split(p.Location.Path)
	if len(name)+len("."+manifestName) > 255 {
		return fmt.Sprintf("%s%s-%x", folder, ending, sha256.Sum256([]byte(name)))
	}
	return folder + "." + name + ending
}

// Work returns the folder in which runs stage their files.
func (p Place) Work() string { return p.Own(workName) }

// Lock takes the place's lock.
func (p Place) Lock(ctx context.Context, holder string) (store.Lock, error) {
	return p.Store.Lock(ctx, p.Own(lockName), holder)
}

// State is what a place holds, as weir's readers must see it.
type State struct {
	// Manifest is nil if weir has published nothing there.
	Manifest *Manifest
	// Pending is the journal, with that manifest, of a run that has committed but may not have moved its files yet.
	Pending *Journal
}

// Run names the run that the state is from, or is "" for none.
func (s State) Run() string {
	if s.Manifest == nil {
		return ""
	}
	return s.Manifest.Run
}

// State reads the place's state. It needs no lock: if two calls give the same Run, nothing was published between them.
func (p Place) State(ctx context.Context) (State, error) {
	journal, err := p.committedJournal(ctx)
	if err != nil {
		return State{}, err
	}
	if journal != nil {
		return State{Manifest: &journal.Manifest, Pending: journal}, nil
	}
	content, err := p.read(ctx, p.Own(manifestName))
	if content == nil {
		return State{}, err
	}
	manifest, err := parseManifest(content, p.Folder)
	if err != nil {
		return State{}, fmt.Errorf("%s: %w", p.Location.At(p.Own(manifestName)), err)
	}
	return State{Manifest: manifest}, nil
}

// read returns nil for a missing file.
func (p Place) read(ctx context.Context, name string) (content []byte, err error) {
	for range 5 {
		if content, err = store.ReadFile(ctx, p.Store, name); !errors.Is(err, store.ErrChanged) {
			break
		}
	}
	if err != nil {
		return nil, unlessMissing(err)
	}
	return content, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func exists(ctx context.Context, s store.Store, name string) (bool, error) {
	_, err := s.Stat(ctx, name)
	return err == nil, unlessMissing(err)
}
