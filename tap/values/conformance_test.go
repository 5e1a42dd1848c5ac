package values_test

import (
	"iter"
	"slices"
	"testing"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tap/values"
)

type record struct {
	ID    int64
	Note  *string
	Group string
}

func convert(records []taptest.Record) []record {
	converted := make([]record, len(records))
	for i, r := range records {
		if converted[i] = (record{ID: r.ID, Group: r.Group}); !r.NoNote {
			converted[i].Note = &r.Note
		}
	}
	return converted
}

func TestFrom(t *testing.T) {
	taptest.Source(t, func(_ *testing.T, records []taptest.Record) tap.Source { return values.From(convert(records)) })
}

func TestFromSeq(t *testing.T) {
	taptest.Source(t, func(_ *testing.T, records []taptest.Record) tap.Source {
		return values.FromSeq(slices.Values(convert(records)))
	})
}

// latest reads whatever the slice holds at the time.
func latest(stored *[]record) tap.Source {
	return values.FromSeq(func(yield func(record) bool) { slices.Values(*stored)(yield) })
}

func TestTo(t *testing.T) {
	taptest.Sink(t, func(*testing.T) taptest.Subject {
		var stored []record
		return taptest.Subject{Sink: values.To(&stored), Source: latest(&stored)}
	})
}

func TestToFunc(t *testing.T) {
	taptest.Sink(t, func(*testing.T) taptest.Subject {
		var stored []record
		sink := values.ToFunc(func(r record) error {
			stored = append(stored, r)
			return nil
		})
		return taptest.Subject{Sink: sink, Source: latest(&stored), Appends: true, Direct: true}
	})
}

func TestToSeq(t *testing.T) {
	taptest.Sink(t, func(*testing.T) taptest.Subject {
		var stored []record
		sink := values.ToSeq(func(records iter.Seq[record]) error {
			stored = slices.Collect(records)
			return nil
		})
		return taptest.Subject{Sink: sink, Source: latest(&stored), Direct: true}
	})
}
