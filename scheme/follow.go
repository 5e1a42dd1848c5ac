package scheme

import (
	"context"

	"github.com/weir/weir/tuple"
)

// Follower is a Scheme whose files can be read a part at a time, as they grow. Its Scans honour a File's Range.
// An incremental source takes the files of any other Scheme whole.
type Follower interface {
	// Cut finds the whole records that follow a position, which is zero or the End of an earlier Cut of the same
	// content. If final is true, the file is taken to be finished, so that an unended last record counts as whole.
	Cut(ctx context.Context, file File, from Position, final bool) (Cut, error)
}

// Continuer is a Scheme whose fields depend on which records it is shown.
type Continuer interface {
	// Continuing returns the scheme for records that follow some that had those fields.
	// It finds the fields that all of them would have together.
	Continuing(earlier tuple.Fields) Scheme
}

// Position is a place between the records of a file. The zero value is the file's start.
type Position struct {
	// Offset counts bytes of the text, after any decoding.
	Offset int64 `json:"offset"`
	// Line is that of the byte at Offset, from 1.
	Line int64 `json:"line"`
	// Unended is true after a record that had no line end. If one follows after all, it belongs to that record.
	Unended bool `json:"unended,omitempty"`
}

// Range is the records from one position up to an offset.
type Range struct {
	From Position
	To   int64
}

// Cut is what a file holds after some position.
type Cut struct {
	// Start is where the records start, after any header, and End is where the last whole one ends.
	Start, End Position
	// Unfinished is true if more follows End.
	Unfinished bool
	// Decoded is true if offsets in the text are not those in the file.
	Decoded bool
}
