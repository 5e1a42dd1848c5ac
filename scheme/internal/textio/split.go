package textio

import (
	"bytes"
	"context"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

const (
	// Padding is how many bytes past a chunk's text are safe to load, so that a parser can read whole words.
	Padding = 64
	// headroom takes the start of a split's first record, unless that is long.
	headroom = 16 << 10
	// largestChunk bounds a parser's index, unless one record is longer.
	largestChunk = chunkSize + chunkSize/2
)

// buffer is a worker's memory for one split.
type buffer struct {
	memory []byte
	chunk  Chunk
}

func (b *buffer) room(n int) []byte {
	if need := headroom + n + 1 + Padding; len(b.memory) < need {
		b.memory = make([]byte, max(need, min(2*len(b.memory), need+chunkSize)))
	}
	return b.memory[headroom : headroom+n]
}

// carry is the unfinished record that one split leaves to the next.
type carry struct {
	text    []byte
	scanned int // the length of text's whole lines, which are known to end inside the record
	offset  int64
	line    int64
	err     error
}

func (s *scan) newCarry(offset, line int64) *carry {
	c := s.carries.Get().(*carry)
	*c = carry{text: c.text[:0], offset: offset, line: line}
	return c
}

func (c *carry) add(in *Input, more []byte) {
	if need := len(c.text) + len(more) + 1 + Padding; need > cap(c.text) {
		c.text = append(make([]byte, 0, in.grown(need)), c.text...)
	}
	c.text = append(c.text, more...)
}

// split holds the records that end in a range of a file. All that it needs of the split before it is the start of its
// first record, which that one passes on before it parses anything. So no byte is read twice, and one buffer at most
// holds a long record.
type split struct {
	file          *fileSplits
	buffer        *buffer
	data          []byte
	filled        int // how much of data has been read
	offset        int64
	last          bool
	before, after chan *carry
}

func (s *split) Read(ctx context.Context, out scheme.Receiver) error {
	scan, in := s.file.scan, s.file.in
	defer scan.buffers.Put(s.buffer)
	start, text, err := s.claim(ctx)
	if err != nil {
		s.after <- &carry{err: err}
		return err
	}
	if start == nil {
		return nil
	}
	chunk := &s.buffer.chunk
	for offset, line := start.offset, start.line; text != "" && err == nil; {
		n := s.chunkLength(text)
		if n == 0 {
			return in.tooLong(line)
		}
		*chunk = Chunk{Text: text[:n], Offset: offset, Newline: in.Newline, in: in, line: line}
		err = s.file.read(chunk, out)
		if text, offset = text[n:], offset+int64(n); text != "" {
			line = chunk.lineAt(n)
		}
	}
	if chunk.Text = ""; cap(start.text) <= keptMemory {
		scan.carries.Put(start)
	}
	return err
}

// claim returns the records that end in the split and the carry that they start with, which is nil if there are
// none. Unless it fails, it passes the rest on.
func (s *split) claim(ctx context.Context) (start *carry, text string, err error) {
	in, data := s.file.in, s.data
	if err := in.readAt(data[s.filled:], s.offset+int64(s.filled)); err != nil {
		return nil, "", err
	}
	// Guess that the first line ends a record, so that the work on the others need not wait.
	first, last := bytes.IndexByte(data, in.Newline)+1, 0
	var newlines int64
	end := 0
	if first > 0 && !s.last {
		last = bytes.LastIndexByte(data, in.Newline) + 1
		end = first + in.complete(tuple.View(data[first:last]), false)
		newlines = in.countLines(tuple.View(data))
	}
	select {
	case start = <-s.before:
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	if start.err != nil {
		return nil, "", start.err
	}
	carried := len(start.text)
	start.add(in, data[:first])
	if s.last {
		return start, s.join(start, first, len(data)), nil
	}
	if first > 0 && in.complete(tuple.View(start.text[start.scanned:]), start.scanned > 0) == 0 {
		if end = first + in.complete(tuple.View(data[first:last]), true); end == first {
			end, start.scanned = 0, carried+last
		}
	}
	if end == 0 {
		if carried+len(data) > in.maxRecord+1 {
			return nil, "", in.tooLong(start.line)
		}
		start.add(in, data[first:])
		s.after <- start
		return nil, "", nil
	}
	newlines += in.countLines(tuple.View(start.text[:start.scanned])) - in.countLines(tuple.View(data[end:last]))
	next := s.file.scan.newCarry(start.offset+int64(carried+end), start.line+newlines)
	next.add(in, data[end:])
	next.scanned = last - end
	s.after <- next
	return start, s.join(start, first, end), nil
}

// join returns start's text, which ends with data[:first], and then data up to end. It ends an unended last line.
func (s *split) join(start *carry, first, end int) string {
	in := s.file.in
	var text []byte
	if carried := len(start.text) - first; carried <= headroom {
		text = s.buffer.memory[headroom-carried : headroom+end]
		copy(text, start.text[:carried])
	} else {
		start.add(in, s.data[first:end])
		text = start.text
	}
	if len(text) > 0 && text[len(text)-1] != in.Newline {
		text = append(text, in.Newline)
	}
	return tuple.View(text)
}

// chunkLength returns how much of text to parse at once, or 0 if its first record is too long.
func (s *split) chunkLength(text string) int {
	in := s.file.in
	limit := in.maxRecord + 1
	if limit < len(text) && text[limit-1] == '\r' && in.Newline != '\r' {
		limit++
	}
	for size := min(largestChunk, limit); size < len(text); size = min(2*size, limit) {
		lines := text[:strings.LastIndexByte(text[:size], in.Newline)+1]
		if n := in.complete(lines, false); n > 0 || size == limit {
			return n
		}
	}
	return len(text)
}
