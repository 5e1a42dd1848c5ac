package flowfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/suggest"
)

// Cascade binds the flow files at those paths, each with the options and with those of the parameters that it declares.
// Some flow must declare each parameter. A folder stands for the .yaml and .yml files below it, but for names that
// start with _ or a dot.
func Cascade(paths []string, params map[string]string, options ...weir.Option) (*weir.Cascade, error) {
	return CascadeWith(nil, paths, params, options...)
}

// CascadeWith is [Cascade] with some flows that are defined in Go too. Those get all of the parameters, which then need
// no file to declare them.
func CascadeWith(defined []*weir.Definition, paths []string, params map[string]string, options ...weir.Option) (*weir.Cascade, error) {
	found, err := findFiles(paths)
	if err != nil {
		return nil, &weir.FlowError{Err: err}
	}
	files, declared := make([]*File, len(found)), make([][]string, len(found))
	err = sideBySide(len(found), func(i int) (err error) {
		if files[i], err = Read(found[i]); err == nil {
			declared[i], err = files[i].parameters()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(declared...))))
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if len(files) > 1 && len(defined) == 0 && !slices.Contains(known, name) {
			return nil, &weir.FlowError{Err: fmt.Errorf("no flow declares it: %w", suggest.Unknown("parameter", name, known))}
		}
	}
	flows := make([]*weir.Flow, len(files))
	err = sideBySide(len(files), func(i int) (err error) {
		own := maps.Clone(params)
		// A file that is alone reports an unknown parameter itself, with its line.
		maps.DeleteFunc(own, func(name, _ string) bool { return len(files)+len(defined) > 1 && !slices.Contains(declared[i], name) })
		flows[i], err = files[i].Bind(own, options...)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, d := range defined {
		flow, err := d.Bind(params, options...)
		if err != nil {
			return nil, err
		}
		flows = append(flows, flow)
	}
	return weir.NewCascade(flows...)
}

// sideBySide returns the error of the lowest number, so that it is always the same one.
func sideBySide(count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, count)
	for i := range count {
		group.Go(func() error {
			failures[i] = do(i)
			return nil
		})
	}
	_ = group.Wait()
	return cmp.Or(failures...)
}

func (f *File) parameters() (names []string, err error) {
	b := &builder{path: f.path}
	for _, e := range f.top(b).get("params").mapping().entries {
		names = append(names, e.key)
	}
	return names, b.err
}

// findFiles gives each file once, however often it is named.
func findFiles(paths []string) (files []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if found, err = filesBelow(path); err != nil {
				return nil, err
			}
		}
		for _, file := range found {
			if absolute, _ := filepath.Abs(file); !seen[absolute] {
				seen[absolute], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func filesBelow(folder string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden, extension := strings.IndexAny(entry.Name(), "._") == 0, strings.ToLower(filepath.Ext(name))
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && (extension == ".yaml" || extension == ".yml") {
			files = append(files, filepath.Join(folder, name))
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the flow files in %s: %w", folder, err)
	case len(files) == 0:
		return nil, fmt.Errorf("the folder %s has no flow files, which end in .yaml or .yml", folder)
	}
	return files, nil
}
