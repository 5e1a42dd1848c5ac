package tap

import (
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/tap/internal/commit"
)

// OverlapError reports two taps that one flow cannot have together. It means that the flow is wrong.
type OverlapError struct {
	// Tap is a sink, unless both are sources that read standard input.
	Tap, Other Tap
	// Reads is true if Other is a source.
	Reads bool
}

func (e *OverlapError) Error() string {
	switch {
	case e.Reads && e.Tap.String() == standardStream:
		return "two sources overlap: only one can read standard input, though several pipes can read that source"
	case e.Reads:
		return fmt.Sprintf("the sink %s overlaps the source %s of its own flow: write somewhere else", e.Tap, e.Other)
	case e.Tap.String() == standardStream && e.Other.String() == standardStream:
		return "two sinks overlap: only one can write to standard output"
	}
	return fmt.Sprintf("the sinks %s and %s overlap: give each a place of its own", e.Tap, e.Other)
}

// CheckOverlaps returns an [*OverlapError] if one of a flow's sinks and traps writes what a source reads or another
// writes, however the paths are spelt. A tap may be listed twice. Other errors are the store's.
func CheckOverlaps(sources []Source, sinks []Sink) error {
	ctx := context.Background()
	readers, writers := fileTaps(sources), fileTaps(sinks)
	var standardInput *FileTap
	for _, source := range readers {
		if slices.Contains(source.paths, standardStream) {
			if standardInput != nil {
				return &OverlapError{Tap: source, Other: standardInput, Reads: true}
			}
			standardInput = source
		}
	}
	targets := make([]target, len(writers))
	for i, sink := range writers {
		var err error
		if targets[i], err = sink.target(ctx); err != nil {
			return err
		}
		if at := slices.IndexFunc(targets[:i], targets[i].collides); at >= 0 {
			return &OverlapError{Tap: writers[at], Other: sink}
		}
		for _, source := range readers {
			if reads, err := source.reads(ctx, targets[i]); err != nil {
				return err
			} else if reads {
				return &OverlapError{Tap: sink, Other: source, Reads: true}
			}
		}
	}
	return nil
}

// fileTaps returns each file tap once.
func fileTaps[T Tap](taps []T) (files []*FileTap) {
	for _, candidate := range taps {
		if t, ok := Tap(candidate).(*FileTap); ok && !slices.Contains(files, t) {
			files = append(files, t)
		}
	}
	return files
}

func (a target) collides(b target) bool {
	if a.stream || b.stream {
		return a == b && a.Location.Path != "/dev/null"
	}
	return within(a.Location, b.Location) || within(b.Location, a.Location)
}

func (t *FileTap) reads(ctx context.Context, to target) (bool, error) {
	for _, name := range t.paths {
		if to.stream || name == standardStream {
			continue
		}
		r, err := findRoot(ctx, name)
		if err != nil {
			return false, err
		}
		if isPipe(ctx, r.store, r.fixed) {
			continue
		}
		if r.fixed.Path, err = r.store.Resolve(ctx, r.fixed.Path); err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
		if r.reaches(to.Place) {
			return true, nil
		}
	}
	return false, nil
}

func (r root) reaches(p commit.Place) bool {
	names, inside := below(r.fixed, p.Location)
	if !inside {
		return within(p.Location, r.fixed)
	}
	state := r.pattern
	for _, name := range names {
		state = state.Next(name)
	}
	return state.Matched() || p.Folder && state.Alive()
}

// checkLinks finds what the paths alone cannot show: a link in a source's folder that leads into a sink.
func (l *fileListing) checkLinks(ctx context.Context, destinations []*destination) error {
	for _, f := range l.files {
		if !f.linked {
			continue
		}
		resolved, err := f.resolve(ctx)
		if err != nil {
			return err
		}
		for _, d := range destinations {
			if within(d.Location, resolved) {
				return &OverlapError{Tap: d.tap, Other: l.tap, Reads: true}
			}
		}
	}
	return nil
}
