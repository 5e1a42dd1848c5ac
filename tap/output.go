package tap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// Stage implements [Sink], as a transaction of this one sink. A flow calls [Transaction.Stage] in its place.
func (t *FileTap) Stage(ctx context.Context, staging Staging) (Output, error) {
	tx, err := Begin(ctx, Job{Sinks: []Sink{t}, Listings: []Listing{unknownListing{}}})
	if err != nil {
		return nil, err
	}
	output, err := tx.Stage(ctx, t, staging)
	if err != nil {
		return nil, errors.Join(err, tx.Close())
	}
	return soleOutput{Output: output, tx: tx}, nil
}

// unknownListing stands for records that come from nobody knows where.
type unknownListing struct{ Listing }

func (unknownListing) Fingerprint() string { return "" }

type soleOutput struct {
	Output
	tx *Transaction
}

func (o soleOutput) Commit(ctx context.Context) error {
	return errors.Join(o.tx.Commit(ctx), o.tx.Close())
}

func (o soleOutput) Abort(context.Context) error { return o.tx.Close() }

// CheckFields implements [Typed]: the partition and the format must suit the fields.
func (t *FileTap) CheckFields(fields tuple.Fields) error {
	_, err := t.newEncoding(Staging{Fields: fields})
	return err
}

// encoding is how a file sink turns a run's records into files.
type encoding struct {
	parts     parts
	fields    tuple.Fields
	extension string
	archive   *archive
	// keys and rest are the positions of the partition's fields and of those in the files.
	keys, rest []int
}

func (t *FileTap) newEncoding(staging Staging) (*encoding, error) {
	s, err := t.sinkScheme()
	if err != nil {
		return nil, err
	}
	e := &encoding{fields: staging.Fields, extension: s.Extension(), archive: t.archiveOf(t.paths[0])}
	if e.keys, err = staging.Fields.FindAll(t.partition); err != nil {
		return nil, fmt.Errorf("%s: partition: %w", t, err)
	}
	e.rest = slices.DeleteFunc(staging.Fields.Positions(), func(at int) bool { return slices.Contains(e.keys, at) })
	if len(e.keys) > 0 && len(e.rest) == 0 {
		return nil, fmt.Errorf("%s: partition leaves no field for the files: leave one out of it", t)
	}
	e.parts.shown = t.String()
	e.parts.format, err = s.Format(scheme.Target{
		Fields: staging.Fields.Pick(e.rest), OmitNulls: staging.Trap, BlockSize: staging.Memory / int64(max(staging.Workers, 1)),
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t, err)
	}
	e.parts.pack = e.newPacker()
	return e, nil
}

func (e *encoding) newPacker() packer {
	if e.archive == nil {
		return nil
	}
	return e.archive.newPacker()
}

func (e *encoding) NewWriter() (Writer, error) {
	w := blockWriter{parts: &e.parts, encoder: e.parts.format.NewEncoder(), pack: e.newPacker()}
	if len(e.keys) == 0 {
		return &w, nil
	}
	return &partitionWriter{blockWriter: w, fields: e.fields, keys: e.keys, rest: e.rest}, nil
}

// streamOutput writes to standard output, a device or a FIFO. What it has written cannot be taken back.
type streamOutput struct{ *encoding }

func newStreamOutput(e *encoding, path string) streamOutput {
	e.parts.create = func(int) (store.Writer, error) {
		if path == standardStream {
			return stream{File: os.Stdout, shared: true}, nil
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return stream{File: f}, err
	}
	if path == standardStream {
		e.parts.shown = "standard output"
	}
	return streamOutput{e}
}

func (o streamOutput) Prepare(context.Context) error {
	_, err := o.parts.finish(true)
	return err
}

func (o streamOutput) Commit(context.Context) error { return nil }

func (o streamOutput) Abort(context.Context) error {
	o.parts.abandon()
	return nil
}

type stream struct {
	*os.File
	shared bool
}

func (s stream) Finish() (store.Info, error) {
	if s.shared {
		return store.Info{}, nil
	}
	return store.Info{}, s.Close()
}

func (s stream) Abandon() { _, _ = s.Finish() }
