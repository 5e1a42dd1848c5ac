package oracle

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// memorySink keeps what one run writes. It is its own Output.
type memorySink struct {
	described Sink
	fields    tuple.Fields
	flushing  sync.Mutex
	records   []Record
	committed bool
}

func (*memorySink) String() string                   { return "memory" }
func (*memorySink) Logic() string                    { return "memory" }
func (*memorySink) ValidateSink() error              { return nil }
func (m *memorySink) ClusterBy() []string            { return m.described.ClusterBy }
func (m *memorySink) NewWriter() (tap.Writer, error) { return &writer{sink: m}, nil }
func (*memorySink) Prepare(context.Context) error    { return nil }
func (*memorySink) Abort(context.Context) error      { return nil }

func (m *memorySink) Stage(_ context.Context, staging tap.Staging) (tap.Output, error) {
	m.fields, m.records, m.committed = staging.Fields, nil, false
	return m, nil
}

func (m *memorySink) Commit(context.Context) error {
	m.committed = true
	return nil
}

// orderClusters puts whole clusters in order, as they may come in any.
func (m *memorySink) orderClusters() error {
	by := m.ClusterBy()
	runs := slices.Compact(mapped(m.records, func(r Record) string { return r.key(by) }))
	if count := len(runs); len(slices.Compact(slices.Sorted(slices.Values(runs)))) < count {
		return mismatch("wrong order", "records that agree in %v are not together", by)
	}
	slices.SortStableFunc(m.records, func(a, b Record) int { return compareBy(by, a, b) })
	return nil
}

type writer struct {
	sink *memorySink
	held []Record
}

func (w *writer) Write(b *tuple.Batch, faults *tuple.Faults) error {
	for row := range b.Len {
		r := make(Record, len(b.Columns))
		for i, f := range w.sink.fields {
			r[f.Name] = load(b.Columns[i], row)
		}
		if name := w.sink.described.NotNull; name != "" && r[name] == nil {
			faults.Add(row, errors.New("the sink takes no null there"))
		} else {
			w.held = append(w.held, r)
		}
	}
	return nil
}

func (w *writer) Full() bool { return len(w.held) >= 10 }
func (*writer) Seal() error  { return nil }

func (w *writer) Flush(context.Context) error {
	w.sink.flushing.Lock()
	defer w.sink.flushing.Unlock()
	w.sink.records, w.held = append(w.sink.records, w.held...), nil
	return nil
}

func load(c *tuple.Column, row int) Value {
	if c.IsNull(row) {
		return nil
	}
	switch c.Type.Kind {
	case tuple.KindString:
		return strings.Clone(c.Strings[row])
	case tuple.KindBytes:
		return Bytes(strings.Clone(c.Strings[row]))
	case tuple.KindJSON:
		return JSON(strings.Clone(c.Strings[row]))
	case tuple.KindDecimal:
		return Decimal{c.Decimals[row].Big(), c.Type.Scale}
	case tuple.KindDate:
		return Date(c.Ints[row])
	case tuple.KindTime:
		return Time(c.Ints[row])
	}
	return c.Value(row)
}
