// Package scheme defines how records are encoded in files. Each format is a subpackage; a tap supplies the bytes.
package scheme

import (
	"context"
	"io"

	"github.com/weir/weir/tuple"
)

// Scheme is a file format with its options. It is immutable.
type Scheme interface {
	// String names the format and every option that is set. It is part of a flow's logic.
	String() string
	// Extension is the usual ending of a file's name, such as ".csv".
	Extension() string
	// Validate reports options that are wrong whatever the data.
	Validate() error
	// Open learns the fields of some files, reading no more of them than that takes.
	Open(ctx context.Context, probe Probe) (Layout, error)
	// Format prepares to write records. It reports fields that the format cannot hold.
	Format(target Target) (Format, error)
}

// Declarer is a Scheme that takes declarations. A tap types its key=value folders by them.
type Declarer interface {
	Declared() []tuple.Declaration
}

// Surveyor is a Scheme whose files a cluster may have to read once before its tasks can each read a split alone.
type Surveyor interface {
	// Survey says what that reading is for, or is "" if none is needed.
	Survey() string
}

// Probe is what a Scheme is asked to open.
type Probe struct {
	// Files has at least one file.
	Files []File
	// Supplied names the fields that the tap supplies. The scheme leaves them out of its Layout,
	// whether or not they are declared or in the files.
	Supplied []string
	// Workers is how many goroutines may read at once.
	Workers int
}

// File is the unpacked content of one input. It can be opened any number of times while a Scheme opens it,
// and once more to be read.
type File struct {
	// Name is the path as matched, for messages.
	Name string
	// Stream reads the content from its start.
	Stream func(ctx context.Context) (io.ReadCloser, error)
	// Seek gives random access. It is nil for archives and pipes.
	Seek func(ctx context.Context) (ReaderAtCloser, error)
	// Size is the length of the content, where Seek is set.
	Size int64
	// ReadSize is the least read that is worth a request to the store, or 0 for a local disk.
	ReadSize int64
	// Own is true if weir wrote the file.
	Own bool
	// Piece, if set, is all that is wanted of the file. Only one with Seek has it, and only for a [Portable] scheme.
	Piece *Piece
	// Range, if it is set, has the only records to read. It is set only for a Follower.
	Range *Range
}

// ReaderAtCloser reads any part of a file, on several goroutines at once.
type ReaderAtCloser interface {
	io.ReaderAt
	io.Closer
}
