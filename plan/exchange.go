package plan

import (
	"fmt"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Route says to which of a node's tasks a Shuffle sends each record.
type Route string

// The routes of a shuffle.
const (
	// ByHash sends equal Keys to the same partition. All of a run's shuffles hash alike, into as many partitions.
	ByHash Route = "hash"
	// ByRange gives each partition a range of the order Keys. An auxiliary pass finds the bounds.
	ByRange Route = "range"
	// Gather sends all to the first partition.
	Gather Route = "gather"
	// Broadcast sends all to every task.
	Broadcast Route = "broadcast"
	// Forward sends a task's records to any one partition.
	Forward Route = "forward"
	// Replicate sends nothing: every task reads the tap above it whole, and runs the elements in between.
	// Only the first task's counts and bad records are kept.
	Replicate Route = "replicate"
)

// Shuffle moves records between the tasks of a cluster. It has one consumer, which gets the records of one sender after
// another, each in the order in which they were sent: so a total order outlasts it.
type Shuffle struct {
	passing
	Route Route
	// Keys names fields. With ByRange, a name after "-" descends.
	Keys []string
	// InPlace is true if the records are already where the route would send them, so that nothing moves.
	InPlace bool
}

func (s Shuffle) String() string {
	switch {
	case s.InPlace && s.Route == Gather:
		return "already in one task"
	case s.InPlace:
		return "already partitioned by " + label.List(s.Keys)
	case s.Route == ByHash || s.Route == ByRange:
		return fmt.Sprintf("shuffle by %s of %s", s.Route, label.List(s.Keys))
	case s.Route == Gather:
		return "gather in one task"
	case s.Route == Replicate:
		return "replicate in every task"
	}
	return string(s.Route)
}

// Moves reports whether its records leave their node.
func (s Shuffle) Moves() bool { return !s.InPlace && s.Route != Replicate }

// TemporaryScheme returns a scheme that reads back what it writes, as those fields.
type TemporaryScheme func(fields []tuple.Declaration) scheme.Scheme

// Temporary is a tap that one step writes and later ones read. It has a file for each task, and keeps their order.
type Temporary struct {
	passing
	Scheme TemporaryScheme
}

func (t Temporary) String() string { return "temporary tap, " + t.Scheme(nil).String() }

// Stored returns the scheme of a Temporary element, and the fields in its files: those in use, under names that any
// format can hold. If none is in use there is one, always true, by which records can be counted.
func (t Temporary) Stored(e *Element) (scheme.Scheme, tuple.Fields) {
	fields := e.Fields.Pick(tuple.Marked(e.Used))
	if len(fields) == 0 {
		fields = tuple.Fields{{Type: tuple.Bool}}
	}
	declared := make([]tuple.Declaration, len(fields))
	for i := range fields {
		fields[i].Name = fmt.Sprint("f", i+1)
		declared[i] = tuple.Declare(fields[i].Name, fields[i].Type)
	}
	return t.Scheme(declared), fields
}

// EndsNode reports whether the element's consumers are in another node than it is.
func (e *Element) EndsNode() bool {
	switch operator := e.Operator.(type) {
	case Shuffle:
		return operator.Moves()
	case Temporary:
		return true
	}
	return false
}
