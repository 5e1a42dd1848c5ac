package op

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/tuple"
)

// GroupOperation is what an Every pipe applies: an [Aggregator], a [Buffer], a [WindowAggregates] or a [GroupAssertion].
type GroupOperation interface {
	fmt.Stringer
	// HasClosure reports whether it runs user code.
	HasClosure() bool
	groupOperation()
}

// Aggregator reduces each group to some values, in three stages. Only the first and last can find a record bad,
// so a bad record never reaches any of its group's aggregators.
type Aggregator struct {
	// Label says what the aggregator does, with every option. It is part of a flow's logic.
	Label string
	// Closure is true if it runs user code.
	Closure bool
	// Err is a mistake in the aggregator's own options, which is reported when the flow is connected.
	Err error
	// Prepare, if set, is applied to each record first. It must set only [tuple.Hidden] fields among Arguments.
	Prepare *Function
	// Arguments names the fields that are folded.
	Arguments []string
	// Needs says how they must arrive.
	Needs Arrival
	// Bind checks the arguments' types.
	Bind func(arguments tuple.Fields) (Fold, error)
	// Folded names the fold's results.
	Folded []string
	// Finish, if set, is applied to each group's record. It must swap the fields named by Folded for Results.
	Finish *Function
	// Results names the fields that the aggregator gives.
	Results []string

	// running replaces Bind in a Scan, for what Bind cannot give at each record.
	running func(arguments tuple.Fields) (running, error)
	// ahead is true if its value in a Scan is that of its argument in the next record.
	ahead bool
	// quantiles are those that it gives of its argument, if any.
	quantiles []float64
}

// Arrival is what an Aggregator needs of the records that it folds.
type Arrival uint8

// The needs of aggregators.
const (
	// AnyOrder allows parts of a group to be folded apart, before the shuffle, and then merged.
	AnyOrder Arrival = iota
	// SortOrder is the order of the grouping's secondary sort.
	SortOrder
	// DistinctValues are the argument's values, once each. The planner counts them with a second grouping.
	DistinctValues
	// ScanOnly is for what has a value at each record but none for a group, such as RowNumber.
	ScanOnly
)

// Fold is the middle stage of an Aggregator, once its arguments are known.
type Fold struct {
	Results []tuple.Type
	// Words is the size of a group's state. It starts as zeros.
	Words int
	// InWords promises that they hold all of it, so that any accumulator can export any state.
	InWords bool
	// Grows says that a state keeps something of every record. Such states are exported while they are still small.
	Grows bool
	// Partials are the columns in which a state travels between workers, for AnyOrder.
	Partials []tuple.Type
	// Infallible promises that no group can make it fail, so that the planner may leave groups out.
	Infallible bool
	// Start returns the accumulator for one worker.
	Start func(w Worker) Accumulator
}

// Accumulator works on the states of many groups at once. Row i of each column belongs to state i, and a state
// may occur many times. Its errors fail the flow. It fills columns that have been Reset to the number of states.
type Accumulator interface {
	// Add folds arguments into the states, in order.
	Add(states States, arguments []*tuple.Column) error
	// Merge folds in what Export gave.
	Merge(states States, partials []*tuple.Column) error
	Export(states States, partials []*tuple.Column) error
	// Result gives the values so far, and leaves the states as they are. Its strings last until the next call.
	Result(states States, results []*tuple.Column) error
	// Size is about how many bytes the accumulator holds outside the states' words.
	Size() int64
	// Reset frees them, when no state is in use any more.
	Reset()
}

// States locates the words of some groups' states.
type States struct {
	Words []uint64
	// At has the position in Words of each state's first word.
	At []uint32
}

// Buffer sees each group's records in order, and gives any number of records.
type Buffer struct {
	// Label says what the buffer does, with every option. It is part of a flow's logic.
	Label string
	// Closure is true if it runs user code.
	Closure bool
	// Err is a mistake in the buffer's own options, which is reported when the flow is connected.
	Err error
	// NeedsSort is true if it has no meaning without a secondary sort.
	NeedsSort bool
	// Sides is the number of inputs, for a buffer over the sides of a co-group. See [SideField].
	Sides int
	// Aggregators are those that it runs. The planner applies their Prepare before it and their Finish after it.
	Aggregators []Aggregator
	// Bind checks the fields. keys are the positions of the grouping's keys.
	Bind func(fields tuple.Fields, keys []int) (BoundBuffer, error)
}

// BoundBuffer is a Buffer that knows its input.
type BoundBuffer struct {
	// Fields are all of the output.
	Fields tuple.Fields
	// Leading, if not 0, promises that it looks at only so many records of each group.
	Leading int
	// KeepsKeys promises that an output field with a key's name has that key's value.
	KeepsKeys bool
	// Reads lists the input fields that it needs for the output fields in use.
	Reads func(used []bool) []int
	// Start returns the kernel for one worker, which need fill only the fields in use.
	Start func(w Worker, used []bool) (BufferKernel, error)
}

// BufferKernel reads some whole groups to their end. It is called any number of times, but exactly once if the
// grouping has no keys, even with no records. Its error fails the flow. It must return any error from in or out.
type BufferKernel func(in Groups, out BufferOutput) error

// Groups yields sorted records, group by group.
type Groups interface {
	// Next returns more records, or io.EOF. They last until the next call.
	Next() (GroupBatch, error)
}

// GroupBatch is a batch that is not empty, with the bounds of its groups. A group may go on in the next batch.
type GroupBatch struct {
	*tuple.Batch
	// Starts is true for the first record of each group.
	Starts []bool
	// Ties is true for each record that equals the one before it in the keys and the secondary sort.
	Ties []bool
}

// BufferOutput takes a BufferKernel's records, which may be reused once a call returns.
type BufferOutput interface {
	Emit(b *tuple.Batch) error
	// Reject reports bad records: those rows of b, which has the given fields, and may leave some columns nil.
	Reject(fields tuple.Fields, b *tuple.Batch, faults *tuple.Faults) error
}

// SideTag is the int field that tells a buffer over a co-group which side a record is from, counting from 0.
// The records come in descending order of it. They have the keys under the first side's names.
var SideTag = tuple.Hidden("side")

// SideField is the name under which a buffer over a co-group finds one side's field. It is null in other sides' records.
func SideField(side int, name string) string { return tuple.Hidden(fmt.Sprintf("%d.%s", side, name)) }

// WindowAggregates is what [Window] returns.
type WindowAggregates struct{ Aggregators []Aggregator }

// Window gives every record, with each aggregate over its whole group appended.
func Window(aggregators ...Aggregator) WindowAggregates { return WindowAggregates{aggregators} }

// GroupAssertion checks each group, beside the aggregators of its grouping.
type GroupAssertion struct {
	// Measure gives values that only Check sees.
	Measure Aggregator
	// Check is an assertion on the group's record. If it fails, that record is bad.
	Check Function
}

func (Aggregator) groupOperation()       {}
func (Buffer) groupOperation()           {}
func (WindowAggregates) groupOperation() {}
func (GroupAssertion) groupOperation()   {}

func (a Aggregator) String() string       { return a.Label }
func (b Buffer) String() string           { return b.Label }
func (w WindowAggregates) String() string { return "window " + labels(w.Aggregators) }
func (a GroupAssertion) String() string   { return a.Check.Label + " of " + a.Measure.Label }

// HasClosure implements GroupOperation.
func (a Aggregator) HasClosure() bool { return a.Closure }

// HasClosure implements GroupOperation.
func (b Buffer) HasClosure() bool { return b.Closure || anyClosure(b.Aggregators) }

// HasClosure implements GroupOperation.
func (w WindowAggregates) HasClosure() bool { return anyClosure(w.Aggregators) }

// HasClosure implements GroupOperation.
func (a GroupAssertion) HasClosure() bool { return a.Measure.Closure || a.Check.Closure }

func anyClosure(aggregators []Aggregator) bool {
	return slices.ContainsFunc(aggregators, Aggregator.HasClosure)
}

func labels(aggregators []Aggregator) string {
	each := make([]string, len(aggregators))
	for i, a := range aggregators {
		each[i] = a.Label
	}
	return strings.Join(each, ", ")
}
