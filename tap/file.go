package tap

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tap/store"
)

// file is one input of a source.
type file struct {
	entry
	// name is the path as matched.
	name string
	// store and location are not set for a pipe or a blank.
	store    store.Store
	location store.Location
	keys     []hive.Pair
	// linked is true if a link below the path's fixed part leads to it.
	linked bool
	// manifest is set if weir wrote the file.
	manifest *commit.Manifest
	// blank is true if the file is only its manifest's Blank.
	blank bool
	// span is set for a file of an incremental source.
	span *span
	// prefetcher is set for a small file in a remote store, once it is to be read.
	prefetcher *prefetcher
	// read counts the stored bytes that have been read.
	read atomic.Int64
}

// unread returns a copy with no span.
func (f *file) unread() *file {
	return &file{entry: f.entry, name: f.name, store: f.store, location: f.location, keys: f.keys, linked: f.linked, manifest: f.manifest}
}

func (f *file) resolve(ctx context.Context) (store.Location, error) {
	resolved, err := f.store.Resolve(ctx, f.Path)
	return f.location.At(resolved), err
}

// open returns the bytes that the file had when it was listed, though it may have grown since.
func (f *file) open(ctx context.Context) (*snapshot, error) {
	if f.blank {
		return &snapshot{file: f, reader: memoryFile{bytes.NewReader(f.manifest.Blank)}}, nil
	}
	if content := f.prefetcher.content(ctx, f); content != nil {
		return &snapshot{file: f, reader: memoryFile{bytes.NewReader(content)}}, nil
	}
	r, err := f.openStored(ctx)
	if f.span != nil && f.ID != 0 && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrChanged)) {
		r, err = f.openRenamed(ctx)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &replacedError{f.name}
	} else if err != nil {
		return nil, err
	}
	return &snapshot{file: f, reader: r}, nil
}

// replacedError matches [store.ErrChanged].
type replacedError struct{ name string }

func (e *replacedError) Error() string {
	return e.name + " was removed or replaced after the source was listed: run again"
}

func (e *replacedError) Is(target error) bool { return target == store.ErrChanged }

func (f *file) openStored(ctx context.Context) (store.Reader, error) {
	if f.staged == nil {
		return f.store.Open(ctx, f.Info)
	}
	if r, err := f.store.Open(ctx, *f.staged); !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	moved, err := f.store.Stat(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	if moved.Size != f.Size {
		return nil, fs.ErrNotExist
	}
	return f.store.Open(ctx, moved)
}

// content returns the file's unpacked content, from its start.
func (t *FileTap) content(ctx context.Context, f *file) (io.ReadCloser, error) {
	stored, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	if a := t.archiveOf(f.name); a != nil && !f.blank {
		return a.unpack(f.name, stored), nil
	}
	return stored, nil
}

// forScheme describes a file that is not a pipe.
func (t *FileTap) forScheme(f *file) scheme.File {
	described := scheme.File{Name: f.name, Own: f.manifest != nil}
	if f.store != nil {
		described.ReadSize = f.store.Traits().ReadSize
	}
	if f.span != nil {
		described.Range = f.span.Range
	}
	packed := t.archiveOf(f.name) != nil && !f.blank
	described.Stream = func(ctx context.Context) (io.ReadCloser, error) {
		content, err := t.content(ctx, f)
		if err == nil && packed {
			content = readAhead(ctx, content)
		}
		return content, err
	}
	if !packed {
		described.Size = f.Size
		described.Seek = func(ctx context.Context) (scheme.ReaderAtCloser, error) {
			stored, err := f.open(ctx)
			if err != nil {
				return nil, err
			}
			return stored, nil
		}
	}
	return described
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// snapshot ends at the file's listed size, and fails if the file ends before that.
type snapshot struct {
	file   *file
	reader store.Reader
	offset int64
}

func (s *snapshot) Read(p []byte) (int, error) {
	left := s.file.Size - s.offset
	if left <= 0 {
		return 0, io.EOF
	}
	n, err := s.reader.Read(p[:min(int64(len(p)), left)])
	s.file.read.Add(int64(n))
	if s.offset += int64(n); err == io.EOF && s.offset < s.file.Size {
		err = s.shrunk()
	}
	return n, err
}

func (s *snapshot) ReadAt(p []byte, offset int64) (int, error) {
	wanted := min(int64(len(p)), max(s.file.Size-offset, 0))
	if wanted == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	n, err := s.reader.ReadAt(p[:wanted], offset)
	s.file.read.Add(int64(n))
	switch {
	case err == io.EOF && int64(n) < wanted:
		err = s.shrunk()
	case err == nil && n < len(p):
		err = io.EOF
	}
	return n, err
}

func (s *snapshot) shrunk() error { return fmt.Errorf("%s: %w", s.file.name, store.ErrChanged) }

func (s *snapshot) Close() error { return cmp.Or(s.checkSample(), s.reader.Close()) }
