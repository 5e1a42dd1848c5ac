// Package tap defines where records live, and publishes a flow's outputs all together or not at all.
package tap

import (
	"context"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Tap is what sources and sinks have in common. Taps are compared with ==, so implement it on a pointer.
type Tap interface {
	// String says where the records are, for people. It holds no secret.
	String() string
	// Logic lists the options that decide which records are read or how they are written. It holds no secret.
	Logic() string
}

// Source is a tap that can be read.
type Source interface {
	Tap
	// ValidateSource reports what is wrong with the tap's options, without touching the store.
	ValidateSource() error
	// List finds out what there is to read, without reading it.
	List(ctx context.Context, query Query) (Listing, error)
}

// Query is what is known of a flow before its sources' fields are.
type Query struct {
	// Conditions are the && operands of the filter that every record meets first, if there is one.
	// A source may leave out whatever one of them rules out.
	Conditions []*expr.Expr
	// Workers is how many goroutines may read at once.
	Workers int
	// Temp is the folder for temporary files, or "" for the system's.
	Temp string
	// Survey is set if the flow is about to run on a cluster, which can help to find the fields.
	Survey Survey
}

// Listing is the state of a source at one moment.
type Listing interface {
	// Fingerprint is equal for two listings only if they hold the same records. It is "" if that cannot be known.
	Fingerprint() string
	// Open learns the fields.
	Open(ctx context.Context) (Input, error)
}

// Input is a source that is ready to be read.
type Input interface {
	Fields() tuple.Fields
	// Splits starts the reading. It is called at most once.
	Splits(ctx context.Context, request scheme.Request) (scheme.Splits, error)
	Close() error
}

// Encoded is an Input of files in one scheme.
type Encoded interface {
	Scheme() scheme.Scheme
}

// Sink is a tap that can be written.
type Sink interface {
	Tap
	// ValidateSink reports what is wrong with the tap's options, without touching the store.
	ValidateSink() error
	// Stage starts an output that stays invisible until it is committed.
	Stage(ctx context.Context, staging Staging) (Output, error)
}

// Clustered is a Sink that needs its records ordered by some fields, as one that writes a folder for each value does.
// Records that agree in those fields keep any order that the flow gave them.
type Clustered interface {
	ClusterBy() []string
}

// Serial is a Sink that may be one stream of bytes, which the tasks of a cluster cannot write side by side.
type Serial interface {
	IsOneFile() bool
}

// Typed is a Sink that takes only certain fields, so that others are a mistake in the flow.
type Typed interface {
	CheckFields(fields tuple.Fields) error
}

// Staging describes what a run is about to write to one sink.
type Staging struct {
	Fields tuple.Fields
	// Trap is true if the records are a trap's.
	Trap bool
	// Workers is the most writers that will be open at once.
	Workers int
	// Memory is about how many bytes they may hold together.
	Memory int64
}

// Output is what one run writes to one sink. It ends with Commit or Abort.
type Output interface {
	// NewWriter returns a writer for one worker. Workers call it concurrently.
	NewWriter() (Writer, error)
	// Prepare does all that can fail short of publishing, once every writer has been flushed.
	Prepare(ctx context.Context) error
	// Commit publishes the output, once all of the flow's outputs are prepared.
	Commit(ctx context.Context) error
	// Abort removes all trace of the output.
	Abort(ctx context.Context) error
}

// Writer takes one worker's records. The engine calls Seal and then Flush whenever the writer is Full, at the end
// of each split of ordered records, and at the end of its input. Ordered records are flushed in their order.
type Writer interface {
	// Write buffers b's records. A record that cannot be written is left out and added to faults,
	// which is empty at the call. b is reused on return.
	Write(b *tuple.Batch, faults *tuple.Faults) error
	// Full reports whether the writer holds enough to be flushed.
	Full() bool
	// Seal does the work on the buffered records that needs no order among workers, such as compression.
	Seal() error
	// Flush adds the sealed records, if any, to the output. Workers call it concurrently.
	Flush(ctx context.Context) error
}
