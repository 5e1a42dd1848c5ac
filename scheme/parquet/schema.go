package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme/parquet/internal/wire"
)

// maxSchemaDepth keeps nested values well inside JSON's own limit.
const maxSchemaDepth = 255

// node is an element of a file's schema.
type node struct {
	*format.SchemaElement
	logical  format.LogicalTypeValue
	children []*node
	// definition and repetition are the levels of a value that reaches this node.
	definition, repetition int32
	// Its leaves are the row groups' columns from firstLeaf up to endLeaf.
	firstLeaf, endLeaf int
}

func (n *node) isLeaf() bool     { return len(n.children) == 0 }
func (n *node) isRepeated() bool { return n.RepetitionType.V == format.Repeated }
func (n *node) isFlat() bool     { return n.isLeaf() && !n.isRepeated() }

func (n *node) physical() wire.Physical {
	return wire.Physical{Type: n.Type.V, Length: int(n.TypeLength.V)}
}

func (n *node) child(name string) *node {
	for _, child := range n.children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// parseSchema builds the tree from its elements in depth-first order, and returns the root.
func parseSchema(elements []format.SchemaElement) (*node, error) {
	p := schemaParser{rest: elements}
	root, err := p.parse(&node{}, 0)
	if err == nil && len(p.rest) > 0 {
		return nil, wire.Damaged("its schema goes on past its end")
	}
	return root, err
}

type schemaParser struct {
	rest   []format.SchemaElement
	leaves int
}

func (p *schemaParser) parse(parent *node, depth int) (*node, error) {
	if len(p.rest) == 0 {
		return nil, wire.Damaged("its schema is incomplete")
	}
	if depth > maxSchemaDepth {
		return nil, fmt.Errorf("the schema is nested deeper than %d levels", maxSchemaDepth)
	}
	n := &node{SchemaElement: &p.rest[0], definition: parent.definition, repetition: parent.repetition, firstLeaf: p.leaves}
	n.logical, p.rest = logicalType(n.SchemaElement), p.rest[1:]
	if depth > 0 && n.RepetitionType.V != format.Required {
		n.definition++
		if n.isRepeated() {
			n.repetition++
		}
	}
	for range n.NumChildren.V {
		child, err := p.parse(n, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	if depth > 0 && n.isLeaf() {
		t := n.physical()
		if !n.Type.Valid || t.Type < format.Boolean || t.Type > format.FixedLenByteArray || t.Type == format.FixedLenByteArray && t.Length <= 0 {
			return nil, wire.Damaged("the column %q has no type", n.Name)
		}
		p.leaves++
	}
	n.endLeaf = p.leaves
	return n, nil
}
