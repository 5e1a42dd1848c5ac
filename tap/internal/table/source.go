package table

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Listing is that of a table, which cannot say whether it has changed.
type Listing func(ctx context.Context) (tap.Input, error)

// Fingerprint is "", so that the table is never up to date.
func (Listing) Fingerprint() string { return "" }

// Open calls l.
func (l Listing) Open(ctx context.Context) (tap.Input, error) { return l(ctx) }

// Splits hands out parts, each of which is read by a call to read.
func Splits[P any](parts []P, read func(context.Context, P, scheme.Receiver) error) scheme.Splits {
	return &splits[P]{parts: parts, read: read}
}

type splits[P any] struct {
	parts []P
	read  func(context.Context, P, scheme.Receiver) error
	taken atomic.Int64
}

type split[P any] struct {
	*splits[P]
	part P
}

func (s *splits[P]) Next(context.Context) (scheme.Split, error) {
	if next := int(s.taken.Add(1)) - 1; next < len(s.parts) {
		return split[P]{s, s.parts[next]}, nil
	}
	return nil, io.EOF
}

func (s *splits[P]) Close() error { return nil }

func (s split[P]) Read(ctx context.Context, out scheme.Receiver) error {
	return s.read(ctx, s.part, out)
}

// Named says which table an error is from, if there is one.
func Named(name fmt.Stringer, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Rows gathers a split's records into batches. The caller sets each column in use at Row, and then calls End.
type Rows struct {
	Batch *tuple.Batch
	Row   int

	fields tuple.Fields
	size   int
	origin origin
	out    scheme.Receiver
	fault  error
}

type origin string

func (o origin) Locate(int) tuple.Place { return tuple.Place{File: string(o)} }

// NewRows starts the first batch.
func NewRows(name fmt.Stringer, fields tuple.Fields, request scheme.Request, out scheme.Receiver) *Rows {
	r := &Rows{Batch: tuple.NewBatch(fields, request.Used), fields: fields, size: request.BatchSize, origin: origin(name.String()), out: out}
	r.Batch.Reset(r.size)
	return r
}

// Spoil makes the current record bad, for a field that cannot be read.
func (r *Rows) Spoil(field int, reason error) {
	if r.Batch.Columns[field].SetNull(r.Row); r.fault == nil {
		r.fault = reason
	}
}

// End completes the current record. Its error is the receiver's.
func (r *Rows) End() error {
	if r.fault != nil {
		return r.reject()
	}
	if r.Row++; r.Row == r.size {
		return r.Flush()
	}
	return nil
}

// reject shows the fields in use as a JSON object, as a row has no text of its own.
func (r *Rows) reject() error {
	raw := []byte{'{'}
	for i, column := range r.Batch.Columns {
		if column == nil {
			continue
		}
		if len(raw) > 1 {
			raw = append(raw, ',')
		}
		raw = text.AppendJSON(append(text.AppendQuoted(raw, r.fields[i].Name), ':'), column, r.Row)
		column.NullMask()[r.Row] = false
	}
	reason := r.fault
	r.fault = nil
	return r.out.Reject(r.origin.Locate(0), string(append(raw, '}')), reason)
}

// Flush passes on the records so far.
func (r *Rows) Flush() error {
	if r.Row == 0 {
		return nil
	}
	r.Batch.Len, r.Batch.Origin, r.Row = r.Row, r.origin, 0
	for _, column := range r.Batch.Columns {
		if column != nil {
			column.SetLen(r.Batch.Len)
		}
	}
	err := r.out.Batch(r.Batch)
	r.Batch.Reset(r.size)
	return err
}

// Absent marks the error for a table that does not exist as [fs.ErrNotExist].
func Absent(err error) error { return absent{err} }

type absent struct{ error }

func (absent) Is(target error) bool { return target == fs.ErrNotExist }
