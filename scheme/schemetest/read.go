package schemetest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Reading says how to read. The zero value reads every field on one worker, at the usual sizes.
type Reading struct {
	SplitSize int64
	BatchSize int
	Workers   int
	// PieceSize, if set, has the files read as on a cluster, by tasks that each have so many bytes.
	PieceSize int64
	// Unused names the fields that are not asked for, and Supplied those that the tap would supply.
	Unused, Supplied []string
}

// Result is all that some files hold, in their order.
type Result struct {
	Fields tuple.Fields
	// Rows has the good records as [Rows] shows them, and Places where each was read.
	Rows     []string
	Places   []tuple.Place
	Rejected []Rejected
	Counts   map[string]int64
}

// Rejected is a bad record.
type Rejected struct {
	Place       tuple.Place
	Raw, Reason string
}

// Rows shows each record as its values with spaces between them: strings in Go's quotes, others as text, and null.
// Columns that are not in use are left out.
func Rows(b *tuple.Batch) []string {
	rows := make([]string, b.Len)
	var shown []byte
	for row := range rows {
		shown = shown[:0]
		for _, column := range b.Columns {
			switch {
			case column == nil:
				continue
			case column.IsNull(row):
				shown = append(shown, "null"...)
			case column.Type == tuple.String:
				shown = strconv.AppendQuote(shown, column.Strings[row])
			default:
				shown = text.Append(shown, column, row)
			}
			shown = append(shown, ' ')
		}
		rows[row] = string(shown[:max(0, len(shown)-1)])
	}
	return rows
}

// Read reads files as the engine does, and reports a batch that breaks the rules as an error.
func Read(ctx context.Context, s scheme.Scheme, how Reading, files ...scheme.File) (*Result, error) {
	workers := max(1, how.Workers)
	layout, err := s.Open(ctx, scheme.Probe{Files: files, Supplied: how.Supplied, Workers: workers})
	if err == nil && how.PieceSize > 0 {
		layout, files, err = asTasks(ctx, s, layout, how, files)
	}
	if err != nil {
		return nil, err
	}
	result := &Result{Fields: layout.Fields(), Counts: map[string]int64{}}
	request := scheme.Request{SplitSize: how.SplitSize, BatchSize: cmp.Or(how.BatchSize, tuple.BatchSize)}
	for _, field := range result.Fields {
		request.Used = append(request.Used, !slices.Contains(how.Unused, field.Name))
	}
	scan, err := layout.NewScan(request)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		splits, err := scan.Splits(ctx, file)
		if err != nil {
			return nil, err
		}
		parts, err := readSplits(ctx, splits, workers, func() *receiver { return &receiver{request: request, Result: Result{Fields: result.Fields}} })
		if err := cmp.Or(err, splits.Close()); err != nil {
			return nil, err
		}
		for _, part := range parts {
			result.add(&part.Result)
		}
	}
	return result, nil
}

func (r *Result) add(part *Result) {
	r.Rows, r.Places = append(r.Rows, part.Rows...), append(r.Places, part.Places...)
	r.Rejected = append(r.Rejected, part.Rejected...)
	for name, n := range part.Counts {
		r.Counts[name] += n
	}
}

// readSplits returns what each split held, in the order in which they were handed out.
func readSplits(ctx context.Context, splits scheme.Splits, workers int, newReceiver func() *receiver) ([]*receiver, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var parts []*receiver
	var mu sync.Mutex
	next := func() (scheme.Split, *receiver, error) {
		mu.Lock()
		defer mu.Unlock()
		split, err := splits.Next(ctx)
		parts = append(parts, newReceiver())
		return split, parts[len(parts)-1], err
	}
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for ctx.Err() == nil {
				split, part, err := next()
				if err == io.EOF {
					return
				}
				if err == nil {
					err = split.Read(ctx, part)
				}
				if err != nil {
					cancel(err)
				}
			}
		})
	}
	group.Wait()
	return parts, context.Cause(ctx)
}

type receiver struct {
	Result
	request scheme.Request
}

func (r *receiver) Batch(b *tuple.Batch) error {
	if b.Len > r.request.BatchSize || len(b.Columns) != len(r.Fields) {
		return fmt.Errorf("a batch has %d records and %d columns, for a batch size of %d and %d fields",
			b.Len, len(b.Columns), r.request.BatchSize, len(r.Fields))
	}
	for i, c := range b.Columns {
		field := r.Fields[i]
		switch {
		case (c != nil) != r.request.Used[i]:
			return fmt.Errorf("field %q must have a column if it is in use, and only then", field.Name)
		case c != nil && (c.Type != field.Type || c.Len() != b.Len || c.HasNulls() && len(c.Nulls) != b.Len):
			return fmt.Errorf("field %q is %d rows of %s, but its column has %d of %s and %d nulls",
				field.Name, b.Len, field.Type, c.Len(), c.Type, len(c.Nulls))
		}
	}
	r.Rows = append(r.Rows, Rows(b)...)
	for row := range b.Len {
		r.Places = append(r.Places, b.Locate(row))
	}
	return nil
}

func (r *receiver) Reject(place tuple.Place, raw string, reason error) error {
	r.Rejected = append(r.Rejected, Rejected{Place: place, Raw: strings.Clone(raw), Reason: reason.Error()})
	return nil
}

func (r *receiver) Count(name string, n int64) {
	if r.Counts == nil {
		r.Counts = map[string]int64{}
	}
	r.Counts[name] += n
}
