package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
)

// A variant is a group of its keys' names, a binary value, and a typed one: the parts that its writer
// chose to store as ordinary columns. The members and elements of a typed value are such groups again, less the names.
const (
	variantMetadata = "metadata"
	variantValue    = "value"
	variantTyped    = "typed_value"
)

// variantOrder is the order in which the parts are read.
var variantOrder = []string{variantMetadata, variantTyped, variantValue}

// isVariantGroup reports whether n has the form of a variant or, if not top, of a part of one.
func isVariantGroup(n *node, top bool) bool {
	for _, child := range n.children {
		isBinary := child.isFlat() && child.physical().Raw() == tuple.Bytes && child.logical == nil
		switch {
		case n.child(child.Name) != child || child.isRepeated():
			return false
		case child.Name == variantTyped, child.Name == variantValue && isBinary, child.Name == variantMetadata && isBinary && top:
		default:
			return false
		}
	}
	return !top || n.child(variantMetadata) != nil
}

// markVariantParts notes the members or the element of a typed value, if there is one.
func (s *shaper) markVariantParts(typed *node) {
	if typed == nil || typed.isLeaf() {
		return
	}
	if _, isList := typed.logical.(*format.ListType); isList {
		typed = typed.children[0]
	}
	for _, part := range typed.children {
		s.inVariant[part] = true
	}
}

// orderVariantParts puts a variant's columns in the order for reading, and its typed members in the order of their keys.
func orderVariantParts(parts []*shape) {
	slices.SortFunc(parts, func(a, b *shape) int { return slices.Index(variantOrder, a.name) - slices.Index(variantOrder, b.name) })
	for _, part := range parts {
		if part.kind == structShape {
			slices.SortFunc(part.parts, func(a, b *shape) int { return strings.Compare(a.name, b.name) })
		}
	}
}

// appendVariant writes a variant or a part of one. It writes nothing if neither of its values is set,
// which in an object means that there is no such member.
func (r *nestedReader) appendVariant(s *shape, repetition int32) error {
	start := len(r.json)
	for _, part := range s.parts {
		c, end := &r.cursors[part.firstLeaf], len(r.json)
		level, err := c.level(repetition)
		switch {
		case err != nil:
		case level < part.defined:
			err = r.appendAbsent(part, "", level, repetition)
		case part.name == variantMetadata:
			r.variants.metadata = append(r.variants.metadata[:0], c.entries.Strings[c.at]...)
			c.at++
		case part.name == variantValue:
			r.json, err = r.variants.append(r.json, tuple.ViewBytes(c.entries.Strings[c.at]), 0)
			c.at++
		default:
			err = r.append(part, repetition)
		}
		if err == nil && end > start && len(r.json) > end {
			err = r.mergeObjects(start, end)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mergeObjects joins an object's typed members to its others, in the order of their keys as an untyped object has them.
func (r *nestedReader) mergeObjects(first, second int) error {
	if r.json[first] != '{' || r.json[second] != '{' {
		return errVariant
	}
	r.unmerged, r.members = append(r.unmerged[:0], r.json[first:]...), r.members[:0]
	for _, object := range []string{tuple.View(r.unmerged[:second-first]), tuple.View(r.unmerged[second-first:])} {
		for at := 1; at < len(object)-1; {
			_, value, _ := jsonscan.SkipKey(object, at)
			end, err := jsonscan.SkipValue(object, value, 1)
			if err != nil {
				return err
			}
			r.members, at = append(r.members, object[at:end]), end+1
		}
	}
	slices.Sort(r.members)
	r.json = append(r.json[:first], '{')
	for i, member := range r.members {
		if i > 0 {
			r.json = append(r.json, ',')
		}
		r.json = append(r.json, member...)
	}
	r.json = append(r.json, '}')
	return nil
}
