// Package store defines the little that taps need of a place that holds files, and implements it for the local disk.
//
// The commit protocol is written once, above this interface. It needs no rename, no atomicity across files and no
// real folders, and it accepts a lease for a lock. It does need each call to see the effect of all earlier ones.
package store

import (
	"context"
	"errors"
	"io"
	"time"
)

// Store holds files. It is safe for concurrent use, and retries passing faults itself.
//
// Paths are clean, with "/" between names. In a store named by a URL they start with "/", which alone is the root.
// A call that fails may still have taken effect. Errors name the path and hold no secret, and one that is caused
// by a missing path matches [io/fs.ErrNotExist].
type Store interface {
	Traits() Traits
	// Resolve returns the one spelling of a path, which need not exist: absolute, with every link followed.
	Resolve(ctx context.Context, path string) (string, error)
	// Stat describes a file or folder. Where folders are not real, one exists if a file is below it.
	Stat(ctx context.Context, path string) (Info, error)
	// List describes what is directly in a folder, hidden names included, in any order.
	// For a missing folder it returns either nothing or [io/fs.ErrNotExist].
	List(ctx context.Context, folder string) ([]Info, error)
	// Open reads a file that Stat, List, Move or Finish described. If the file is no longer that Version, Open or a
	// read fails with [ErrChanged], unless it has the same non-zero ID and has not shrunk. ctx covers the reads.
	Open(ctx context.Context, file Info) (Reader, error)
	// Create starts a file, in place of any at that path, and makes the folders above it. Part of the file may be
	// visible before Finish. If successorOf names a file, the new one takes its permissions. ctx covers the writes.
	Create(ctx context.Context, path, successorOf string) (Writer, error)
	// Move puts a file at another path, in place of any there, makes the folders above it, and describes it.
	// The content at to changes in one step, but a crash may leave from as well: a copy and a delete will do.
	// If from is missing, to is left alone. The Version may change.
	Move(ctx context.Context, from, to string) (Info, error)
	// Remove deletes a file or an empty folder. It does nothing to a missing path or a folder that holds something.
	Remove(ctx context.Context, path string) error
	// RemoveAll deletes a file, or a folder with all that is in it, and whatever unfinished Writers have left there.
	// It does nothing to a missing path.
	RemoveAll(ctx context.Context, path string) error
	// Sync makes what was done to those paths outlast a power cut: the content of files, and the presence or absence
	// of their names. It does nothing in a store whose calls are durable when they return.
	Sync(ctx context.Context, paths []string) error
	// Lock takes the lock that is kept in the file at path, and makes the folders above it. It does not wait: if the
	// lock is held, in this process too, it fails with a [*HeldError] that gives the holder's description.
	// A lock ends with its process, or is a lease that is renewed in the background, even after ctx ends.
	Lock(ctx context.Context, path, holder string) (Lock, error)
}

// Traits say how a Store is best used.
type Traits struct {
	// ReadSize is the least read that is worth a request, or 0 for a local disk.
	ReadSize int64
	// Parallel is how many calls are worth making at once. It is at least 1.
	Parallel int
}

// Kind is what a path leads to, once links are followed.
type Kind uint8

// The kinds of path.
const (
	File   Kind = iota
	Folder      // of which only the Path and Link are described
	Pipe        // a local FIFO or device, which can only be read or written in order
	Broken      // a link to nothing, which only List reports
)

// Info describes a path.
type Info struct {
	Path string
	Kind Kind
	// Link is true if List reached it through a symbolic link.
	Link bool
	Size int64
	// Version changes with the content. It is an ETag, or else stands for Modified.
	Version string
	// Modified is when the file was last written, if Version depends on it. It is zero for an ETag.
	Modified time.Time
	// Uploaded is when a file with an ETag was written, if that is known.
	Uploaded time.Time
	// ID stays the same while a file grows in place, as an inode number does. It may be zero.
	ID uint64
}

// ErrChanged reports a file that is no longer as it was described.
var ErrChanged = errors.New("the file changed while it was being read")

// Reader reads a file in order from its start, or at any offset on several goroutines at once.
type Reader interface {
	io.Reader
	io.ReaderAt
	io.Closer
}

// Writer writes a file. It ends with one call to Finish or Abandon.
type Writer interface {
	io.Writer
	// Finish completes the file and describes it.
	Finish() (Info, error)
	// Abandon frees what the writer holds. Part of the file may stay until RemoveAll.
	Abandon()
}

// Lock is a lock that was taken.
type Lock interface {
	// Check fails if the lock has been lost. Otherwise a lease has most of its term ahead of it.
	Check(ctx context.Context) error
	// Unlock frees the lock, if it is still held, and deletes its file and the empty folders that were made for it.
	Unlock(ctx context.Context) error
}

// HeldError reports a lock that someone else holds.
type HeldError struct{ Holder string }

func (e *HeldError) Error() string { return "it is being written by " + e.Holder }

// ReadFile returns the content of a small file.
func ReadFile(ctx context.Context, s Store, path string) ([]byte, error) {
	info, err := s.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	r, err := s.Open(ctx, info)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// WriteFile creates a small file.
func WriteFile(ctx context.Context, s Store, path string, content []byte) error {
	w, err := s.Create(ctx, path, "")
	if err != nil {
		return err
	}
	if _, err := w.Write(content); err != nil {
		w.Abandon()
		return err
	}
	_, err = w.Finish()
	return err
}
