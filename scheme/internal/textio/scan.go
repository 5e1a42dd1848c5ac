package textio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/scheme"
)

const (
	// chunkSize keeps a chunk and its index in a core's own cache.
	chunkSize = 256 << 10
	// largestSplit bounds a worker's buffer, whatever split size is asked for.
	largestSplit = 4 << 20
	// keptMemory is the largest buffer that is kept for reuse after one long record.
	keptMemory = 16 << 20
)

// ReadChunk passes a chunk's records to out. Workers call it concurrently.
type ReadChunk func(chunk *Chunk, out scheme.Receiver) error

// Begin consumes whatever comes before a file's records, and says how to read them.
type Begin func(in *Input) (ReadChunk, error)

type scan struct {
	settings  Settings
	splitSize int64
	begin     Begin
	buffers   sync.Pool // of *buffer
	carries   sync.Pool // of *carry
}

// NewScan returns a Scan that cuts files into chunks of whole records.
func (s Settings) NewScan(splitSize int64, begin Begin) scheme.Scan {
	made := &scan{settings: s, splitSize: min(splitSize, largestSplit), begin: begin}
	made.buffers.New = func() any { return new(buffer) }
	made.carries.New = func() any { return new(carry) }
	return made
}

func (s *scan) Splits(ctx context.Context, file scheme.File) (scheme.Splits, error) {
	size := cmp.Or(s.splitSize, max(chunkSize, file.ReadSize))
	if file.Seek != nil && file.Size <= size {
		return &smallFile{scan: s, file: file, size: int(size)}, nil
	}
	return s.open(ctx, file, int(size))
}

func (s *scan) open(ctx context.Context, file scheme.File, size int) (scheme.Splits, error) {
	leastRead := NewlineSample
	if file.Seek != nil && file.Size <= file.ReadSize {
		leastRead = max(leastRead, int(file.Size)) // one request to the store
	}
	in, err := s.settings.open(ctx, file, leastRead)
	if err != nil {
		return nil, err
	}
	read, err := s.begin(in)
	if err == nil {
		err = in.startAtRange(ctx)
	}
	if in.end = in.File.Size; err == nil && file.Piece != nil {
		err = in.narrow(*file.Piece)
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	if in.seekable == nil && s.splitSize == 0 {
		size = chunkSize
	}
	first := s.newCarry(in.offset, in.line)
	splits := &fileSplits{scan: s, in: in, read: read, size: size, latest: make(chan *carry, 1)}
	splits.latest <- first
	return splits, nil
}

// smallFile is a file of one split. It is opened by the worker that reads it, so that many are opened at once.
type smallFile struct {
	scan  *scan
	file  scheme.File
	size  int
	taken atomic.Bool
}

func (f *smallFile) Next(context.Context) (scheme.Split, error) {
	if f.taken.Swap(true) {
		return nil, io.EOF
	}
	return f, nil
}

func (f *smallFile) Close() error { return nil }

func (f *smallFile) Read(ctx context.Context, out scheme.Receiver) error {
	splits, err := f.scan.open(ctx, f.file, f.size)
	if err != nil {
		return err
	}
	return cmp.Or(ReadAll(ctx, splits, out), splits.Close())
}

// ReadAll reads splits until there are no more.
func ReadAll(ctx context.Context, splits scheme.Splits, out scheme.Receiver) error {
	for {
		split, err := splits.Next(ctx)
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = split.Read(ctx, out)
		}
		if err != nil {
			return err
		}
	}
}

// fileSplits deals out a file's bytes in order, with no regard for where records end.
type fileSplits struct {
	scan *scan
	in   *Input
	read ReadChunk
	size int

	mu     sync.Mutex
	latest chan *carry // what the latest split will leave for the next
	err    error       // io.EOF once the last split is out
}

func (f *fileSplits) Next(ctx context.Context) (scheme.Split, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := cmp.Or(f.err, ctx.Err()); err != nil {
		return nil, err
	}
	in, size := f.in, f.size
	switch {
	case in.seekable != nil:
		size = int(min(int64(size), in.end-in.offset))
	case in.ended:
		size = min(size, len(in.ahead))
	}
	s := &split{file: f, buffer: f.scan.buffers.Get().(*buffer), offset: in.offset, before: f.latest, after: make(chan *carry, 1)}
	s.data = s.buffer.room(size)
	s.filled = copy(s.data, in.ahead)
	in.discard(s.filled)
	if in.seekable != nil {
		in.offset += int64(size - s.filled)
		s.last = in.offset == in.end
	} else {
		n, err := in.readStream(s.data[s.filled:])
		if err != nil {
			f.err = err
			return nil, err
		}
		s.filled += n
		s.data, s.last = s.data[:s.filled], in.ended && len(in.ahead) == 0
	}
	if f.latest = s.after; s.last {
		f.err = io.EOF
	}
	return s, nil
}

func (f *fileSplits) Close() error {
	if f.in.memory == nil {
		return nil
	}
	return f.in.Close()
}
