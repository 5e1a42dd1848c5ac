// Package op holds what pipes apply: functions, filters, aggregators, buffers and assertions.
//
// Most programs use the ready-made operations, and typed closures such as [Map]. The types [Function], [Aggregator]
// and [Buffer] are the batch API beneath them: it copies nothing, so its strings are valid only during a call.
package op

import (
	"context"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tuple"
)

// Function is what an Each pipe applies: it turns each record into any number of records.
type Function struct {
	// Label says what the function does, with every option. It is part of a flow's logic.
	Label string
	// Closure is true if it runs user code, whose logic Label cannot capture.
	Closure bool
	// Assertion and Debug are the least levels at which the function stays in a plan.
	Assertion AssertionLevel
	Debug     DebugLevel
	// Condition is set if all that the function does is keep the records where this is true.
	Condition *expr.Expr
	// Bind checks the arguments, once for each place where the function is used.
	Bind func(arguments tuple.Fields) (Bound, error)
}

// Bound is a Function that knows its arguments.
type Bound struct {
	Results tuple.Fields
	// Output is the default output selector. The zero value is [tuple.Set].
	Output tuple.Selector
	// Takes lists the arguments that [tuple.Swap] drops and [tuple.Replace] may replace, unless the pipe selects them.
	Takes []int
	// Copies is set if each result is just the argument at that position. Such a function needs nothing below.
	Copies []int
	// Always is true if it must run even when no result is in use, because it drops, repeats or checks records.
	Always bool
	// CanFail is true if it may find a record bad.
	CanFail bool
	// Reads lists the arguments that it needs for the results in use. If Reads is nil, they are Takes.
	Reads func(used []bool) []int
	// Start returns the kernel for one worker, which need compute only the results in use.
	Start func(w Worker, used []bool) (Kernel, error)
}

// Kernel applies a function to a batch of arguments, in which only those that it reads are set.
// Its error fails the flow. It must return any error from out.
type Kernel func(arguments *tuple.Batch, out Output) error

// Output takes a Kernel's results, of which those not in use may be nil. They may be reused once a call returns.
type Output interface {
	// EmitAll passes on every record with its row of the results, except that those in faults, if any, are bad.
	EmitAll(results []*tuple.Column, faults *tuple.Faults) error
	// Emit passes on one record for each entry of rows, which must not descend: that input record, with the next row
	// of the results. A kernel that makes many records calls it for about [tuple.BatchSize] at a time.
	Emit(results []*tuple.Column, rows []int32) error
	// Reject reports bad records, for which nothing may be emitted.
	Reject(faults *tuple.Faults) error
}

// Worker is what an operation can ask of the goroutine that runs it.
type Worker interface {
	// Context ends if the run is cancelled or fails.
	Context() context.Context
	// Count adds to one of the flow's counters.
	Count(name string, n int64)
	// Defer adds a clean-up, which runs when the worker is done with the operation, even after a failure.
	Defer(cleanUp func() error)
	// NewSpool returns an empty spool for the fields in use. A nil used means all.
	NewSpool(fields tuple.Fields, used []bool) Spool
}

// Spool holds any number of records for one worker, on disk if they outgrow its memory.
type Spool interface {
	// Add copies a batch's records.
	Add(b *tuple.Batch) error
	// Read passes all of the records to each, in order, and stops at its first error. Reads may nest.
	Read(each func(b *tuple.Batch) error) error
	// Reset empties the spool.
	Reset()
}
