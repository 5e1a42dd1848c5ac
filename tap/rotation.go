package tap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/tap/store"
)

// copyWait is how long after copying a log a rotation may take to sync the copy and truncate the log.
func copyWait(size int64) time.Duration {
	return min(time.Duration(2+size/(50<<20))*time.Second, time.Minute)
}

// after is replaced by tests, which wait for no clock.
var after = time.After

// rotationEnding is a number, a date or a backup's ending, as in access.log.2 and access.log-20260301.
var rotationEnding = regexp.MustCompile(`([.-][0-9][0-9._-]*|\.old|\.bak)$`)

// unpackedName drops an archive's ending.
func unpackedName(name string) string {
	if a := archiveByExtension(name); a != nil {
		return name[:len(name)-len(a.extension)]
	}
	return name
}

// rotatedFrom returns the name of the log that a file would be a rotation of, or "".
func rotatedFrom(name string) string {
	name = unpackedName(name)
	if ending := rotationEnding.FindString(path.Base(name)); ending != "" {
		return strings.TrimSuffix(name, ending)
	}
	return ""
}

// isBeingPacked reports whether an error comes of an archive that is still being made of a file beside it.
func (s *succession) isBeingPacked(t *tracked, err error) bool {
	plain := s.byPath[unpackedName(t.next.Path)]
	return plain != nil && plain != t && errors.Is(err, errCutShort)
}

// isContinued reports whether a file is in the place of its ancestor, and has at most been added to.
func (t *tracked) isContinued() bool {
	return t != nil && t.was != nil && t.was.Length > 0 && t.was.Path == t.next.Path && isSameFile(t.was, t)
}

// findCopies finds the files that repeat the start of another because a rotation is under way: one that has been
// compressed and not yet deleted, or copied and not yet truncated. Their records are taken from the original.
func (s *succession) findCopies(ctx context.Context) error {
	changed := s.changed()
	grown := map[string]*tracked{}
	for _, t := range changed {
		if t.isContinued() && t.Size > t.was.Size {
			grown[t.was.Hash] = t
		}
	}
	for _, t := range changed {
		if t.was == nil && !t.hasNew || t.was != nil && !t.was.Copy {
			continue
		}
		original, err := t.firstThatBeginsWithIt(ctx, s.likelyOriginals(t, grown)...)
		if err == nil && original == nil {
			err = s.awaitTruncation(ctx, t)
		}
		if err != nil {
			return err
		}
		if original != nil {
			t.next.Length, t.next.Hash, t.next.Midway, t.next.Next = t.whole.length, t.whole.hash, t.whole.midway, original.next.Next
			t.hasNew, t.next.Waiting = false, t.whole.length > original.next.Length
			t.next.Copy, original.next.Copied = true, true
		}
	}
	return nil
}

func (s *succession) likelyOriginals(t *tracked, grown map[string]*tracked) (originals []*tracked) {
	originals = append(originals, s.byPath[unpackedName(t.next.Path)])
	for _, a := range archives {
		if packed := s.byPath[t.next.Path+a.extension]; packed != nil && packed.was != nil && !packed.was.Copy {
			originals = append(originals, packed)
		}
	}
	if live := s.byPath[rotatedFrom(t.next.Path)]; live.isContinued() {
		originals = append(originals, live)
	}
	for _, start := range t.whole.starts {
		originals = append(originals, grown[start])
	}
	return originals
}

// awaitTruncation is for a rotation that has just been written, where nothing is known of the log beside it. If that
// begins with the same bytes, only time tells whether it is about to be truncated or has logged the same again.
func (s *succession) awaitTruncation(ctx context.Context, t *tracked) error {
	age := t.listing.time.Sub(t.Modified)
	if t.was != nil || t.isPacked() || age.Abs() >= copyWait(t.Size) {
		return nil
	}
	live, err := t.firstThatBeginsWithIt(ctx, s.byPath[rotatedFrom(t.next.Path)])
	if live == nil {
		return err
	}
	select {
	case <-after(time.Until(t.Modified.Add(copyWait(t.Size)))):
		return fmt.Errorf("%s: %w", t.name, store.ErrChanged)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *tracked) firstThatBeginsWithIt(ctx context.Context, others ...*tracked) (*tracked, error) {
	for i, other := range others {
		if other == nil || other == t || slices.Contains(others[:i], other) {
			continue
		}
		if begins, err := other.beginsWith(ctx, t); err != nil {
			return nil, err
		} else if begins {
			return other, nil
		}
	}
	return nil, nil
}

// beginsWith reads both files up to their first difference. A log may have grown between its listing and its copy's.
func (t *tracked) beginsWith(ctx context.Context, other *tracked) (begins bool, err error) {
	var contents [2]io.Reader
	for i, f := range []*tracked{t, other} {
		content, openErr := f.listing.tap.content(ctx, f.file)
		if openErr != nil {
			return false, openErr
		}
		defer func() { err = cmp.Or(content.Close(), err) }()
		contents[i] = cancellable{ctx, content}
	}
	var own, others bytes.Buffer
	for {
		own.Reset()
		others.Reset()
		n, err := others.ReadFrom(io.LimitReader(contents[1], midwayStep))
		if err != nil || n == 0 {
			return true, err
		}
		if _, err := own.ReadFrom(io.LimitReader(contents[0], n)); err != nil || !bytes.HasPrefix(others.Bytes(), own.Bytes()) {
			return false, err
		}
		if own.Len() < others.Len() {
			return false, t.checkNotGrown(ctx)
		}
	}
}

// checkNotGrown asks for another listing if the file is no longer of its listed size.
func (t *tracked) checkNotGrown(ctx context.Context) error {
	now, err := t.store.Stat(ctx, t.Path)
	if err == nil && now.Size != t.Size {
		err = fmt.Errorf("%s: %w", t.name, store.ErrChanged)
	}
	return err
}

// hasRotated reports whether the log at a path has been started again, or may have been while it was empty.
func (s *succession) hasRotated(live string) bool {
	t := s.byPath[live]
	if t.isContinued() {
		return false
	}
	return slices.ContainsFunc(s.earlier, func(a *ancestor) bool {
		return a.Path == live && a.Gone.IsZero() && (t == nil || t.Version != a.Version || t.ID != a.ID || t.Size != a.Size)
	})
}

// isReplaced reports whether an ancestor has no heir, though there is a file at its path.
func (s *succession) isReplaced(a *ancestor) bool { return a.isLost() && s.byPath[a.Path] != nil }

// isRewritten reports whether an ancestor with no heir has had other content put in its place.
func (s *succession) isRewritten(a *ancestor) bool {
	t := s.byPath[a.Path]
	if t == nil || t.was != nil && t.was.Length > 0 || t.next.Copy || a.Copied || s.hasRotated(rotatedFrom(a.Path)) {
		return false
	}
	return !slices.ContainsFunc(s.files, func(t *tracked) bool { return t.next.Hash == a.Hash || slices.Contains(t.whole.starts, a.Hash) })
}

func errRewritten(name string) error {
	return fmt.Errorf("%s has been rewritten, and what was read from it is nowhere in the source, so its new records cannot be told from old ones: "+
		"if it was rotated, make the path match its rotations too, as in %s*; to take all of it as new, give it another name for one run; "+
		"or delete the output to start again", name, path.Base(name))
}
