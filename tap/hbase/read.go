package hbase

import (
	"cmp"
	"context"
	"slices"

	"github.com/tsuna/gohbase/pb"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/hbase/internal/rpc"
	"github.com/weir/weir/tap/internal/table"
	"github.com/weir/weir/tuple/text"
)

// read fetches a page while the one before is passed on.
func (in *input) read(ctx context.Context, p part, request scheme.Request, out scheme.Receiver) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pages := make(chan [][]rpc.Cell)
	var fetchErr, err error
	go func() {
		defer close(pages)
		for i := 0; i < len(p.Wanted) && fetchErr == nil; i++ {
			fetchErr = in.fetch(ctx, p.Wanted[i], pages)
		}
	}()
	d := in.newDecoder(request, out)
	for page := range pages {
		if err == nil {
			err = d.decode(page)
		}
		if err != nil {
			cancel()
		}
	}
	return cmp.Or(err, table.Named(in.table, fetchErr))
}

// fetch goes on after any fault with a new scanner, from just after the last row that came. So none comes twice.
func (in *input) fetch(ctx context.Context, left keys, pages chan<- [][]rpc.Cell) error {
	var s *scanner
	defer func() { s.close(ctx) }()
	size := in.limit.Most(cmp.Or(in.table.PageSize, largestPage))
	for isLeft := true; isLeft; {
		var rows [][]rpc.Cell
		var more bool
		err := in.at(ctx, left.Start, func(r region) (err error) {
			if s == nil {
				s = &scanner{client: in.client, region: r, scan: in.layout.scan(left)}
			}
			if rows, more, err = s.next(ctx, size); err != nil {
				s.close(ctx)
				s = nil
			}
			return err
		})
		if err = cmp.Or(err, in.limit.Wait(ctx, len(rows))); err != nil {
			return err
		}
		if len(rows) > 0 {
			// A scan from a key to itself would not be empty, but get that row.
			left, isLeft = left.within(keys{Start: rows[len(rows)-1][0].Row + "\x00"})
			pages <- rows
		}
		if !more {
			end := s.region.Keys.End
			left, isLeft = left.within(keys{Start: end})
			isLeft, s = isLeft && end != "", nil
		}
	}
	return nil
}

// scan asks for all declared columns, used or not, since they decide which rows there are.
func (l layout) scan(k keys) *pb.Scan {
	// One pass over a table should not push others' blocks out of the cache.
	scan := &pb.Scan{StartRow: []byte(k.Start), StopRow: []byte(k.End), MaxResultSize: new(uint64(pageBytes)), CacheBlocks: new(false)}
	for i := 1; i < len(l.columns) && !l.ofCells; i++ {
		c := l.columns[i]
		at := slices.IndexFunc(scan.Column, func(asked *pb.Column) bool { return string(asked.Family) == c.family })
		if at < 0 {
			at, scan.Column = len(scan.Column), append(scan.Column, &pb.Column{Family: []byte(c.family)})
		}
		scan.Column[at].Qualifier = append(scan.Column[at].Qualifier, []byte(c.qualifier))
	}
	return scan
}

type decoder struct {
	layout
	rows    *table.Rows
	parsers []*text.Parser
	// order has the positions of the columns in use but the key, in the order of a row's cells.
	order []int
}

func compareColumn(c *column, family, qualifier string) int {
	return cmp.Or(cmp.Compare(c.family, family), cmp.Compare(c.qualifier, qualifier))
}

func (in *input) newDecoder(request scheme.Request, out scheme.Receiver) *decoder {
	d := &decoder{layout: in.layout, rows: table.NewRows(in.table, in.Fields(), request, out), parsers: make([]*text.Parser, len(request.Used))}
	for i, used := range request.Used {
		if used && i > 0 {
			d.order = append(d.order, i)
		}
	}
	slices.SortFunc(d.order, func(a, b int) int { return compareColumn(&d.columns[a], d.columns[b].family, d.columns[b].qualifier) })
	return d
}

func (d *decoder) decode(page [][]rpc.Cell) (err error) {
	// A parser keeps the strings that it makes, so each page has new ones.
	for i := 0; i < len(d.parsers) && err == nil; i++ {
		d.parsers[i], err = text.NewParser(d.columns[i].Declaration, text.Marks{})
	}
	for i := 0; i < len(page) && err == nil; i++ {
		if d.ofCells {
			err = d.addCells(page[i])
		} else {
			err = d.addRow(page[i])
		}
	}
	if err != nil {
		return err
	}
	return d.rows.Flush()
}

func (d *decoder) set(field int, stored string) {
	if out := d.rows.Batch.Columns[field]; out != nil {
		if err := d.columns[field].decode(stored, d.parsers[field], out, d.rows.Row); err != nil {
			d.rows.Spoil(field, err)
		}
	}
}

func (d *decoder) addRow(cells []rpc.Cell) error {
	d.set(0, cells[0].Row)
	for _, field := range d.order {
		order := 1
		for len(cells) > 0 {
			if order = compareColumn(&d.columns[field], cells[0].Family, cells[0].Qualifier); order <= 0 {
				break
			}
			cells = cells[1:]
		}
		if order == 0 {
			d.set(field, cells[0].Value)
		} else {
			d.rows.Batch.Columns[field].SetNull(d.rows.Row)
		}
	}
	return d.rows.End()
}

func (d *decoder) addCells(cells []rpc.Cell) error {
	for _, cell := range cells {
		d.set(0, cell.Row)
		d.set(cellFamily, cell.Family)
		d.set(cellQualifier, cell.Qualifier)
		d.set(cellValue, cell.Value)
		if out := d.rows.Batch.Columns[cellTimestamp]; out != nil {
			out.Ints[d.rows.Row] = cell.Millis
		}
		if err := d.rows.End(); err != nil {
			return err
		}
	}
	return nil
}
