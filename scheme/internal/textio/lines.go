package textio

import "github.com/weir/weir/scheme/internal/bytescan"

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
