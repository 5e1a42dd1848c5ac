package table

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// CheckMode refuses the modes that a table cannot honour.
func CheckMode(mode tap.WriteMode) error {
	reason := "weir never truncates a table or deletes its rows, as a failed run could not bring them back"
	switch mode = cmp.Or(mode, tap.Replace); mode {
	case tap.Append:
		return nil
	case tap.Keep:
		reason = "a table cannot tell a finished output from what a failed run left"
	}
	return fmt.Errorf("a table takes only mode: append, which adds rows and overwrites those with the same key, and not %s: %s", mode, reason)
}

// Output is a sink's, in a driver or in a task. Records are in the table as soon as they are flushed.
type Output struct {
	Stamps Stamps
	Writer func() (tap.Writer, error)
	// Exported is called only on a cluster.
	Exported func() []byte
	Close    func()

	closing sync.Once
}

// NewWriter calls Writer.
func (o *Output) NewWriter() (tap.Writer, error) { return o.Writer() }

// Prepare waits until all stamps are past, so that whatever is written after the run wins over it.
func (o *Output) Prepare(ctx context.Context) error {
	select {
	case <-time.After(o.Stamps.until(o.Stamps.Start+o.Stamps.Spread, o.Stamps.Spread)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Commit has nothing to publish.
func (o *Output) Commit(ctx context.Context) error { return o.Abort(ctx) }

// Abort cannot take anything back.
func (o *Output) Abort(context.Context) error {
	o.Abandon()
	return nil
}

// Export calls Exported.
func (o *Output) Export(context.Context, store.Location) ([]byte, error) { return o.Exported(), nil }

// Adopt has nothing to choose among, as what attempts write is in the table at once.
func (o *Output) Adopt(context.Context, [][]byte) error { return nil }

// Finish gives an empty receipt.
func (o *Output) Finish(ctx context.Context) ([]byte, error) { return nil, o.Abort(ctx) }

// Abandon calls Close, once.
func (o *Output) Abandon() { o.closing.Do(o.Close) }

// SinkOptions reads the keys that all sinks of tables have in a flow file.
func SinkOptions(o tap.Options) (mode tap.WriteMode, skipNulls bool) {
	return tap.WriteMode(o.Text("mode")), o.Choice("nulls", "clear", "skip") == "skip"
}
