package textio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

const (
	// firstRead is enough for most headers, and cheap for a file that is only probed.
	firstRead = 4 << 10
	// NewlineSample is how much of a file decides whether its lines end in a lone CR.
	NewlineSample = 64 << 10
)

// Input is an open file, as UTF-8 without a byte-order mark. A format reads its header from it, on one goroutine.
type Input struct {
	File scheme.File
	// Newline is the byte that ends a line.
	Newline byte
	// Complete is set if a record can hold line breaks. It is given whole lines, and whether they start inside a
	// record, and returns where the last record that ends in them does, or 0. It must be safe for concurrent use.
	Complete func(lines string, inside bool) int

	maxRecord int
	leastRead int
	closer    io.Closer
	seekable  io.ReaderAt // nil if the text has to be read in order
	stream    io.Reader
	memory    *[]byte // holds ahead
	ahead     []byte  // read, and not yet consumed
	ended     bool    // nothing follows ahead
	offset    int64   // of ahead in the text
	line      int64   // at which ahead starts
	end       int64   // of the records that are wanted, if seekable
	// unseen, if set, counts the lines that line leaves out.
	unseen  func() (int64, error)
	unended bool // the last record that was consumed had no line end
	decoded bool
}

var aheadMemory = sync.Pool{New: func() any { return new([]byte) }}

// Open opens a file to look at its start.
func (s Settings) Open(ctx context.Context, file scheme.File) (*Input, error) {
	return s.open(ctx, file, firstRead)
}

func (s Settings) open(ctx context.Context, file scheme.File, leastRead int) (*Input, error) {
	in := &Input{File: file, Newline: '\n', maxRecord: int(cmp.Or(s.MaxRecord, defaultMaxRecord)), leastRead: leastRead, line: 1}
	if file.Seek != nil {
		opened, err := file.Seek(ctx)
		if err != nil {
			return nil, in.failure(err)
		}
		in.closer, in.seekable = opened, opened
	} else {
		opened, err := file.Stream(ctx)
		if err != nil {
			return nil, in.failure(err)
		}
		in.closer, in.stream = opened, opened
	}
	in.memory = aheadMemory.Get().(*[]byte)
	in.ahead = (*in.memory)[:0]
	if err := in.chooseEncoding(ctx, s.Encoding); err != nil {
		return nil, errors.Join(err, in.Close())
	}
	in.endAtRange()
	return in, nil
}

// chooseEncoding leaves UTF-8 as it is, so that it can be read in parallel.
func (in *Input) chooseEncoding(ctx context.Context, name string) error {
	declared, err := findEncoding(name)
	if err != nil {
		return err
	}
	head, _, err := in.Peek(len(UTF8Mark))
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(head, UTF8Mark):
		in.discard(len(UTF8Mark))
		return nil
	case declared == nil && !hasUTF16Mark(head):
		return nil
	}
	var raw io.Reader = bytes.NewReader(bytes.Clone(in.ahead))
	if !in.ended {
		raw = io.MultiReader(raw, in.remainder())
	}
	in.stream, in.seekable, in.ahead, in.ended = decode(raw, declared), nil, in.ahead[:0], false
	in.decoded = true
	return ctx.Err()
}

// remainder reads what follows ahead.
func (in *Input) remainder() io.Reader {
	if in.seekable == nil {
		return in.stream
	}
	from := in.offset + int64(len(in.ahead))
	return bufio.NewReaderSize(io.NewSectionReader(in.seekable, from, in.File.Size-from), max(chunkSize, int(in.File.ReadSize)))
}

// Close closes the file.
func (in *Input) Close() error {
	if cap(*in.memory) <= keptMemory {
		aheadMemory.Put(in.memory)
	}
	in.memory, in.ahead = nil, nil
	if err := in.closer.Close(); err != nil {
		return in.failure(err)
	}
	return nil
}

// Place is where the next record starts.
func (in *Input) Place() tuple.Place { return tuple.Place{File: in.File.Name, Line: in.line} }

// Peek returns at least n bytes without consuming them, unless the file has fewer, and whether they are all it has.
// They are valid until the next call of a method.
func (in *Input) Peek(n int) (text string, all bool, err error) {
	if had := len(in.ahead); had < n && !in.ended {
		from, more := in.offset+int64(had), max(n-had, in.leastRead)
		if in.seekable != nil {
			more = int(min(int64(more), in.File.Size-from))
		}
		if cap(*in.memory) < had+more {
			*in.memory = make([]byte, had+more)
		}
		in.ahead = append((*in.memory)[:0], in.ahead...)
		if in.seekable != nil {
			err, in.ended = in.readAt(in.ahead[had:had+more], from), from+int64(more) == in.File.Size
		} else {
			more, err = in.readStream(in.ahead[had : had+more])
		}
		in.ahead = in.ahead[:had+more]
	}
	return tuple.View(in.ahead), in.ended, err
}

func (in *Input) discard(n int) { in.ahead, in.offset = in.ahead[n:], in.offset+int64(n) }

// DetectNewline sets Newline to CR if the file's start has that and no LF, as old Mac programs write.
func (in *Input) DetectNewline() error {
	head, _, err := in.Peek(1)
	if err == nil && strings.IndexByte(head, '\n') < 0 {
		head, _, err = in.Peek(NewlineSample)
	}
	head = head[:min(len(head), NewlineSample)]
	if strings.IndexByte(head, '\n') < 0 && strings.Contains(head[:max(0, len(head)-1)], "\r") {
		in.Newline = '\r'
	}
	return err
}

// Record consumes a record and returns it without its Newline, or io.EOF. It is valid until the next call of a method.
func (in *Input) Record() (string, error) {
	for end, want := 0, 1; ; {
		text, all, err := in.Peek(want)
		if err != nil {
			return "", err
		}
		length := strings.IndexByte(text[end:], in.Newline) + 1
		switch {
		case length > 0:
			if end += length; in.complete(text[end-length:end], end > length) == 0 {
				continue
			}
		case text == "":
			return "", io.EOF
		case all || len(text) > in.maxRecord+1:
			end = len(text)
		default:
			want = in.grown(len(text) + 1)
			continue
		}
		record := strings.TrimSuffix(text[:end], string(in.Newline))
		if len(strings.TrimSuffix(record, "\r")) > in.maxRecord {
			return "", in.tooLong(in.line)
		}
		in.line, in.unended = in.line+in.countLines(text[:end]), len(record) == end
		in.discard(end)
		return record, nil
	}
}

// grown is the room to make for a record of n bytes so far. It reaches the limit in few steps, to leave little garbage.
func (in *Input) grown(n int) int {
	if n > in.maxRecord/8 {
		return max(n, in.maxRecord+min(in.maxRecord, 2*chunkSize)+1)
	}
	return 4 * n
}

func (in *Input) complete(lines string, inside bool) int {
	if in.Complete == nil || lines == "" {
		return len(lines)
	}
	return in.Complete(lines, inside)
}

func (in *Input) countLines(text string) int64 {
	return int64(bytes.Count(tuple.ViewBytes(text), []byte{in.Newline}))
}

func (in *Input) readAt(dst []byte, offset int64) error {
	if len(dst) == 0 {
		return nil
	}
	n, err := in.seekable.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == io.EOF:
		err = errors.New("the file became shorter while it was being read")
	}
	return in.failure(err)
}

// readStream fills dst unless the stream ends. Unlike io.ReadFull, it keeps an archive that is cut short an error.
func (in *Input) readStream(dst []byte) (int, error) {
	filled := 0
	for filled < len(dst) && !in.ended {
		n, err := in.stream.Read(dst[filled:])
		filled += n
		if in.ended = err == io.EOF; err != nil && !in.ended {
			return filled, in.failure(err)
		}
	}
	return filled, nil
}

// failure names the file in an error, unless the store has.
func (in *Input) failure(err error) error {
	if strings.Contains(err.Error(), in.File.Name+": ") {
		return err
	}
	return fmt.Errorf("%s: %w", in.File.Name, err)
}

func (in *Input) tooLong(line int64) error {
	limit, otherCause := fmt.Sprintf("%d bytes", in.maxRecord), ""
	if in.maxRecord%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MB", in.maxRecord>>20)
	}
	if in.Complete != nil {
		otherCause = "look for a quote that is never closed, or "
	}
	return fmt.Errorf("%s: the record is longer than %s: %sraise the source's maxRecord", in.placeOf(line), limit, otherCause)
}
