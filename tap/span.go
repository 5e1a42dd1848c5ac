package tap

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// unendedWait is how long a file must have been left alone before an unended last record counts as whole.
const unendedWait = time.Minute

// span is the part of a file that a run takes from an incremental source. It is plain data.
type span struct {
	// Range is nil for all of the file.
	Range *scheme.Range
	// Sample is that of the file at its listed size. A log that is truncated in place may soon be as long again,
	// so a reader checks it once it has read.
	Sample string
}

// within returns about which bytes of an unpacked file of that size the span covers. It may be nil.
func (s *span) within(size int64) (start, end int64) {
	if s == nil || s.Range == nil {
		return 0, size
	}
	return min(s.Range.From.Offset, size), min(s.Range.To, size)
}

func (t *tracked) isPacked() bool { return t.listing.tap.archiveOf(t.name) != nil }

// isFinished reports whether no more is expected of the file's last record.
func (t *tracked) isFinished() bool {
	return t.listing.time.Sub(writtenAt(t.file)) >= unendedWait
}

// cut finds the records that follow those of the file's ancestor, and notes them as taken.
func (t *tracked) cut(ctx context.Context) error {
	if a := t.was; a != nil {
		t.next.Length, t.next.Hash, t.next.Next, t.next.Midway = a.Length, a.Hash, a.Next, a.Midway
		t.next.Copied = a.Copied && a.Path == t.next.Path
	}
	if t.whole.length == t.next.Length && (t.was == nil || !t.was.Waiting) {
		return nil
	}
	follower, follows := t.listing.scheme.(scheme.Follower)
	if !follows {
		if t.was != nil {
			return fmt.Errorf("%s has grown, but its format cannot be read from the middle: put new records in new files", t.name)
		}
		t.hasNew, t.next.Length, t.next.Hash = true, t.whole.length, t.whole.hash
		return nil
	}
	content := t.listing.tap.forScheme(t.file)
	if t.next.Length > 0 && t.next.Next.Offset == 0 { // An ordinary source gave the ancestor, and gave all of it.
		had, err := follower.Cut(ctx, firstBytes(content, t.was.Length), scheme.Position{}, true)
		if err != nil {
			return err
		}
		t.next.Next = had.End
	}
	from := t.next.Next
	cut, err := follower.Cut(ctx, content, from, t.isFinished())
	if err != nil {
		return err
	}
	t.hasNew, t.next.Waiting = cut.End.Offset > cut.Start.Offset, cut.Unfinished
	t.span.Range = &scheme.Range{From: cut.Start, To: cut.End.Offset}
	// Many files start with the same header, so a file is known by its content only once that has a record.
	if cut.End.Offset <= from.Offset || !t.hasNew && t.next.Length == 0 {
		return nil
	}
	t.next.Next = cut.End
	return t.noteTaken(ctx, cut)
}

func (t *tracked) noteTaken(ctx context.Context, cut scheme.Cut) (err error) {
	taken := t.whole
	if cut.Unfinished && !cut.Decoded {
		part := digesting{limit: cut.End.Offset}
		for _, midway := range []commit.Midway{t.next.Midway, t.whole.midway} {
			if midway.Offset <= part.limit && midway.Offset > part.from.Offset && !t.isPacked() {
				part.from = midway
			}
		}
		taken, err = t.listing.tap.digest(ctx, t.file, part)
	}
	t.next.Length, t.next.Hash, t.next.Midway = taken.length, taken.hash, taken.midway
	return err
}

// firstBytes is the start of a file, as a file of its own.
func firstBytes(whole scheme.File, length int64) scheme.File {
	return scheme.File{Name: whole.Name, Stream: func(ctx context.Context) (io.ReadCloser, error) {
		content, err := whole.Stream(ctx)
		return struct {
			io.Reader
			io.Closer
		}{io.LimitReader(content, length), content}, err
	}}
}

// openRenamed opens a log that has been rotated within its folder since it was listed. Its ID may have passed to
// another file, which its sample will show.
func (f *file) openRenamed(ctx context.Context) (store.Reader, error) {
	infos, err := f.store.List(ctx, path.Dir(f.Path))
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if info.ID == f.ID && info.Size >= f.Size {
			return f.store.Open(ctx, info)
		}
	}
	return nil, fs.ErrNotExist
}

// checkSample fails if what has been read may not be what the span was cut from.
func (s *snapshot) checkSample() error {
	if s.file.span == nil || s.file.span.Sample == "" || s.file.ID == 0 { // Without an ID, the store reads only the listed version.
		return nil
	}
	sample, err := s.sample(s.file.Size)
	if err == nil && sample != s.file.span.Sample {
		err = s.shrunk()
	}
	return err
}
