// Package glance takes a first look at data: it shows some records, and suggests how to declare them.
package glance

import (
	"context"
	"sync"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Records is a sink that keeps what it is given as text.
type Records struct {
	Fields tuple.Fields
	Rows   [][]Cell
	mu     sync.Mutex
}

// Cell is one value.
type Cell struct {
	Text string
	Null bool
}

func (*Records) String() string      { return "the preview" }
func (*Records) Logic() string       { return "" }
func (*Records) ValidateSink() error { return nil }

// Stage implements tap.Sink.
func (r *Records) Stage(_ context.Context, staging tap.Staging) (tap.Output, error) {
	r.Fields, r.Rows = staging.Fields, nil
	return output{r}, nil
}

type output struct{ records *Records }

func (o output) NewWriter() (tap.Writer, error) { return &writer{records: o.records}, nil }
func (output) Prepare(context.Context) error    { return nil }
func (output) Commit(context.Context) error     { return nil }
func (output) Abort(context.Context) error      { return nil }

type writer struct {
	records *Records
	rows    [][]Cell
}

func (w *writer) Write(b *tuple.Batch, _ *tuple.Faults) error {
	for row := range b.Len {
		cells := make([]Cell, len(b.Columns))
		for i, c := range b.Columns {
			if cells[i].Null = c.IsNull(row); !cells[i].Null {
				cells[i].Text = string(text.Append(nil, c, row))
			}
		}
		w.rows = append(w.rows, cells)
	}
	return nil
}

func (*writer) Full() bool  { return false }
func (*writer) Seal() error { return nil }

func (w *writer) Flush(context.Context) error {
	w.records.mu.Lock()
	defer w.records.mu.Unlock()
	w.records.Rows, w.rows = append(w.records.Rows, w.rows...), nil
	return nil
}

// values returns a field's values that are not null.
func (r *Records) values(field int) (values []string) {
	for _, row := range r.Rows {
		if !row[field].Null {
			values = append(values, row[field].Text)
		}
	}
	return values
}

// Value returns a row's value of a field as text, or "" if it has none.
func (r *Records) Value(row int, field string) string {
	if at := r.Fields.Index(field); at >= 0 {
		return r.Rows[row][at].Text
	}
	return ""
}
