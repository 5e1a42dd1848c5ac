package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type shapeKind uint8

const (
	leafShape shapeKind = iota
	structShape
	listShape
	mapShape
	variantShape
)

// shape is a part of a nested value, as it will be written in JSON.
type shape struct {
	kind shapeKind
	// The part is null below the level defined. A list or map is empty below filled, and continues at repetition.
	defined, filled, repetition int32
	// Its leaves are the column's from firstLeaf up to endLeaf.
	firstLeaf, endLeaf int
	// parts are a struct's members, a list's element, a map's key and value, or a variant's columns.
	parts []*shape
	// name is a member's, and label is that name in JSON with its colon.
	name, label string
}

// shaper works out the shape of one nested column, and gathers its leaves.
type shaper struct {
	first  int
	leaves []*leaf
	// inVariant has the groups that are known to be parts of a variant.
	inVariant map[*node]bool
}

func (s *shaper) start(kind shapeKind, n *node, defined int32) *shape {
	return &shape{kind: kind, defined: defined, firstLeaf: n.firstLeaf - s.first, endLeaf: n.endLeaf - s.first}
}

// field shapes a node, which is a list if it is repeated with no annotation around it.
func (s *shaper) field(n *node) *shape {
	if n.isRepeated() {
		return s.collection(listShape, n, s.element(n))
	}
	return s.element(n)
}

func (s *shaper) collection(kind shapeKind, repeated *node, parts ...*shape) *shape {
	out := s.start(kind, repeated, repeated.definition-1)
	out.filled, out.repetition, out.parts = repeated.definition, repeated.repetition, parts
	return out
}

// element shapes one occurrence of a node.
func (s *shaper) element(n *node) *shape {
	if n.isLeaf() {
		s.leaves = append(s.leaves, &leaf{node: n, meaning: meaningOf(n, tuple.KindJSON)})
		return s.start(leafShape, n, n.definition)
	}
	if inner := n.children[0]; len(n.children) == 1 && inner.isRepeated() {
		switch n.logical.(type) {
		case *format.MapType:
			if len(inner.children) == 2 {
				return s.collection(mapShape, inner, s.field(inner.children[0]), s.field(inner.children[1]))
			}
			return s.list(n, inner)
		case *format.ListType:
			return s.list(n, inner)
		}
	}
	out := s.start(structShape, n, n.definition)
	if _, top := n.logical.(*format.VariantType); (top || s.inVariant[n]) && isVariantGroup(n, top) {
		out.kind = variantShape
		s.markVariantParts(n.child(variantTyped))
	}
	for _, child := range n.children {
		member := s.field(child)
		member.name, member.label = child.Name, string(text.AppendQuoted(nil, child.Name))+":"
		out.parts = append(out.parts, member)
	}
	if out.kind == variantShape {
		orderVariantParts(out.parts)
	}
	return out
}

// list follows the format's rules for old writers, whose repeated node is the element and not a wrapper around it.
func (s *shaper) list(n, repeated *node) *shape {
	if len(repeated.children) != 1 || repeated.children[0].isRepeated() || repeated.Name == "array" || repeated.Name == n.Name+"_tuple" {
		return s.collection(listShape, repeated, s.element(repeated))
	}
	return s.collection(listShape, repeated, s.field(repeated.children[0]))
}
