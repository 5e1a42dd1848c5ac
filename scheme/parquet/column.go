package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// column is a top-level field of one file.
type column struct {
	// Field has the name in the layout, and the type that the leaves are read as.
	tuple.Field
	node *node
	// declared is nil if the field has no declaration.
	declared *tuple.Declaration
	leaves   []*leaf
	// shape is nil if the column is flat.
	shape *shape
}

func newColumn(n *node, declared *tuple.Declaration) (*column, error) {
	c := &column{Field: tuple.Field{Name: n.Name, Type: tuple.JSON}, node: n, declared: declared}
	var want tuple.Declaration
	if declared != nil {
		want, c.Name = *declared, declared.Name
	}
	if !n.isFlat() {
		s := shaper{first: n.firstLeaf, inVariant: map[*node]bool{}}
		c.shape = s.field(n)
		c.leaves = s.leaves
		return c, nil
	}
	if want.Type == tuple.JSON || want.Format != "" { // These convert the column's own type, as the cast step would.
		want.Type = tuple.Type{}
	}
	m := meaningOf(n, want.Type.Kind)
	if t, is := n.logical.(*format.TimestampType); is && !t.IsAdjustedToUTC && m.Type == tuple.Time && want.Zone != "" {
		zone, err := text.LoadZone(want.Zone)
		if err != nil {
			return nil, err
		}
		m = inZone(m, zone, want.Zone)
	}
	c.Type, c.leaves = m.Type, []*leaf{{node: n, meaning: m}}
	return c, nil
}

// isUntyped reports a column that is always null, and so fits a field of any type.
func (c *column) isUntyped() bool {
	_, null := c.node.logical.(*format.NullType)
	return null && c.shape == nil
}

// field is what the column gives to the layout.
func (c *column) field() tuple.Field {
	if c.declared != nil {
		return c.declared.Field()
	}
	return c.Field
}

// isCast reports whether the values are converted once more after their leaves are read.
func (c *column) isCast() bool { return c.field().Type != c.Type }
