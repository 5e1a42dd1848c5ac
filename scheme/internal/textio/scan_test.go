package textio_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/scheme/schemetest"
)

// endless is a file of a start and then one piece again and again. It counts what is read.
type endless struct {
	start, piece string
	bytes, calls atomic.Int64
}

func (e *endless) ReadAt(p []byte, offset int64) (int, error) {
	e.bytes.Add(int64(len(p)))
	e.calls.Add(1)
	n := copy(p, e.start[min(int(offset), len(e.start)):])
	phase := max(0, int(offset)-len(e.start)) % len(e.piece)
	copy(p[n:], strings.Repeat(e.piece, len(p)/len(e.piece)+2)[phase:])
	return len(p), nil
}

func (*endless) Close() error { return nil }

func (e *endless) file(size int64, seekable bool) scheme.File {
	file := scheme.File{Name: "in", Size: size, Stream: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(e, 0, size)), nil
	}}
	if seekable {
		file.Seek = func(context.Context) (scheme.ReaderAtCloser, error) { return e, nil }
	}
	return file
}

func TestLongRecordIsRefusedWithoutReadingOn(t *testing.T) {
	const limit = 1 << 20
	for _, c := range []struct {
		scheme       scheme.Scheme
		start, piece string
		line         int
	}{
		{lines.Scheme(lines.Options{MaxRecord: limit}), "a\n", "xxxxxxxx", 2},
		{jsonl.Scheme(jsonl.Options{MaxRecord: limit}), "{}\n\n", "xxxxxxxx", 3},
		{csv.Scheme(csv.Options{MaxRecord: limit}), "", "xxxxxxxx", 1},
		{csv.Scheme(csv.Options{MaxRecord: limit}), `"`, "1234,5678\n", 1},
		{csv.Scheme(csv.Options{MaxRecord: limit}), "a,b\n1,\"", "1234,5678\n", 2},
	} {
		for _, seekable := range []bool{true, false} {
			content := &endless{start: c.start, piece: c.piece}
			_, err := schemetest.Read(t.Context(), c.scheme, schemetest.Reading{Workers: 3}, content.file(1<<40, seekable))
			want := fmt.Sprintf("in:%d: the record is longer than 1 MB", c.line)
			if err == nil || !strings.HasPrefix(err.Error(), want) || content.bytes.Load() > 4*limit {
				t.Errorf("%s, %q: got %v after %d bytes, want %s", c.scheme, c.start, err, content.bytes.Load(), want)
			}
		}
	}
}

func TestRemoteFileIsReadOnceInLargeRequests(t *testing.T) {
	const size, readSize, lineLength = 5 << 20, 2 << 20, 1024
	content := &endless{piece: strings.Repeat("x", lineLength-1) + "\n"}
	file := content.file(size, true)
	file.ReadSize = readSize
	got, err := schemetest.Read(t.Context(), lines.Scheme(), schemetest.Reading{Workers: 2, Unused: []string{lines.Field}}, file)
	if err != nil {
		t.Fatal(err)
	}
	if last := got.Places[len(got.Places)-1]; len(got.Rows) != size/lineLength || last.Line != size/lineLength {
		t.Errorf("got %d lines, the last at %v", len(got.Rows), last)
	}
	if content.bytes.Load() != size || content.calls.Load() > 4 {
		t.Errorf("read %d bytes in %d requests, want %d in 4 at most", content.bytes.Load(), content.calls.Load(), size)
	}
}

func TestFileThatShrinksIsAnError(t *testing.T) {
	file := schemetest.File("in", []byte("a\nb\n"))
	file.Size++
	_, err := schemetest.Read(t.Context(), lines.Scheme(), schemetest.Reading{}, file)
	if want := "in: the file became shorter while it was being read"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestWaitingSplitCanBeCancelled(t *testing.T) {
	scan := textio.Settings{}.NewScan(2, func(*textio.Input) (textio.ReadChunk, error) { return nil, nil })
	splits, err := scan.Splits(t.Context(), schemetest.File("in", []byte("a\nb\nc\n")))
	if err != nil {
		t.Fatal(err)
	}
	defer splits.Close()
	_, firstErr := splits.Next(t.Context())
	second, err := splits.Next(t.Context())
	if err := errors.Join(firstErr, err); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := second.Read(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func BenchmarkSmallFiles(b *testing.B) {
	files := make([]scheme.File, 10_000)
	for i := range files {
		files[i] = schemetest.File(fmt.Sprint(i), []byte("id,name\n1,ash\n"))
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := schemetest.Read(b.Context(), csv.Scheme(), schemetest.Reading{}, files...); err != nil {
			b.Fatal(err)
		}
	}
}
