package scheme

import (
	"context"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tuple"
)

// Layout is what a Scheme has learnt of a set of files.
type Layout interface {
	Fields() tuple.Fields
	// NewScan prepares to read the files. What a Scan allocates is reused from one file to the next.
	NewScan(request Request) (Scan, error)
}

// Scan reads files for one Request. It is safe for concurrent use.
type Scan interface {
	// Splits opens one of the probed files.
	Splits(ctx context.Context, file File) (Splits, error)
}

// Request says what a flow wants of its input.
type Request struct {
	// Used is true for each field in use. The others are never converted, so they cannot be bad.
	Used []bool
	// Comparisons hold for every record that the flow keeps. A reader may skip records that fail one,
	// provided that none of those could be bad.
	Comparisons []expr.Comparison
	// SplitSize is about how many bytes a split should cover, or 0 for the reader's own choice.
	SplitSize int64
	// BatchSize is the most records in a batch. It is at least 1.
	BatchSize int
}

// Splits hands out the parts of an input, which together hold each record exactly once.
type Splits interface {
	// Next returns another split, or io.EOF. Workers call it concurrently, and each reads the split that it got
	// before it asks again, so a split may wait for one that was handed out before it.
	Next(ctx context.Context) (Split, error)
	// Close is called once no split is being read, whether or not all were handed out.
	Close() error
}

// Counted is the Splits of a file that states how many records it has.
type Counted interface {
	Records() int64
}

// Split is a part of an input that one worker reads.
type Split interface {
	// Read passes the split's records to out, in order and on the caller's goroutine. It stops at out's first
	// error and returns it. Any error of its own fails the flow, and should name the file.
	Read(ctx context.Context, out Receiver) error
}

// Receiver takes what a Split holds.
type Receiver interface {
	// Batch takes good records. b is reused on return.
	Batch(b *tuple.Batch) error
	// Reject takes a bad record: where it starts, its raw text without the line end, and what is wrong.
	// raw is reused on return.
	Reject(place tuple.Place, raw string, reason error) error
	// Count adds to a figure that the run's summary shows, such as EmptyRows.
	Count(name string, n int64)
}

// EmptyRows counts the rows of only separators that were passed over.
const EmptyRows = "empty rows skipped"

// RecordsWith, before a declared key or path, counts the records that have it. Where none has, it is probably misspelt.
const RecordsWith = "records with the key "
