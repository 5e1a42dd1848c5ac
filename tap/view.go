package tap

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/glob"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tap/store"
)

// view shows a store as weir's readers must see it: where a run has committed, its journal counts as carried out.
type view struct {
	store  store.Store
	root   store.Location
	states map[outputKey]commit.State
	// written has each file of a manifest, by path.
	written map[string]written
	// removed and added are what pending journals do. added is by folder, and then by path.
	removed map[string]bool
	added   map[string]map[string]entry
}

type outputKey struct {
	path   string
	folder bool
}

type written struct {
	manifest *commit.Manifest
	size     int64
}

// entry is something in a folder.
type entry struct {
	store.Info
	// staged describes the file in a work folder, if it has yet to be moved to Path.
	staged *store.Info
}

func newView(s store.Store, root store.Location) *view {
	return &view{
		store: s, root: root, states: map[outputKey]commit.State{}, written: map[string]written{},
		removed: map[string]bool{}, added: map[string]map[string]entry{},
	}
}

func (v *view) place(key outputKey) commit.Place {
	return commit.Place{Store: v.store, Location: v.root.At(key.path), Folder: key.folder}
}

// state takes an output for plain files if its manifest is damaged, or is not for this user to read.
func (v *view) state(ctx context.Context, key outputKey) (commit.State, error) {
	state, err := v.place(key).State(ctx)
	if errors.Is(err, commit.ErrDamaged) || errors.Is(err, fs.ErrPermission) {
		err = nil
	}
	return state, err
}

// load learns the state of what may be an output, unless it has already.
func (v *view) load(ctx context.Context, key outputKey) (fresh bool, err error) {
	if _, known := v.states[key]; known {
		return false, nil
	}
	state, err := v.state(ctx, key)
	if err != nil {
		return false, err
	}
	v.states[key] = state
	place := v.place(key)
	for f := range state.Manifest.Files() {
		v.written[place.Path(f.Name)] = written{manifest: state.Manifest, size: f.Size}
	}
	if state.Pending == nil {
		return true, nil
	}
	for _, name := range state.Pending.Removed {
		v.removed[place.Path(name)] = true
	}
	for n, f := range state.Pending.Added() {
		if err := v.add(ctx, place, f.Name, place.StagedFile(state.Run(), n, f)); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (v *view) add(ctx context.Context, place commit.Place, name, staged string) error {
	info, err := v.store.Stat(ctx, staged)
	if err != nil {
		return unlessMissing(err) // It has been moved, so listings from now on show it.
	}
	e := entry{Info: info, staged: &info}
	for e.Path = place.Path(name); ; e = (entry{Info: store.Info{Path: path.Dir(e.Path), Kind: store.Folder}}) {
		folder := path.Dir(e.Path)
		if v.added[folder] == nil {
			v.added[folder] = map[string]entry{}
		}
		v.added[folder][e.Path] = e
		if !place.Folder || folder == place.Location.Path {
			return nil
		}
	}
}

// loadAround loads the output that a folder is, or is a partition of.
func (v *view) loadAround(ctx context.Context, folder string) error {
	for {
		if _, err := v.load(ctx, outputKey{path: folder, folder: true}); err != nil {
			return err
		}
		if _, partition := hive.Parse(path.Base(folder)); !partition {
			return nil
		}
		folder = path.Dir(folder)
	}
}

// entries turns what the store listed in a folder into what readers see there.
func (v *view) entries(ctx context.Context, folder string, infos []store.Info, wanted glob.State) ([]entry, error) {
	listAgain := false
	for _, info := range infos {
		if file, own := commit.Owner(path.Base(info.Path)); own && (file == "" || wanted.Next(file).Matched()) {
			key := outputKey{path: path.Join(folder, file), folder: file == ""}
			fresh, err := v.load(ctx, key)
			if err != nil {
				return nil, err
			}
			listAgain = listAgain || fresh && (key.folder || v.states[key].Pending != nil)
		}
	}
	if listAgain { // Only a listing that is later than the states agrees with them.
		var err error
		if infos, err = v.store.List(ctx, folder); unlessMissing(err) != nil {
			return nil, err
		}
	}
	added := v.added[folder]
	entries := make([]entry, 0, len(infos)+len(added))
	for _, info := range infos {
		_, own := commit.Owner(path.Base(info.Path))
		if _, replaced := added[info.Path]; !own && !replaced && !v.removed[info.Path] {
			entries = append(entries, entry{Info: info})
		}
	}
	for _, e := range added {
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

func (v *view) stat(ctx context.Context, name string) (entry, error) {
	if e, ok := v.added[path.Dir(name)][name]; ok {
		return e, nil
	}
	if v.removed[name] {
		return entry{}, fs.ErrNotExist
	}
	info, err := v.store.Stat(ctx, name)
	return entry{Info: info}, err
}

// manifestOf returns the manifest of a file that weir wrote. A copy of the output, with other times, counts too.
func (v *view) manifestOf(e entry) *commit.Manifest {
	if w := v.written[e.Path]; w.size == e.Size {
		return w.manifest
	}
	return nil
}

// holds reports whether no folder has been published anew since it was loaded.
func (v *view) holds(ctx context.Context) (bool, error) {
	for key, then := range v.states {
		if key.folder {
			if now, err := v.state(ctx, key); err != nil || now.Run() != then.Run() {
				return false, err
			}
		}
	}
	return true, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
