package joins

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// Block is some inner joins that feed one another, with the filters, renames and pipe names among them. Nothing in it
// can fail, and only its last join is read from outside. It gives the combinations of its tables' records in which
// each key's columns are equal and not null, and all conditions hold: in whatever order they are joined.
type Block struct {
	// Tables are the elements that it reads, from left to right.
	Tables []*plan.Element
	// Joins are its own, and Written is their order.
	Joins   []*plan.Element
	Written *Tree
	// Keys has the columns that must be equal, for each key. Those of a key are from at least two tables.
	Keys       [][]Column
	Conditions []Condition
	// Output has a column for each field of the last join.
	Output []Column
}

// Column is a field of one of a block's tables.
type Column struct{ Table, Field int }

// Condition must hold for a combination of records.
type Condition struct {
	Expr *expr.Expr
	// Columns has those that it reads, by the names that it uses.
	Columns map[string]Column
	// Tables are those of the columns.
	Tables Set
}

// IsMovable reports whether an element is a join that can be in a block. Its author must have left the strategy open.
// A join changes the sign of a float key that is zero, so those stay as they are.
func IsMovable(e *plan.Element) bool {
	j, isJoin := e.Operator.(plan.Join)
	return isJoin && j.Kind == plan.Inner && j.Strategy == plan.Auto && !j.NullsMatch &&
		!slices.Contains(j.Paired.Pick(j.LeftKeys).Types(), tuple.Float) && (j.Where == nil || plan.Separable(j.Where, j.Paired) != nil)
}

// BlockAt returns the block that ends at a movable join.
func BlockAt(g *plan.Graph, last *plan.Element) *Block {
	b := new(Block)
	b.Written, b.Output = b.addJoin(g, last)
	return b
}

func (b *Block) addJoin(g *plan.Graph, e *plan.Element) (*Tree, []Column) {
	b.Joins = append(b.Joins, e)
	j := e.Operator.(plan.Join)
	left, lefts := b.addSide(g, g.Input(e))
	right, rights := b.addSide(g, g.Element(e.Inputs[1]))
	for i, key := range j.LeftKeys {
		b.equate(lefts[key], rights[j.RightKeys[i]])
	}
	for _, kept := range j.RightKept {
		lefts = append(lefts, rights[kept])
	}
	if j.Where != nil {
		b.require(j.Where.Conjuncts(), j.Paired, lefts)
	}
	return Join(left, right), lefts
}

// addSide returns the order of what a join reads, and a column for each of its fields.
func (b *Block) addSide(g *plan.Graph, side *plan.Element) (tree *Tree, columns []Column) {
	var between []*plan.Element
	e := side
	for ; !g.IsShared(e.ID) && onlyChooses(g, e); e = g.Input(e) {
		between = append(between, e)
	}
	if g.IsShared(e.ID) || !IsMovable(e) || len(b.Joins)+1 == MostTables {
		for field := range side.Fields {
			columns = append(columns, Column{Table: len(b.Tables), Field: field})
		}
		b.Tables = append(b.Tables, side)
		return Leaf(len(b.Tables) - 1), columns
	}
	tree, columns = b.addJoin(g, e)
	for _, e := range slices.Backward(between) {
		chosen := make([]Column, len(e.Fields))
		for field := range chosen {
			position, _ := e.Origin(field)
			chosen[field] = columns[position]
		}
		columns = chosen
		b.require(e.Conditions(), e.Fields, columns)
	}
	return tree, columns
}

// onlyChooses reports whether all that an element does is choose among records or fields.
func onlyChooses(g *plan.Graph, e *plan.Element) bool {
	for field := range e.Fields {
		if _, passed := e.Origin(field); !passed {
			return false
		}
	}
	return g.IsTransparent(e) || e.Conditions() != nil
}

func (b *Block) equate(left, right Column) {
	key := []Column{left, right}
	b.Keys = slices.DeleteFunc(b.Keys, func(other []Column) bool {
		overlaps := slices.Contains(other, left) || slices.Contains(other, right)
		if overlaps {
			key = slices.Concat(other, slices.DeleteFunc(key, func(c Column) bool { return slices.Contains(other, c) }))
		}
		return overlaps
	})
	b.Keys = append(b.Keys, key)
}

func (b *Block) require(conjuncts []*expr.Expr, fields tuple.Fields, columns []Column) {
	for _, conjunct := range conjuncts {
		if first, second, is := AsKeys(conjunct, fields); is && columns[first].Table != columns[second].Table {
			b.equate(columns[first], columns[second])
			continue
		}
		c := Condition{Expr: conjunct, Columns: map[string]Column{}}
		for _, name := range conjunct.Fields() {
			c.Columns[name] = columns[fields.Index(name)]
			c.Tables |= Only(c.Columns[name].Table)
		}
		b.Conditions = append(b.Conditions, c)
	}
}

// AsKeys returns the positions of two fields, if a condition holds just where they would match as a join's keys.
func AsKeys(condition *expr.Expr, fields tuple.Fields) (first, second int, is bool) {
	a, b, is := condition.AsEquality()
	if !is {
		return 0, 0, false
	}
	first, second = fields.Index(a), fields.Index(b)
	t := fields[first].Type
	return first, second, t == fields[second].Type && t != tuple.Float && t != tuple.JSON
}
