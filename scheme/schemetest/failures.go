package schemetest

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// refuser fails at every batch.
type refuser struct {
	receiver
	calls int
}

var errRefused = errors.New("the receiver has had enough")

func (r *refuser) Batch(*tuple.Batch) error {
	r.calls++
	return errRefused
}

// readOnce reads a file's splits until one fails or none is left.
func (s Subject) readOnce(t *testing.T, probed, file scheme.File, out scheme.Receiver) error {
	t.Helper()
	layout, err := s.Scheme.Open(t.Context(), scheme.Probe{Files: []scheme.File{probed}, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	scan, err := layout.NewScan(s.everything())
	if err != nil {
		t.Fatal(err)
	}
	return readInOrder(t.Context(), scan, file, out)
}

func (s Subject) everything() scheme.Request {
	return scheme.Request{Used: slices.Repeat([]bool{true}, len(s.Fields)), BatchSize: 8, SplitSize: 2000}
}

// counted counts the handles of a file that are open.
type counted struct {
	io.Reader
	io.ReaderAt
	open *atomic.Int32
}

func (c counted) Close() error {
	c.open.Add(-1)
	return nil
}

// wrap returns a file that is read through content, and counts its open handles.
func wrap(file scheme.File, content io.ReaderAt, open *atomic.Int32) scheme.File {
	handle := func() counted {
		open.Add(1)
		return counted{io.NewSectionReader(content, 0, 1<<62), content, open}
	}
	file.Stream = func(context.Context) (io.ReadCloser, error) { return handle(), nil }
	if file.Seek != nil {
		file.Seek = func(context.Context) (scheme.ReaderAtCloser, error) { return handle(), nil }
	}
	return file
}

func (s Subject) receiverStops(t *testing.T) {
	written := s.write(t, "stop", 100, 100)
	for _, file := range written.forms() {
		var open atomic.Int32
		file, out := wrap(file, strings.NewReader(string(written.content)), &open), &refuser{}
		if err := s.readOnce(t, file, file, out); !errors.Is(err, errRefused) || out.calls != 1 || open.Load() != 0 {
			t.Errorf("got %v after %d batches with %d handles open, want the receiver's error after 1 with none", err, out.calls, open.Load())
		}
	}
}

// failing is a file whose second half cannot be read.
type failing []byte

func (f failing) ReadAt(p []byte, offset int64) (int, error) {
	if n := copy(p, f[min(int(offset), len(f)/2):len(f)/2]); n < len(p) {
		return n, io.ErrUnexpectedEOF
	}
	return len(p), nil
}

func (s Subject) readFails(t *testing.T) {
	written := s.write(t, "cut", 100, 100)
	for _, file := range written.forms() {
		var open atomic.Int32
		out := &receiver{request: s.everything(), Result: Result{Fields: s.Fields}}
		err := s.readOnce(t, file, wrap(file, failing(written.content), &open), out)
		if err == nil || !strings.Contains(err.Error(), file.Name) || len(out.Rejected) > 0 || open.Load() != 0 {
			t.Errorf("got %v, %d bad records and %d handles open, want only an error that names %s", err, len(out.Rejected), open.Load(), file.Name)
		}
	}
}

// readInOrder reads a file on one worker.
func readInOrder(ctx context.Context, scan scheme.Scan, file scheme.File, out scheme.Receiver) error {
	splits, err := scan.Splits(ctx, file)
	if err != nil {
		return err
	}
	return errors.Join(textio.ReadAll(ctx, splits, out), splits.Close())
}
