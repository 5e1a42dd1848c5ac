// Package taptest checks that a source or a sink keeps the promises that the engine rests on:
// splits hold each record exactly once at any size, and a commit is all or nothing.
package taptest

import (
	"strings"

	"github.com/weir/weir/tuple"
)

// Record is a record of the suite's. Its ID is unique.
type Record struct {
	ID   int64
	Note string
	// NoNote is true if the note is null.
	NoNote bool
	Group  string
}

// Fields returns the fields of a [Record]. A source may give them in any order, and others too.
func Fields() tuple.Fields {
	return tuple.Fields{{Name: "id", Type: tuple.Int}, {Name: "note", Type: tuple.String}, {Name: "group", Type: tuple.String}}
}

// Records returns count records whose IDs start at first. Their text is awkward for formats and for paths.
func Records(first, count int) []Record {
	notes := []string{"plain", "", "two\nlines", `"quoted", and a comma`, "größe", strings.Repeat("long", 50), "7,\"fake\"\n8"}
	groups := []string{"north", "a/b", "k=9%"}
	records := make([]Record, count)
	for i := range records {
		id := first + i
		records[i] = Record{ID: int64(id), NoNote: id%11 == 3, Group: groups[id%len(groups)]}
		if !records[i].NoNote {
			records[i].Note = notes[id%len(notes)]
		}
	}
	return records
}
