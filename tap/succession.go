package tap

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/parallel"
	"github.com/weir/weir/tap/store"
)

// succession works out which of the files that are listed now is which of a ledger's, and what is new in each.
type succession struct {
	workers int
	now     time.Time
	files   []*tracked
	byPath  map[string]*tracked
	earlier []*ancestor
}

// ancestor is a file as a ledger has it.
type ancestor struct {
	commit.Followed
	// heir is what it has become, or nil.
	heir *tracked
}

// tracked is a file that is listed now.
type tracked struct {
	*file
	listing *fileListing
	// next is what the ledger will say of it.
	next commit.Followed
	was  *ancestor
	// known is true if it is as the ledger has it, so that it need not be read. Otherwise whole describes it.
	known bool
	whole digest
	// hasNew is true if its span has records.
	hasNew bool
}

func (t *tracked) inherit(a *ancestor) { t.was, a.heir = a, t }

// succeed compares the listings' files with a ledger's.
func succeed(ctx context.Context, listings []*fileListing, ledger []commit.Followed) (*succession, error) {
	s := &succession{workers: listings[0].query.Workers, now: listings[0].time, byPath: map[string]*tracked{}}
	for _, f := range ledger {
		s.earlier = append(s.earlier, &ancestor{Followed: f})
	}
	for _, l := range listings {
		if err := s.track(ctx, l); err != nil {
			return nil, err
		}
	}
	steps := []func(context.Context) error{s.findUnchanged, s.digestChanged, s.findHeirs, s.cutChanged, s.findCopies, s.explainLosses}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *succession) track(ctx context.Context, l *fileListing) error {
	paths, err := resolveAll(ctx, l.matched)
	if err != nil {
		return err
	}
	for i, f := range l.matched {
		if other := s.byPath[paths[i]]; other != nil && other.listing != l {
			return fmt.Errorf("%s is in two incremental sources, but a sink keeps one place in each file: read it with one source, and split the pipe", f.name)
		} else if other != nil {
			continue // It is a link, such as current.log, to a file that is listed too.
		}
		t := &tracked{file: f.unread(), listing: l}
		t.next = commit.Followed{Input: commit.Input{Path: paths[i], Size: f.Size, Version: f.Version, Recent: l.isRecent(f)}, Name: f.name, ID: f.ID}
		s.files, s.byPath[paths[i]] = append(s.files, t), t
		s.workers = max(s.workers, f.store.Traits().Parallel)
	}
	return nil
}

// resolveAll returns the one spelling of each file's path. It asks the store once for each folder or link.
func resolveAll(ctx context.Context, files []*file) ([]string, error) {
	paths, folders := make([]string, len(files)), map[store.Location]string{}
	for i, f := range files {
		if f.Kind == store.Pipe {
			return nil, fmt.Errorf("%s is a pipe, which cannot be read from the middle: remove incremental from the source", f.name)
		}
		folder, name := f.location.At(path.Dir(f.Path)), path.Base(f.Path)
		if f.Link {
			folder, name = f.location, ""
		}
		resolved, known := folders[folder]
		if !known {
			var err error
			if resolved, err = f.store.Resolve(ctx, folder.Path); err != nil {
				return nil, err
			}
			folders[folder] = resolved
		}
		paths[i] = f.location.At(path.Join(resolved, name)).String()
	}
	return paths, nil
}

func (s *succession) changed() []*tracked {
	return slices.DeleteFunc(slices.Clone(s.files), func(t *tracked) bool { return t.known })
}

func (s *succession) each(ctx context.Context, files []*tracked, do func(*tracked) error) error {
	return parallel.Each(ctx, len(files), s.workers, func(i int) error { return do(files[i]) })
}

// findUnchanged finds the files that need not be read: those in place, and those that have only been renamed.
func (s *succession) findUnchanged(ctx context.Context) error {
	type state struct {
		size    int64
		version string
		id      uint64
	}
	elsewhere := map[state][]*ancestor{}
	for _, a := range s.earlier {
		t := s.byPath[a.Path]
		switch {
		case a.Recent:
		case t != nil && t.was == nil && t.Size == a.Size && t.Version == a.Version && (t.ID == a.ID || a.ID == 0):
			t.keep(a)
		default:
			key := state{a.Size, a.Version, a.ID}
			elsewhere[key] = append(elsewhere[key], a)
		}
	}
	changed := s.changed()
	err := s.each(ctx, changed, func(t *tracked) (err error) {
		t.next.Sample, err = t.sample(ctx, t.Size)
		t.span = &span{Sample: t.next.Sample}
		return err
	})
	if err != nil {
		return err
	}
	for _, t := range changed {
		for _, a := range elsewhere[state{t.Size, t.Version, t.ID}] {
			if t.was != nil || a.heir != nil || a.Sample != t.next.Sample {
				continue
			}
			if left, err := s.hasLeft(ctx, a, t); err != nil {
				return err
			} else if left {
				t.keep(a)
			}
		}
	}
	return nil
}

// keep takes a file for an ancestor with the same content. It is read all the same if a record in it is due.
func (t *tracked) keep(a *ancestor) {
	if t.inherit(a); a.Waiting && (a.Copy || t.isFinished()) {
		return
	}
	now := t.next
	t.known, t.next = true, a.Followed
	t.next.Path, t.next.Name, t.next.ID, t.next.Aside, t.next.Gone = now.Path, now.Name, now.ID, false, time.Time{}
}

// hasLeft reports whether an ancestor can have become a file. Beside an original that is in place, a copy is new data.
func (s *succession) hasLeft(ctx context.Context, a *ancestor, t *tracked) (bool, error) {
	if t.wasAddedAfter(a.Path) {
		return false, nil
	}
	// The same name at another path is in a copy of the whole working directory.
	if s.byPath[a.Path] != nil || !a.Gone.IsZero() || a.Name == t.name {
		return true, nil
	}
	return mayBeAt(ctx, a.Input, t.next.Path)
}

// digestChanged hashes each file that has changed, also at each length at which it could have been an ancestor.
func (s *succession) digestChanged(ctx context.Context) error {
	var lengths []int64
	large := map[uint64]*ancestor{}
	for _, a := range s.earlier {
		if a.Length == 0 || a.heir != nil && a.heir.known {
			continue
		}
		if lengths = append(lengths, a.Length); a.ID != 0 && a.Midway.Offset > 0 && a.Gone.IsZero() {
			large[a.ID] = a
		}
	}
	slices.Sort(lengths)
	lengths = slices.Compact(lengths)
	return s.each(ctx, s.changed(), func(t *tracked) (err error) {
		part := digesting{lengths: lengths}
		if a := large[t.ID]; a != nil && !t.isPacked() && t.Size >= a.Size {
			if intact, err := t.reaches(ctx, a.Midway); err != nil {
				return err
			} else if intact {
				part.from = a.Midway
			}
		}
		t.whole, err = t.listing.tap.digest(ctx, t.file, part)
		if err != nil && s.isBeingPacked(t, err) {
			t.whole, t.next.Recent, err = digest{}, true, nil
		}
		return err
	})
}

// findHeirs gives each ancestor at most one of the files that begin with it. If several do, each way to choose
// gives the same records, as long as the longest ancestors choose first.
func (s *succession) findHeirs(ctx context.Context) error {
	beginWith := map[string][]*tracked{}
	for _, t := range s.changed() {
		for _, start := range t.whole.starts {
			beginWith[start] = append(beginWith[start], t)
		}
	}
	for _, files := range beginWith {
		slices.SortStableFunc(files, func(a, b *tracked) int {
			return cmp.Or(falseFirst(a.isPacked(), b.isPacked()), cmp.Compare(a.whole.length, b.whole.length))
		})
	}
	open := slices.DeleteFunc(slices.Clone(s.earlier), func(a *ancestor) bool { return a.heir != nil || beginWith[a.Hash] == nil })
	slices.SortStableFunc(open, func(a, b *ancestor) int {
		return cmp.Or(falseFirst(!a.Gone.IsZero(), !b.Gone.IsZero()), falseFirst(a.Copy, b.Copy), cmp.Compare(b.Length, a.Length))
	})
	for _, fits := range []func(*ancestor, *tracked) bool{isSameFile, func(*ancestor, *tracked) bool { return true }} {
		for _, a := range open {
			for _, t := range beginWith[a.Hash] {
				if a.heir != nil || t.was != nil || !fits(a, t) || rotatedFrom(a.Path) == t.next.Path {
					continue
				}
				if left, err := s.hasLeft(ctx, a, t); err != nil {
					return err
				} else if left {
					t.inherit(a)
				}
			}
		}
	}
	return nil
}

// isSameFile reports whether the store vouches that a file is an ancestor, given that it begins with it.
func isSameFile(a *ancestor, t *tracked) bool {
	return a.Gone.IsZero() && (a.ID != 0 && a.ID == t.ID || a.Path == t.next.Path && a.Size == t.Size && a.Version == t.Version)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func (s *succession) cutChanged(ctx context.Context) error {
	return s.each(ctx, s.changed(), func(t *tracked) error { return t.cut(ctx) })
}
