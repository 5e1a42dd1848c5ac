package taptest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/weir/weir/tap"
)

// Source tests a kind of source. load stores the records somewhere new, and returns a source of them.
func Source(t *testing.T, load func(t *testing.T, records []Record) tap.Source) {
	for _, count := range []int{0, 1, 120} {
		t.Run(fmt.Sprint(count, " records"), func(t *testing.T) {
			records := Records(1, count)
			source := load(t, records)
			must(t, source.ValidateSource())
			for _, how := range []Reading{
				{}, {SplitSize: 1, Workers: 1}, {SplitSize: 7, BatchSize: 1, Workers: 8}, {SplitSize: 100, BatchSize: 3, Workers: 2},
				{SplitSize: 1000, Workers: 3, OnlyID: true}, {SplitSize: 1 << 40, Workers: 4},
			} {
				got, err := Read(t.Context(), source, how)
				must(t, err)
				want := slices.Clone(records)
				for i := 0; how.OnlyID && i < len(want); i++ {
					want[i] = Record{ID: want[i].ID}
				}
				wantRecords(t, fmt.Sprintf("with %+v", how), got, want)
			}
		})
	}
	t.Run("stops at an error", func(t *testing.T) {
		c := &collector{refuse: errors.New("enough")}
		err := c.readAll(t.Context(), list(t, load(t, Records(1, 120))), Reading{BatchSize: 1})
		if !errors.Is(err, c.refuse) || len(c.records) != 1 {
			t.Fatalf("gave %d records and %v, want 1 and the receiver's error", len(c.records), err)
		}
	})
	t.Run("fingerprints", func(t *testing.T) {
		source := load(t, Records(1, 5))
		first, again, other := list(t, source).Fingerprint(), list(t, source).Fingerprint(), list(t, load(t, Records(2, 5))).Fingerprint()
		if first != again || first != "" && first == other {
			t.Fatalf("one source has %q and then %q, and other records have %q", first, again, other)
		}
	})
}

// Subject is a sink that has never been written, with the means to read it.
type Subject struct {
	Sink tap.Sink
	// Source reads what was committed. Before that, it has no records or fails with [fs.ErrNotExist].
	Source tap.Source
	// Appends is true if a commit adds to the earlier ones, and false if it replaces them.
	Appends bool
	// Direct is true for a sink, such as a table, that cannot hide records until the commit. It is not asked to.
	Direct bool
}

// Sink tests a kind of sink. create is called for each part of the test.
func Sink(t *testing.T, create func(t *testing.T) Subject) {
	old, fresh := Records(1, 120), Records(1000, 330)
	t.Run("nothing", func(t *testing.T) {
		s := create(t)
		must(t, s.Sink.ValidateSink())
		must(t, Publish(t.Context(), s.Sink, nil))
		got, err := Read(t.Context(), s.Source, Reading{})
		must(t, err)
		wantRecords(t, "after a commit of nothing", got, nil)
	})
	t.Run("commit", func(t *testing.T) {
		s := create(t)
		var visible []Record
		for _, records := range [][]Record{old, fresh} {
			output := s.write(t.Context(), t, records)
			s.wantHidden(t, "before Prepare", visible)
			must(t, output.Prepare(t.Context()))
			s.wantHidden(t, "before Commit", visible)
			must(t, output.Commit(t.Context()))
			if !s.Appends {
				visible = nil
			}
			visible = append(visible, records...)
			s.want(t, "after Commit", visible)
		}
	})
	for _, when := range []string{"written", "prepared", "cancelled"} {
		t.Run("abort once "+when, func(t *testing.T) {
			s := create(t)
			var visible []Record
			for range 2 {
				ctx, cancel := context.WithCancel(t.Context())
				output := s.write(ctx, t, fresh)
				switch when {
				case "prepared":
					must(t, output.Prepare(ctx))
				case "cancelled":
					cancel()
				}
				must(t, output.Abort(t.Context()))
				cancel()
				if s.wantHidden(t, "after Abort", visible); visible == nil {
					must(t, Publish(t.Context(), s.Sink, old))
					visible = old
				}
			}
		})
	}
}

func (s Subject) write(ctx context.Context, t *testing.T, records []Record) tap.Output {
	t.Helper()
	const workers = 3
	output, err := s.Sink.Stage(ctx, Staging(workers))
	must(t, err)
	must(t, Write(ctx, s.Sink, output, records, workers))
	return output
}

func (s Subject) wantHidden(t *testing.T, when string, visible []Record) {
	t.Helper()
	if !s.Direct {
		s.want(t, when, visible)
	}
}

func (s Subject) want(t *testing.T, when string, want []Record) {
	t.Helper()
	got, err := Read(t.Context(), s.Source, Reading{Workers: 2})
	if len(want) > 0 || !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	wantRecords(t, when, got, want)
}

func list(t *testing.T, source tap.Source) tap.Listing {
	t.Helper()
	listing, err := source.List(t.Context(), tap.Query{Workers: 1})
	must(t, err)
	return listing
}

func wantRecords(t *testing.T, when string, got, want []Record) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, record %d of %d is %+v, want %+v of %d", when, i, len(got), got[i], want[i], len(want))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s, there are %d records, want %d", when, len(got), len(want))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
