package textio

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/tuple"
)

// Chunk is some whole records of a file.
type Chunk struct {
	// Text ends with Newline, and is followed by Padding. Only at the file's end can its last record be unfinished.
	Text string
	// Offset is where Text starts in the file.
	Offset  int64
	Newline byte

	in *Input
	// line is that of Text[at]. Both follow the latest question, so that asking about every record takes one pass.
	line int64
	at   int
}

// Place returns the file and line of a position in Text.
func (c *Chunk) Place(at int) tuple.Place { return c.in.placeOf(c.lineAt(at)) }

func (c *Chunk) lineAt(at int) int64 {
	between := int64(bytes.Count(tuple.ViewBytes(c.Text[min(at, c.at):max(at, c.at)]), []byte{c.Newline}))
	if at < c.at {
		between = -between
	}
	c.line, c.at = c.line+between, at
	return c.line
}

// LineIndex finds the lines of chunks. The zero value is ready to use.
type LineIndex struct {
	masks  []uint64
	starts []int32
}

// Starts returns where each line starts, and then the chunk's length. It is reused by the next call.
func (x *LineIndex) Starts(chunk *Chunk) []int32 {
	x.masks = bytescan.Masks(x.masks, chunk.Text, chunk.Newline)
	x.starts = bytescan.Starts(x.starts, x.masks)
	return x.starts
}

// Cut is text[start:end] without the checks, for positions from an index of a chunk's text.
func Cut(text string, start, end int32) string {
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), start)), uint32(end-start))
}

// ByteAt is text[at] without the check, for a position in a chunk's text or its padding.
func ByteAt(text string, at int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// WordAt returns the eight bytes from such a position on, the first of them lowest.
func WordAt(text string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
}

// One returns 1 for true and 0 for false. It compiles to no branch, so it suits conditions that are hard to predict.
func One(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
