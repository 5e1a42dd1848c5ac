package parquet

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

type scan struct {
	*layout
	scheme.Request
	// used has the positions of the fields in use.
	used    []int
	readers sync.Pool // of *groupReader
}

func (l *layout) NewScan(request scheme.Request) (scheme.Scan, error) {
	s := &scan{layout: l, Request: request}
	for i := range l.fields {
		if request.Used == nil || request.Used[i] {
			s.used = append(s.used, i)
		}
	}
	s.readers.New = func() any { return newGroupReader(s) }
	return s, nil
}

func (s *scan) Splits(ctx context.Context, input scheme.File) (scheme.Splits, error) {
	f, columns, err := s.open(ctx, input)
	if err != nil {
		return nil, err
	}
	if columns, err = s.match(columns); err != nil {
		f.Close()
		return nil, f.explain(err)
	}
	splits := &groups{Closer: f}
	var before, middle int64
	for i := range f.metadata.RowGroups {
		g := &f.metadata.RowGroups[i]
		middle = middleOf(g, middle, f.Size)
		if r := input.Piece; g.NumRows > 0 && (r == nil || r.Start <= middle && middle < r.End) {
			splits.all = append(splits.all, group{RowGroup: g, scan: s, file: f, columns: columns, before: before})
		}
		before += g.NumRows
	}
	return splits, nil
}

// groups hands out a file's row groups.
type groups struct {
	io.Closer
	all   []group
	taken atomic.Int64
}

func (g *groups) Next(context.Context) (scheme.Split, error) {
	if i := g.taken.Add(1) - 1; i < int64(len(g.all)) {
		return &g.all[i], nil
	}
	return nil, io.EOF
}

// group is a row group, as a split.
type group struct {
	*format.RowGroup
	scan *scan
	file *file
	// columns has an entry for each field, which is nil if the file has no values for it.
	columns []*column
	// before is the number of records in earlier row groups.
	before int64
}

func (g *group) chunk(l *leaf) *format.ColumnMetaData { return &g.Columns[l.firstLeaf].MetaData }

func (g *group) Read(ctx context.Context, out scheme.Receiver) error {
	r := g.scan.readers.Get().(*groupReader)
	defer g.scan.readers.Put(r)
	if g.isRuledOut() && r.isClean(ctx, g) {
		return nil
	}
	return r.read(ctx, g, out)
}

// position numbers a batch's records within their file.
type position tuple.Place

func (p *position) Locate(row int) tuple.Place {
	return tuple.Place{File: p.File, Line: p.Line + int64(row)}
}
