package tap

import "github.com/weir/weir/tap/store"

// Metered is an Input that can tell how much of it has been read.
type Metered interface {
	// Meter starts to count from 0. Any goroutine may call what it returns, which gives sizes as they are stored.
	// The total is 0 if it is not known.
	Meter() func() (read, total int64)
}

func (in *fileInput) Meter() func() (read, total int64) {
	files := in.files
	for _, f := range files {
		f.read.Store(0)
	}
	return func() (read, total int64) {
		for _, f := range files {
			if f.Kind == store.Pipe {
				return 0, 0
			}
			size := f.Size
			if start, end := f.span.within(size); in.listing.tap.archiveOf(f.name) == nil {
				size = end - start
			}
			// Splits read a little beyond their ends.
			read, total = read+min(f.read.Load(), size), total+size
		}
		return read, total
	}
}
