// Package direct reads and writes records that weir stores for itself, on the caller's goroutine. None may be bad.
package direct

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Read passes each of an input's batches to take.
func Read(ctx context.Context, from exec.Input, request scheme.Request, take Receiver) error {
	splits, err := from.Splits(ctx, request)
	if err != nil {
		return err
	}
	for err == nil {
		var split scheme.Split
		if split, err = splits.Next(ctx); err == nil {
			err = cmp.Or(split.Read(ctx, take), ctx.Err())
		}
	}
	if err == io.EOF {
		err = nil
	}
	return cmp.Or(err, splits.Close())
}

// Receiver is a [scheme.Receiver] that fails at a bad record.
type Receiver func(*tuple.Batch) error

func (take Receiver) Batch(b *tuple.Batch) error { return take(b) }
func (Receiver) Count(string, int64)             {}

func (Receiver) Reject(place tuple.Place, _ string, reason error) error {
	return fmt.Errorf("%s: a record that was stored for later cannot be read back: %w", place, reason)
}

// Write gives a batch to a writer, and flushes that if it is full.
func Write(ctx context.Context, to tap.Writer, b *tuple.Batch) error {
	var faults tuple.Faults
	switch err := to.Write(b, &faults); {
	case err != nil:
		return err
	case faults.Len() > 0:
		return faults.All()[0].Err
	case to.Full():
		return Flush(ctx, to)
	}
	return nil
}

// Flush seals and flushes a writer. It must follow the last Write.
func Flush(ctx context.Context, to tap.Writer) error {
	if err := to.Seal(); err != nil {
		return err
	}
	return to.Flush(ctx)
}
