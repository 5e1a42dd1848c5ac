package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// calendar is a source with a record for each day of some years. It is its own listing and input, as it never changes.
type calendar struct{ first, last int }

var calendarFields = tuple.Fields{{Name: "day", Type: tuple.Date}}

func (c calendar) String() string      { return fmt.Sprintf("the days of %d to %d", c.first, c.last) }
func (c calendar) Logic() string       { return c.String() }
func (c calendar) Fingerprint() string { return c.String() }
func (calendar) Fields() tuple.Fields  { return calendarFields }
func (calendar) Close() error          { return nil }

func (c calendar) ValidateSource() error {
	if c.first > c.last {
		return errors.New("the calendar's first year is after its last")
	}
	return nil
}

func (c calendar) List(context.Context, tap.Query) (tap.Listing, error) { return c, nil }
func (c calendar) Open(context.Context) (tap.Input, error)              { return c, nil }

func (c calendar) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	return &years{calendar: c, request: request}, nil
}

// years hands each year to one worker.
type years struct {
	calendar
	request scheme.Request
	taken   atomic.Int64
}

func (y *years) Next(context.Context) (scheme.Split, error) {
	number := y.first + int(y.taken.Add(1)) - 1
	if number > y.last {
		return nil, io.EOF
	}
	return year{number, y.request}, nil
}

type year struct {
	number  int
	request scheme.Request
}

func (y year) Read(_ context.Context, out scheme.Receiver) error {
	batch := tuple.NewBatch(calendarFields, y.request.Used)
	for day, end := newYear(y.number), newYear(y.number+1); day < end; day += int64(batch.Len) {
		batch.Reset(min(int(end-day), y.request.BatchSize))
		// A field that is not in use has no column.
		if days := batch.Columns[0]; days != nil {
			for row := range days.Ints {
				days.Ints[row] = day + int64(row)
			}
		}
		if err := out.Batch(batch); err != nil {
			return err
		}
	}
	return nil
}

// newYear returns a date as a column holds it: in days since 1970.
func newYear(year int) int64 {
	return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60)
}
