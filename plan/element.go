// Package plan turns a graph of pipes into a plan, by applying named rules and recording each application in a proof.
package plan

import (
	"errors"
	"fmt"

	"github.com/weir/weir/tuple"
)

// ID names an element of a Graph. IDs count from 1, and are not reused.
type ID int32

// Element is a vertex of a Graph. It must not be changed once it is in one.
type Element struct {
	ID       ID
	Operator Operator
	Inputs   []ID
	// Pipe is the name of the source or pipe that it is part of, which chooses its trap.
	Pipe string
	// Place is where it was written. It is not part of the graph's hash.
	Place tuple.Place
	// PerTask is true if it does part of a later element's work, on whatever records each task of a cluster has.
	PerTask bool

	// Resolving sets the rest.

	Fields tuple.Fields
	// Keys are those of the latest grouping, or nil if there has been none.
	Keys []string
	// Used is true for each of its fields that a later element uses. The others are never computed.
	Used []bool
	// Needs has, for each input, the fields that this element reads or passes on.
	Needs [][]bool
}

// IDs returns those of some elements.
func IDs(elements []*Element) (ids []ID) {
	for _, e := range elements {
		ids = append(ids, e.ID)
	}
	return ids
}

// Operator is what an Element does: a [Source], [Name], [Each], [GroupBy], [Every], [Aggregate], [Sort], [Join],
// [Merge], [Limit], [Checkpoint] or [Sink].
type Operator interface {
	// String says all that decides what the operator does. It is part of the graph's hash.
	String() string
	// resolve sets e's Operator, Fields and Keys.
	resolve(e *Element, inputs []*Element) error
	// need marks what e needs of each input, once e.Used is known.
	need(e *Element)
}

// Error is a mistake in a flow, which no data could put right.
type Error struct {
	Place tuple.Place
	Err   error
}

func (e *Error) Error() string {
	if e.Place.File == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%s: %v", e.Place, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// At gives an error its place, unless it is nil or has one.
func At(place tuple.Place, err error) error {
	if _, placed := errors.AsType[*Error](err); err == nil || placed {
		return err
	}
	return &Error{Place: place, Err: err}
}

func mark(needs []bool, positions []int) {
	for _, position := range positions {
		needs[position] = true
	}
}
