package sequencefile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/scheme"
)

const defaultSplitSize = 8 << 20

type scan struct {
	*layout
	scheme.Request
	readers sync.Pool // of *splitReader
}

func (l *layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	s := &scan{layout: l, Request: request}
	s.readers.New = func() any { return newSplitReader(s) }
	return s, nil
}

// file is an open SequenceFile, which hands out its splits.
type file struct {
	scheme.File
	io.Closer
	*header
	scan     *scan
	decoders []decoder
	// content is nil if the file can only be streamed, as one split. Then stream stands after its header.
	content io.ReaderAt
	stream  *input
	// first is where the header ends.
	first, splitSize int64
	taken            atomic.Int64
	counter          recordCounter
}

func (s *scan) Splits(ctx context.Context, source scheme.File) (scheme.Splits, error) {
	f := &file{File: source, scan: s, splitSize: cmp.Or(s.SplitSize, max(defaultSplitSize, 4*source.ReadSize))}
	err := f.open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if f.header, err = readHeader(f.stream); err != nil {
		err = fmt.Errorf("%s: %w", f.Name, err)
	} else {
		f.decoders, err = s.decoders(f.Name, f.header)
	}
	if f.first = f.stream.offset; err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *file) open(ctx context.Context) error {
	if f.Seek == nil {
		stream, err := f.Stream(ctx)
		f.Closer, f.stream = stream, newInput(stream)
		return err
	}
	content, err := f.Seek(ctx)
	f.Closer, f.content, f.stream = content, content, newInput(io.NewSectionReader(content, 0, f.Size))
	return err
}

func (f *file) Next(context.Context) (scheme.Split, error) {
	i := f.taken.Add(1) - 1
	from, to := f.first, f.Size
	if f.Piece != nil {
		from, to = max(from, f.Piece.Start), f.Piece.End
	}
	switch {
	case f.content == nil && i == 0:
		return &split{file: f, start: f.first, end: math.MaxInt64}, nil
	case f.content == nil || from >= to || i > (to-from-1)/f.splitSize:
		return nil, io.EOF
	}
	start := from + i*f.splitSize
	return &split{file: f, start: start, end: start + min(f.splitSize, to-start)}, nil
}

// split has the records after each sync mark that starts from start up to end. The header counts as such a mark.
type split struct {
	*file
	start, end int64
}

// inputAt points a buffer at the part of the file from one offset up to another.
func (f *file) inputAt(buffer *bufio.Reader, from, to int64) input {
	if size := int(max(bufferSize, f.ReadSize)); buffer == nil || buffer.Size() < size {
		buffer = bufio.NewReaderSize(nil, size)
	}
	buffer.Reset(io.NewSectionReader(f.content, from, min(to, f.Size)-from))
	return input{Reader: buffer, offset: from}
}

// seek puts r at the split's first record, if it has one.
func (s *split) seek(r *records) (found bool, err error) {
	r.header, r.end, r.maxRecord, r.inBlock = s.header, s.end, s.scan.maxRecord, 0
	if s.content == nil {
		r.input = input{Reader: cmp.Or(r.Reader, bufio.NewReaderSize(nil, bufferSize)), offset: s.first}
		r.Reset(s.stream.Reader)
		return true, nil
	}
	if s.start > s.first {
		r.input = s.inputAt(r.Reader, s.start, s.end+syncSize-1)
		if !r.skipTo(s.sync[:]) {
			return false, r.err
		}
		s.start = r.offset
	}
	r.input = s.inputAt(r.Reader, s.start, s.Size)
	return true, nil
}

// skipTo passes over all that comes before mark, and reports whether it was there.
func (in *input) skipTo(mark []byte) bool {
	for {
		ahead, err := in.Peek(in.Size())
		if at := bytes.Index(ahead, mark); at >= 0 {
			in.skip(at)
			return true
		}
		if err != nil {
			if err != io.EOF {
				in.fail(err)
			}
			return false
		}
		in.skip(len(ahead) - len(mark) + 1)
	}
}
