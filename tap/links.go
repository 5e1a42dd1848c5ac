package tap

import (
	"cmp"
	"context"
	"iter"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/glob"
	"github.com/weir/weir/tap/internal/parallel"
	"github.com/weir/weir/tap/store"
)

// Link says that a source may read what a sink writes. Both are given by their positions.
type Link struct{ Sink, Source int }

// Links finds, in order, which sources may read which sinks, whether or not those have been written yet. Taps that are
// not files are linked if they are one tap, or have one URL. It returns an [*OverlapError] if two sinks write to one
// place, or two sources read standard input.
func Links(ctx context.Context, sinks []Sink, sources []Source) ([]Link, error) {
	if err := CheckOverlaps(sources, nil); err != nil {
		return nil, err
	}
	targets, roots := make([]*target, len(sinks)), make([][]root, len(sources))
	err := parallel.Each(ctx, len(sinks)+len(sources), runtime.GOMAXPROCS(0), func(i int) (err error) {
		if i >= len(sinks) {
			roots[i-len(sinks)], err = resolvedRoots(ctx, sources[i-len(sinks)])
		} else if t, isFiles := sinks[i].(*FileTap); isFiles {
			targets[i] = new(target)
			if *targets[i], err = t.target(ctx); err != nil {
				targets[i].Folder, targets[i].Location, err = t.isFolder(), asWritten(t.paths[0]), nil
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	writers, err := indexWriters(sinks, targets)
	if err != nil {
		return nil, err
	}
	links := slices.Concat(fileLinks(writers, targets, roots), otherLinks(sinks, sources))
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(a.Sink-b.Sink, a.Source-b.Source) })
	return slices.Compact(links), nil
}

// resolvedRoots returns where a source of files looks.
func resolvedRoots(ctx context.Context, source Source) (roots []root, err error) {
	t, isFiles := source.(*FileTap)
	if !isFiles {
		return nil, nil
	}
	for _, name := range t.paths {
		if name == standardStream {
			continue
		}
		r, err := findRoot(ctx, name)
		if err != nil {
			return nil, err
		}
		if isPipe(ctx, r.store, r.fixed) {
			continue
		}
		if roots = append(roots, r); !r.literal {
			// Once it has been written, a name such as "report [final].csv" is no pattern.
			r.fixed, _ = store.Parse(name)
			r.pattern, _ = glob.Start(nil)
			roots = append(roots, r)
		}
	}
	for i, r := range roots {
		if roots[i].fixed.Path, err = r.store.Resolve(ctx, r.fixed.Path); err != nil {
			roots[i].fixed = asWritten(r.fixed.String())
		}
	}
	return roots, nil
}

// asWritten stands in for a path whose links cannot be followed. That fails its own flow, not the ordering of them all.
func asWritten(name string) store.Location {
	location, _ := store.Parse(name)
	if absolute, err := filepath.Abs(location.Path); err == nil && location.Scheme == "" {
		location.Path = filepath.ToSlash(absolute)
	}
	return location
}

// indexWriters returns the sink that writes to each location.
func indexWriters(sinks []Sink, targets []*target) (map[store.Location]int, error) {
	writers := map[store.Location]int{}
	for i, to := range targets {
		if to != nil {
			writers[to.Location] = i
		}
	}
	for i, to := range targets {
		if to == nil {
			continue
		}
		for location := range upwards(to.Location) {
			if other, written := writers[location]; written && other != i && to.collides(*targets[other]) {
				return nil, &OverlapError{Tap: sinks[max(i, other)], Other: sinks[min(i, other)]}
			}
		}
	}
	return writers, nil
}

// fileLinks compares only what lies on one line of folders, so it takes no longer for each flow as a cascade grows.
func fileLinks(writers map[store.Location]int, targets []*target, roots [][]root) (links []Link) {
	link := func(sink, source int) {
		if to := targets[sink]; !to.stream && slices.ContainsFunc(roots[source], func(r root) bool { return r.reaches(to.Place) }) {
			links = append(links, Link{sink, source})
		}
	}
	readers := map[store.Location][]int{}
	for source := range roots {
		for _, r := range roots[source] {
			readers[r.fixed] = append(readers[r.fixed], source)
			for location := range upwards(r.fixed) {
				if sink, written := writers[location]; written {
					link(sink, source)
				}
			}
		}
	}
	for written, sink := range writers {
		for location := range upwards(written) {
			for _, source := range readers[location] {
				link(sink, source)
			}
		}
	}
	return links
}

// upwards yields a location and each folder above it.
func upwards(l store.Location) iter.Seq[store.Location] {
	return func(yield func(store.Location) bool) {
		for yield(l) && path.Dir(l.Path) != l.Path {
			l.Path = path.Dir(l.Path)
		}
	}
}

func otherLinks(sinks []Sink, sources []Source) (links []Link) {
	for i, sink := range sinks {
		if _, isFiles := sink.(*FileTap); isFiles {
			continue
		}
		for j, source := range sources {
			if Tap(sink) == Tap(source) || strings.Contains(sink.String(), "://") && sink.String() == source.String() {
				links = append(links, Link{i, j})
			}
		}
	}
	return links
}
