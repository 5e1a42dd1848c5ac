package cassandra

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/cassandra/internal/cql"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple"
)

const (
	firstPage, largestPage = 100, 5000
	pageBytes              = 2 << 20
	// slicesAtOnce hides the wait for the first page of a small range.
	slicesAtOnce = 4
)

// scan reads the columns that one flow uses.
type scan struct {
	*reader
	request   scheme.Request
	selection string
	// pageSize follows the size of the rows, and falls when nodes time out.
	pageSize atomic.Int64
}

func (r *reader) splits(parts []part, request scheme.Request) scheme.Splits {
	var selected []string
	for _, i := range tuple.Marked(request.Used) {
		name := cql.Quote(r.schema.Columns[i].Name)
		if r.schema.Columns[i].Type.Kind == cql.Tuple {
			// The driver would take a tuple apart, and lose the difference between null and a tuple of nulls.
			name = "(blob)" + name
		}
		selected = append(selected, name)
	}
	s := &scan{reader: r, request: request}
	s.selection = "SELECT " + cmp.Or(strings.Join(selected, ", "), r.schema.token()) + " FROM " + r.schema.quoted()
	s.resize(firstPage)
	return table.Splits(parts, s.read)
}

func (s *scan) resize(rows int) {
	s.pageSize.Store(int64(max(s.limit.Most(min(rows, cmp.Or(s.table.PageSize, largestPage))), 1)))
}

func (r *reader) where(of slice) (clause string, values []any) {
	var conditions []string
	for i, value := range of.Key {
		conditions, values = append(conditions, cql.Quote(r.schema.Columns[i].Name)+" = ?"), append(values, raw(value))
	}
	if start := of.Range.Start; start != "" {
		conditions, values = append(conditions, r.schema.token()+" > ?"), append(values, raw(r.partitioner.Value(start)))
	}
	if end := of.Range.End; end != "" {
		conditions, values = append(conditions, r.schema.token()+" <= ?"), append(values, raw(r.partitioner.Value(end)))
	}
	if len(conditions) == 0 {
		return "", nil
	}
	return " WHERE " + strings.Join(conditions, " AND "), values
}

type page struct {
	rows *gocql.Iter
	err  error
}

// read fetches a page ahead in each of the next few slices, and passes the rows on in order.
func (s *scan) read(ctx context.Context, p part, out scheme.Receiver) error {
	var fetchers sync.WaitGroup
	defer fetchers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d := s.newDecoder(out)
	var started []chan page
	for i := range p.Slices {
		for len(started) < min(i+slicesAtOnce, len(p.Slices)) {
			pages, of := make(chan page), p.Slices[len(started)]
			started = append(started, pages)
			fetchers.Go(func() { s.fetch(ctx, of, pages) })
		}
		for next := range started[i] {
			if next.err != nil {
				return table.Named(s.table, next.err)
			}
			if err := d.decode(next.rows); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// fetch asks for each page by the state that the one before left, which any replica can go on from. So a page that
// fails is asked for again, and no row comes twice. A short page, or an empty one, is not the end.
func (s *scan) fetch(ctx context.Context, of slice, pages chan<- page) {
	defer close(pages)
	where, values := s.where(of)
	var state []byte
	for more := true; more; {
		var next page
		size := int(s.pageSize.Load())
		next.err = s.do(ctx, of.Nodes, func(session *gocql.Session) error {
			next.rows = session.Query(s.selection+where, values...).PageSize(size).PageState(state).IterContext(ctx)
			if next.rows.NumRows() > 0 {
				return nil
			}
			err := next.rows.Close()
			if isAnswer(err) {
				size = max(size/2, 1)
				s.resize(size)
			}
			return err
		})
		if next.err == nil {
			state, next.err = next.rows.PageState(), s.limit.Wait(ctx, next.rows.NumRows())
		}
		more = next.err == nil && len(state) > 0
		select {
		case pages <- next:
		case <-ctx.Done():
			return
		}
	}
}

// decoder puts one split's values straight from the driver's buffers into columns.
type decoder struct {
	*scan
	values cql.Decoder
	rows   *table.Rows
	cells  []any
	bytes  int
}

// cell is where the driver delivers a column's value.
type cell struct {
	*decoder
	field int
	of    *column
	out   *tuple.Column
}

func (c *cell) UnmarshalCQL(_ gocql.TypeInfo, data []byte) error {
	c.bytes += len(data) + 4
	if err := c.values.Decode(&c.of.Type, data, c.out, c.rows.Row); err != nil {
		c.rows.Spoil(c.field, fmt.Errorf("field %q: the value %w", c.of.Name, err))
	}
	return nil
}

func (s *scan) newDecoder(out scheme.Receiver) *decoder {
	d := &decoder{scan: s, rows: table.NewRows(s.table, s.Fields(), s.request, out)}
	for _, i := range tuple.Marked(s.request.Used) {
		d.cells = append(d.cells, &cell{d, i, &s.schema.Columns[i], d.rows.Batch.Columns[i]})
	}
	if len(d.cells) == 0 {
		d.cells = []any{nil}
	}
	return d
}

func (d *decoder) decode(rows *gocql.Iter) error {
	d.bytes = 1
	d.values.Reset()
	for rows.Scan(d.cells...) {
		if err := d.rows.End(); err != nil {
			return err
		}
	}
	if err := rows.Close(); err != nil {
		return table.Named(d.table, err)
	}
	if count := rows.NumRows(); count > 0 {
		d.resize(int(min(int64(count)*pageBytes/int64(d.bytes), 4*d.pageSize.Load())))
	}
	return d.rows.Flush()
}
