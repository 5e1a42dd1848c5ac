package native

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

var errDamaged = errors.New("the file is damaged or cut short")

// frames reads one file. It is also that file's splits, one for each frame.
type frames struct {
	name   string
	fields tuple.Fields
	scan   *scan
	mu     sync.Mutex
	stream io.ReadCloser
	ended  bool
	// before counts the records in the frames so far.
	before int64
}

func openFrames(ctx context.Context, file scheme.File) (*frames, error) {
	stream, err := file.Stream(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	f := &frames{name: file.Name, stream: stream}
	if err := f.readHeader(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", file.Name, err), stream.Close())
	}
	return f, nil
}

func (f *frames) readHeader() error {
	start, err := f.read(int64(len(signature)))
	if errors.Is(err, errDamaged) || err == nil && string(start) != signature {
		return errors.New("the file is not in weir's binary format, version 1")
	}
	var listed []byte
	if err == nil {
		listed, err = f.frame()
	}
	if err != nil {
		return err
	}
	var stored []storedField
	if json.Unmarshal(listed, &stored) != nil {
		return errDamaged
	}
	for _, field := range stored {
		t, err := tuple.ParseType(field.Type)
		if err != nil {
			return err
		}
		f.fields = append(f.fields, tuple.Field{Name: field.Name, Type: t})
	}
	return nil
}

// read allocates as the bytes come, since a damaged length may be any.
func (f *frames) read(size int64) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, min(size, 2*blockSize)+bytes.MinRead))
	_, err := io.CopyN(content, f.stream, size)
	if err == io.EOF {
		err = errDamaged
	}
	return content.Bytes(), err
}

func (f *frames) frame() ([]byte, error) {
	start, err := f.read(frameStart)
	if err != nil {
		return nil, err
	}
	content, err := f.read(int64(binary.LittleEndian.Uint32(start)))
	if err == nil && checksum(content) != binary.LittleEndian.Uint32(start[4:]) {
		err = errDamaged
	}
	return content, err
}

func (f *frames) Next(context.Context) (scheme.Split, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return nil, io.EOF
	}
	content, err := f.frame()
	if err == nil && len(content) == 0 {
		// A run of zeros looks like the last frame too.
		if _, err = io.ReadFull(f.stream, make([]byte, 1)); err == nil {
			err = errDamaged
		}
	} else if err == nil && len(content) < countSize {
		err = errDamaged
	}
	if f.ended = err != nil; err == io.EOF {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	b := &block{file: f, rows: content[countSize:], before: f.before}
	f.before += int64(binary.LittleEndian.Uint32(content))
	return b, nil
}

func (f *frames) Close() error { return f.stream.Close() }

func (native) Open(ctx context.Context, probe scheme.Probe) (scheme.Layout, error) {
	first, err := openFrames(ctx, probe.Files[0])
	if err != nil {
		return nil, err
	}
	l := layout{stored: first.fields}
	for at, f := range l.stored {
		if !slices.Contains(probe.Supplied, f.Name) {
			l.shown = append(l.shown, at)
		}
	}
	return l, first.Close()
}

type layout struct {
	stored tuple.Fields
	shown  []int
}

func (l layout) Fields() tuple.Fields { return l.stored.Pick(l.shown) }

func (l layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	return &scan{layout: l, request: request}, nil
}

type scan struct {
	layout
	request scheme.Request
}

func (s *scan) Splits(ctx context.Context, file scheme.File) (scheme.Splits, error) {
	f, err := openFrames(ctx, file)
	if err != nil {
		return nil, err
	}
	if f.scan = s; !slices.Equal(f.fields, s.stored) {
		return nil, errors.Join(fmt.Errorf("%s has the fields %s, but the first file has %s", file.Name, f.fields, s.stored), f.Close())
	}
	return f, nil
}

type block struct {
	file *frames
	rows []byte
	// before counts the file's records before the current batch.
	before int64
}

func (b *block) Locate(row int) tuple.Place {
	return tuple.Place{File: b.file.name, Line: b.before + int64(row) + 1}
}

func (b *block) Read(_ context.Context, out scheme.Receiver) error {
	s := b.file.scan
	codec, columns := rows.NewCodec(s.stored.Types()), make([]*tuple.Column, len(s.stored))
	batch := tuple.NewBatch(s.Fields(), s.request.Used)
	for i, at := range s.shown {
		columns[at] = batch.Columns[i]
	}
	var starts []int
	for at := 0; at < len(b.rows); {
		for starts = starts[:0]; at < len(b.rows) && len(starts) < s.request.BatchSize; at += rows.Size(b.rows[at:]) {
			if starts = append(starts, at); !codec.IsRow(b.rows[at:]) {
				return fmt.Errorf("%s: %w", b.file.name, errDamaged)
			}
		}
		batch.Len, batch.Origin = len(starts), b
		codec.Decode(b.rows, starts, columns)
		if err := out.Batch(batch); err != nil {
			return err
		}
		b.before += int64(batch.Len)
	}
	return nil
}
