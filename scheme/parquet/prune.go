package parquet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

// isRuledOut reports whether the statistics show that no record of the group meets all of the comparisons.
func (g *group) isRuledOut() bool {
	return slices.ContainsFunc(g.scan.Comparisons, func(comparison expr.Comparison) bool {
		c := g.columns[comparison.Field]
		if c == nil {
			return true
		}
		if c.shape != nil || c.isCast() {
			return false
		}
		if g.chunk(c.leaves[0]).Statistics.NullCount == g.NumRows {
			return true
		}
		least, greatest, known := g.bounds(c.leaves[0])
		return known && excludes(least, greatest, comparison)
	})
}

// bounds returns values that none of a leaf's are below and above.
func (g *group) bounds(l *leaf) (least, greatest *tuple.Column, known bool) {
	orders, statistics := g.file.metadata.ColumnOrders, &g.chunk(l).Statistics
	// Without a column order, the statistics may follow any order at all.
	if !l.meaning.ordered || l.firstLeaf >= len(orders) || orders[l.firstLeaf].Value == nil || !isUnderstood(l.node) {
		return nil, nil, false
	}
	least, greatest = decodeBound(l, statistics.MinValue), decodeBound(l, statistics.MaxValue)
	return least, greatest, least != nil && greatest != nil
}

// isUnderstood is false for the annotations that are read as plain bytes, but have another order or none.
func isUnderstood(n *node) bool {
	switch n.logical.(type) {
	case *format.GeometryType, *format.GeographyType, *format.BsonType:
		return false
	}
	return true
}

func decodeBound(l *leaf, stored []byte) *tuple.Column {
	plain := wire.Plain{Physical: l.physical(), Src: stored}
	if plain.Type == format.ByteArray {
		plain.Src = wire.AppendByteArray(nil, tuple.View(stored))
	}
	var v values
	if stored == nil || plain.Size() > 0 && len(stored) != plain.Size() || v.decode(&plain, &l.meaning, 1, len(stored)) != nil ||
		v.IsNull(0) || v.Type == tuple.Float && math.IsNaN(v.Floats[0]) {
		return nil
	}
	return &v.Column
}

func excludes(least, greatest *tuple.Column, c expr.Comparison) bool {
	// Statistics leave out NaN, which is unequal to and above every number.
	if c.Value.Type == tuple.Float &&
		(math.IsNaN(c.Value.Floats[0]) || c.Relation != expr.Equal && c.Relation != expr.Less && c.Relation != expr.LessOrEqual) {
		return false
	}
	low, high := compareFirst(least, c.Value), compareFirst(greatest, c.Value)
	switch c.Relation {
	case expr.Equal:
		return low > 0 || high < 0
	case expr.NotEqual:
		return low == 0 && high == 0
	case expr.Less:
		return low >= 0
	case expr.LessOrEqual:
		return low > 0
	case expr.Greater:
		return high <= 0
	case expr.GreaterOrEqual:
		return high < 0
	}
	return false
}

// compareFirst compares the first rows of two columns of one type.
func compareFirst(a, b *tuple.Column) int {
	switch a.Type.Storage() {
	case tuple.InInts:
		return cmp.Compare(a.Ints[0], b.Ints[0])
	case tuple.InFloats:
		return cmp.Compare(a.Floats[0], b.Floats[0])
	case tuple.InDecimals:
		return a.Decimals[0].Cmp(b.Decimals[0])
	case tuple.InBools:
		return cmp.Compare(bit(a.Bools[0]), bit(b.Bools[0]))
	}
	return cmp.Compare(a.Strings[0], b.Strings[0])
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// isClean reports whether a group is sure to have no bad records, which pruning must not hide.
// It reads only the columns that the metadata cannot vouch for. A failure is left for the full read to report.
func (r *groupReader) isClean(ctx context.Context, g *group) bool {
	for _, field := range g.scan.used {
		c := g.columns[field]
		if c == nil || !c.isCast() && !slices.ContainsFunc(c.leaves, g.isInDoubt) {
			continue
		}
		if r.start(g, field) != nil || !r.isCleanField(ctx, g, field) {
			return false
		}
	}
	return true
}

func (g *group) isInDoubt(l *leaf) bool {
	switch l.meaning.risk {
	case noRisk:
		return false
	case atExtremes:
		_, _, good := g.bounds(l)
		return !good
	}
	_, isText := l.logical.(*format.StringType)
	return !isText || g.file.metadata.CreatedBy != createdBy // We check text before we write it.
}

func (r *groupReader) isCleanField(ctx context.Context, g *group, field int) bool {
	reader, caster := r.readers[field], r.emitter.Casters[field]
	var faults tuple.Faults
	for left := g.NumRows; left > 0; {
		ready, err := reader.ready()
		if err != nil || ctx.Err() != nil {
			return false
		}
		if flat, is := reader.(*leafReader); is && caster == nil && len(flat.dictionary.bad) == 0 && isAllIndexed(g.chunk(flat.leaf)) {
			return true
		}
		n := int(min(left, int64(ready), tuple.BatchSize))
		v, err := reader.read(n)
		if err == nil && caster != nil {
			caster.Cast(&v.Column, &faults)
		}
		if err != nil || len(v.bad) > 0 || faults.Len() > 0 {
			return false
		}
		left -= int64(n)
	}
	return true
}

// isAllIndexed reports whether all of a chunk's values are in its dictionary.
func isAllIndexed(chunk *format.ColumnMetaData) bool {
	if len(chunk.EncodingStats) > 0 {
		return !slices.ContainsFunc(chunk.EncodingStats, func(s format.PageEncodingStats) bool {
			return s.PageType != format.DictionaryPage && !isIndexed(s.Encoding)
		})
	}
	return slices.ContainsFunc(chunk.Encoding, isIndexed) && !slices.ContainsFunc(chunk.Encoding, func(e format.Encoding) bool {
		return !isIndexed(e) && e != format.RLE && e != format.BitPacked
	})
}
