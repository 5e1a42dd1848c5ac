package scheme

import "github.com/weir/weir/tuple"

// Target describes the records to be written.
type Target struct {
	Fields tuple.Fields
	// OmitNulls asks a format that names each value to leave out the null ones. Traps set it.
	OmitNulls bool
	// BlockSize is the most memory, in bytes, that each Encoder should hold. 0 means no limit.
	BlockSize int64
}

// Format writes files as a header, any number of blocks and a footer. A block does not depend on its place
// or its file, so workers encode and compress blocks side by side. A Format is safe for concurrent use.
type Format interface {
	Header() []byte
	// NewEncoder returns an encoder for one worker.
	NewEncoder() Encoder
	// Footer ends a file. It is given the file's blocks that have an Index, in order.
	Footer(blocks []PlacedBlock) ([]byte, error)
}

// Encoder gathers records into blocks.
type Encoder interface {
	// Encode adds b's records to the current block. A record that the format cannot hold is left out and added
	// to faults, which is empty at the call.
	Encode(b *tuple.Batch, faults *tuple.Faults) error
	// Full reports whether the current block is large enough to be cut.
	Full() bool
	// Cut ends the current block. Its Data is empty if it has no records, and is reused by the next Encode.
	Cut() (Block, error)
}

// Block is some encoded records.
type Block struct {
	Data []byte
	// Index is what the footer needs to know of this block, if anything. It is the caller's to keep.
	Index []byte
}

// PlacedBlock is a block that has been written.
type PlacedBlock struct {
	// Offset is where the block's Data starts in its file.
	Offset int64
	Index  []byte
}
