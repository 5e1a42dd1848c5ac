package tap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/glob"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tap/internal/parallel"
	"github.com/weir/weir/tap/store"
)

// folder is a folder that a walk has reached.
type folder struct {
	view   *view
	parent *folder
	path   string
	state  glob.State
	// keys are those of the key=value folders below the path's fixed part, down to this one.
	keys   []hive.Pair
	linked bool
}

// matches is what one path leads to.
type matches struct {
	files []*file
	// ruledOut are folders that were not entered.
	ruledOut []*folder
	// blank is an output of weir's that has no files.
	blank *commit.Manifest
}

// match finds the files at a root. rulesOut is asked about each key=value folder.
func (v *view) match(ctx context.Context, r root, rulesOut func(*folder) bool) (matches, error) {
	info, err := v.store.Stat(ctx, r.fixed.Path)
	if unlessMissing(err) != nil {
		return matches{}, err
	}
	if err == nil && info.Kind == store.Pipe && r.literal {
		return matches{files: []*file{{name: r.fixed.String(), entry: entry{Info: info}}}}, nil
	}
	if err != nil || info.Kind != store.Folder {
		if f, err := v.matchFile(ctx, r); err != nil {
			return matches{}, err
		} else if f != nil {
			return matches{files: []*file{f}}, nil
		}
	}
	if err := v.loadAround(ctx, r.fixed.Path); err != nil {
		return matches{}, err
	}
	return v.walk(ctx, &folder{view: v, path: r.fixed.Path, state: r.pattern}, rulesOut)
}

// matchFile returns nil unless the root is one file.
func (v *view) matchFile(ctx context.Context, r root) (*file, error) {
	resolved, err := v.store.Resolve(ctx, r.fixed.Path)
	if err != nil || !r.literal {
		return nil, err
	}
	if _, err := v.load(ctx, outputKey{path: resolved}); err != nil {
		return nil, err
	}
	if err := v.loadAround(ctx, path.Dir(resolved)); err != nil {
		return nil, err
	}
	e, err := v.stat(ctx, resolved)
	if err != nil || e.Kind == store.Folder {
		return nil, unlessMissing(err)
	}
	f := v.file(e)
	f.name = r.fixed.String()
	return f, nil
}

func (v *view) file(e entry) *file {
	location := v.root.At(e.Path)
	return &file{entry: e, name: location.String(), store: v.store, location: location, manifest: v.manifestOf(e)}
}

func (v *view) walk(ctx context.Context, top *folder, rulesOut func(*folder) bool) (found matches, err error) {
	for level := []*folder{top}; len(level) > 0; {
		listed, err := listAll(ctx, v.store, len(level), func(i int) string { return level[i].path })
		if err != nil {
			return found, err
		}
		var next []*folder
		for i, parent := range level {
			files, folders, err := parent.children(ctx, listed[i])
			if err != nil {
				return found, err
			}
			found.files = append(found.files, files...)
			if m := v.states[outputKey{path: parent.path, folder: true}].Manifest; m != nil && isBlank(m) {
				found.blank = m
			}
			for _, child := range folders {
				if len(child.keys) > len(parent.keys) && rulesOut(child) {
					found.ruledOut = append(found.ruledOut, child)
				} else {
					next = append(next, child)
				}
			}
		}
		level = next
	}
	slices.SortFunc(found.files, func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

func isBlank(m *commit.Manifest) bool {
	for range m.Files() {
		return false
	}
	return true
}

// listAll lists folders side by side. One that has gone holds nothing.
func listAll(ctx context.Context, s store.Store, count int, folder func(i int) string) ([][]store.Info, error) {
	listed := make([][]store.Info, count)
	err := parallel.Each(ctx, count, s.Traits().Parallel, func(i int) (err error) {
		listed[i], err = s.List(ctx, folder(i))
		return unlessMissing(err)
	})
	return listed, err
}

// children picks out of a folder's listing the files that match and the folders that may hold more.
func (f *folder) children(ctx context.Context, listed []store.Info) (files []*file, folders []*folder, err error) {
	entries, err := f.view.entries(ctx, f.path, listed, f.state)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range entries {
		name := path.Base(e.Path)
		switch state := f.state.Next(name); {
		case e.Kind == store.File && state.Matched():
			matched := f.view.file(e)
			matched.keys, matched.linked = f.keys, f.linked || e.Link
			files = append(files, matched)
		case e.Kind == store.Broken && state.Matched():
			return nil, nil, fmt.Errorf("%s is a link to nothing: mend or remove it", f.view.root.At(e.Path))
		case e.Kind == store.Folder && state.Alive() && (!e.Link || !f.isBelow(ctx, e.Path)):
			child := &folder{view: f.view, parent: f, path: e.Path, state: state, keys: f.keys, linked: f.linked || e.Link}
			if pair, ok := hive.Parse(name); ok {
				child.keys = append(slices.Clip(f.keys), pair)
			}
			folders = append(folders, child)
		}
	}
	return files, folders, nil
}

// isBelow reports whether a link leads back to a folder above this one, so that following it would never end.
func (f *folder) isBelow(ctx context.Context, link string) bool {
	target, err := f.view.store.Resolve(ctx, link)
	for above := f; above != nil && err == nil; above = above.parent {
		var resolved string
		if resolved, err = f.view.store.Resolve(ctx, above.path); within(f.view.root.At(target), f.view.root.At(resolved)) {
			return true
		}
	}
	return false
}

// first returns the first file below the folder that is wanted, or nil. It passes over folders that it may not read.
func (f *folder) first(ctx context.Context, wanted func(*file) bool) (*file, error) {
	listed, err := f.view.store.List(ctx, f.path)
	if unlessMissing(err) != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	files, folders, err := f.children(ctx, listed)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(files, wanted); at >= 0 {
		return files[at], nil
	}
	return firstIn(ctx, folders, wanted)
}

func firstIn(ctx context.Context, folders []*folder, wanted func(*file) bool) (*file, error) {
	for _, f := range folders {
		if found, err := f.first(ctx, wanted); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}
