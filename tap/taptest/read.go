package taptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Reading is one way to read a source. The zero value leaves the choices to the source, and uses one worker.
type Reading struct {
	SplitSize          int64
	BatchSize, Workers int
	// OnlyID leaves the other fields unused.
	OnlyID bool
}

// Read returns a source's records in order of ID. A bad record is an error.
func Read(ctx context.Context, source tap.Source, how Reading) ([]Record, error) {
	listing, err := source.List(ctx, tap.Query{Workers: max(how.Workers, 1)})
	if err != nil {
		return nil, err
	}
	return ReadListing(ctx, listing, how)
}

// ReadListing is [Read] for a source that has been listed.
func ReadListing(ctx context.Context, listing tap.Listing, how Reading) ([]Record, error) {
	c := &collector{}
	err := c.readAll(ctx, listing, how)
	slices.SortFunc(c.records, func(a, b Record) int { return cmp.Compare(a.ID, b.ID) })
	return c.records, err
}

// collector receives every worker's records.
type collector struct {
	request scheme.Request
	// places are those of Fields among the source's fields.
	places []int
	// refuse is returned for each batch, if it is set.
	refuse error

	mutex   sync.Mutex
	records []Record
}

func (c *collector) readAll(ctx context.Context, listing tap.Listing, how Reading) (err error) {
	input, err := listing.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	fields := input.Fields()
	if c.places, err = fields.FindAll(Fields().Names()); err != nil {
		return err
	}
	if got := fields.Pick(c.places); !slices.Equal(got, Fields()) {
		return fmt.Errorf("the source has the fields %s, want %s", got, Fields())
	}
	c.request = scheme.Request{Used: make([]bool, len(fields)), SplitSize: how.SplitSize, BatchSize: cmp.Or(how.BatchSize, tuple.BatchSize)}
	for i, place := range c.places {
		c.request.Used[place] = i == 0 || !how.OnlyID
	}
	splits, err := input.Splits(ctx, c.request)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for range max(how.Workers, 1) {
		group.Go(func() error { return c.work(ctx, splits) })
	}
	return errors.Join(group.Wait(), splits.Close())
}

func (c *collector) work(ctx context.Context, splits scheme.Splits) error {
	for {
		split, err := splits.Next(ctx)
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = split.Read(ctx, c)
		}
		if err != nil {
			return err
		}
	}
}

func (c *collector) Batch(b *tuple.Batch) error {
	if b.Len > c.request.BatchSize || len(b.Columns) != len(c.request.Used) {
		return fmt.Errorf("a batch has %d records and %d columns, want at most %d and exactly %d",
			b.Len, len(b.Columns), c.request.BatchSize, len(c.request.Used))
	}
	for i, used := range c.request.Used {
		if used && (b.Columns[i] == nil || b.Columns[i].Len() != b.Len) {
			return fmt.Errorf("column %d of a batch of %d records is missing or has another length", i, b.Len)
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id, note, group := b.Columns[c.places[0]], b.Columns[c.places[1]], b.Columns[c.places[2]]
	for row := range b.Len {
		r := Record{ID: id.Ints[row]}
		if c.request.Used[c.places[1]] {
			if r.NoNote, r.Group = note.IsNull(row), strings.Clone(group.Strings[row]); !r.NoNote {
				r.Note = strings.Clone(note.Strings[row])
			}
		}
		c.records = append(c.records, r)
	}
	return c.refuse
}

func (c *collector) Reject(place tuple.Place, _ string, reason error) error {
	return fmt.Errorf("%s: %w", place, reason)
}

func (c *collector) Count(string, int64) {}
