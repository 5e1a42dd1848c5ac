package commit

import (
	"time"

	"github.com/weir/weir/scheme"
)

// Ledger is what an append sink has had of incremental sources.
type Ledger struct {
	Files []Followed `json:"files"`
	// Sources has the fields that each incremental source last had, in the flow's order.
	Sources []Layout `json:"sources,omitempty"`
}

// Layout is the fields that a format has found.
type Layout struct {
	// Format is a hash of the format and its options.
	Format string  `json:"format"`
	Fields []Field `json:"fields"`
}

// Followed is a file of an incremental source. Its Length and Hash cover what has been taken of it, and are not set
// until that includes a record.
type Followed struct {
	Input
	// Name is the path as matched.
	Name string `json:"name,omitempty"`
	ID   uint64 `json:"id,omitempty"`
	// Sample is a hash of both ends of the file as it is stored, up to Size.
	Sample string `json:"sample,omitempty"`
	// Next is where its new records will start. It is zero if that has yet to be worked out from Length.
	Next scheme.Position `json:"next,omitzero"`
	// Midway lets the hashing of a large file go on near Length.
	Midway Midway `json:"midway,omitzero"`
	// Waiting is true if an unfinished record was left for later.
	Waiting bool `json:"waiting,omitempty"`
	// Copy is true if its records were taken from another file, and Copied is true for that one.
	Copy   bool `json:"copy,omitempty"`
	Copied bool `json:"copied,omitempty"`
	// Aside is true if the source no longer lists the file, though it was still there.
	Aside bool `json:"aside,omitempty"`
	// Gone is when the file was found to be missing.
	Gone time.Time `json:"gone,omitzero"`
}

// Midway is the state of SHA-256 after whole blocks, so that it holds none of the content.
type Midway struct {
	Offset int64  `json:"offset"`
	State  string `json:"state"`
	// Checksum is the CRC-32C of the bytes before Offset, which are far quicker to check by it than to hash again.
	Checksum uint32 `json:"checksum"`
}

func (l *Ledger) valid() bool {
	if l == nil {
		return true
	}
	for _, f := range l.Files {
		if min(f.Size, f.Length, f.Next.Offset, f.Next.Line, f.Midway.Offset, f.Length-f.Midway.Offset) < 0 {
			return false
		}
	}
	for _, source := range l.Sources {
		if !validFields(source.Fields) {
			return false
		}
	}
	return true
}
