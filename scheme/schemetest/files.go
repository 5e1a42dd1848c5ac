package schemetest

import (
	"bytes"
	"context"
	"io"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// File returns a file in memory that can be read anywhere, as one on a disk can.
func File(name string, content []byte) scheme.File {
	file := Stream(name, content)
	file.Size = int64(len(content))
	file.Seek = func(context.Context) (scheme.ReaderAtCloser, error) { return seekable{bytes.NewReader(content)}, nil }
	return file
}

// Stream returns a file in memory that can only be read in order, in short pieces, as an archive or a pipe can.
func Stream(name string, content []byte) scheme.File {
	return scheme.File{Name: name, Stream: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(trickle{bytes.NewReader(content)}), nil
	}}
}

type seekable struct{ io.ReaderAt }

func (seekable) Close() error { return nil }

type trickle struct{ io.Reader }

func (t trickle) Read(p []byte) (int, error) { return t.Reader.Read(p[:min(len(p), 1021)]) }

// Write encodes batches as one file, in a block each, with two encoders taking turns. It returns the records
// that the scheme refused, with their rows counted over all batches.
func Write(s scheme.Scheme, target scheme.Target, batches ...*tuple.Batch) (content []byte, refused []tuple.Fault, err error) {
	format, err := s.Format(target)
	if err != nil {
		return nil, nil, err
	}
	content = bytes.Clone(format.Header())
	encoders := [...]scheme.Encoder{format.NewEncoder(), format.NewEncoder()}
	var placed []scheme.PlacedBlock
	before := 0
	for i, batch := range batches {
		encoder := encoders[i%len(encoders)]
		var faults tuple.Faults
		if err := encoder.Encode(batch, &faults); err != nil {
			return nil, nil, err
		}
		for _, fault := range faults.All() {
			refused = append(refused, tuple.Fault{Row: before + fault.Row, Err: fault.Err})
		}
		before += batch.Len
		block, err := encoder.Cut()
		if err != nil {
			return nil, nil, err
		}
		if len(block.Data) > 0 && len(block.Index) > 0 {
			placed = append(placed, scheme.PlacedBlock{Offset: int64(len(content)), Index: block.Index})
		}
		content = append(content, block.Data...)
	}
	footer, err := format.Footer(placed)
	return append(content, footer...), refused, err
}
