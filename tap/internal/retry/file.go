package retry

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"time"
)

// File is one version of a remote file. A read that breaks off is taken up again where it stopped.
type File struct {
	Size int64
	// Open starts to read the bytes from start up to end, of which there is at least one. It does its own retrying.
	Open func(start, end int64) (io.ReadCloser, error)
	// Patience is how long reads may go on breaking without giving a byte.
	Patience time.Duration
	// Explain rewords the error that a read ends with.
	Explain func(error) error
}

// Reader reads a File in order, or at any offset on several goroutines at once.
type Reader struct{ span }

// NewReader makes no request until the first read. ctx covers the reads.
func NewReader(ctx context.Context, file File) *Reader {
	return &Reader{span{ctx: ctx, file: file, end: file.Size}}
}

// ReadAt makes one request for just those bytes.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, r.file.Explain(fmt.Errorf("offset %d: %w", offset, fs.ErrInvalid))
	}
	part := span{ctx: r.ctx, file: r.file, next: offset, end: min(offset+int64(len(p)), r.file.Size)}
	defer part.Close()
	filled := 0
	for filled < len(p) {
		n, err := part.Read(p[filled:])
		if filled += n; err != nil {
			return filled, err
		}
	}
	return filled, nil
}

// span reads the bytes from next up to end.
type span struct {
	ctx       context.Context
	file      File
	next, end int64
	stream    io.ReadCloser
}

func (s *span) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	if s.next >= s.end {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), s.end-s.next)]
	opened := false
	err = Do(s.ctx, s.file.Patience, func(error) bool { return opened }, func() error {
		if opened = s.stream != nil; !opened {
			stream, err := s.file.Open(s.next, s.end)
			if err != nil {
				return err
			}
			s.stream, opened = stream, true
		}
		var err error
		n, err = s.stream.Read(p)
		if s.next += int64(n); err != nil || s.next == s.end {
			s.Close()
		}
		switch {
		case n > 0:
			return nil
		case err == io.EOF:
			return io.ErrUnexpectedEOF
		}
		return err
	})
	if err != nil {
		return n, s.file.Explain(err)
	}
	return n, nil
}

func (s *span) Close() error {
	if s.stream != nil {
		s.stream.Close()
		s.stream = nil
	}
	return nil
}
