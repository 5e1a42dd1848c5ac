package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/internal/pack"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

type exported struct {
	Supplied, TypedBy []string
	Fields            tuple.Fields
	First             string
}

func (parquetScheme) ReadsPieces() bool { return true }

func (parquetScheme) Export(learnt scheme.Layout) []byte {
	l := learnt.(*layout)
	return pack.Bytes(exported{Supplied: l.supplied, TypedBy: l.typedBy, Fields: l.fields, First: l.first})
}

func (s parquetScheme) Import(data []byte) (scheme.Layout, error) {
	e, err := pack.Value[exported](data)
	l := &layout{scheme: s, supplied: e.Supplied, typedBy: e.TypedBy, fields: e.Fields, first: e.First, position: map[string]int{}}
	for at, f := range l.fields {
		l.position[f.Name] = at
	}
	return l, err
}

// middleOf returns the offset by which a row group belongs to a piece. It lies in the file, and not before that of the
// group before, whatever the footer says.
func middleOf(g *format.RowGroup, before, size int64) int64 {
	if len(g.Columns) == 0 {
		return before
	}
	last := &g.Columns[len(g.Columns)-1].MetaData
	middle := g.Columns[0].MetaData.DataPageOffset/2 + last.DataPageOffset/2 + last.TotalCompressedSize/2
	return min(max(middle, before), size-1)
}
