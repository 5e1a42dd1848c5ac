package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
	"github.com/weir/weir/tuple"
)

// ReorderJoins takes the inner joins that end at an element in another order, such as "((3 1) 2)", which numbers their
// tables from left to right. Each new join is on all keys that its sides share, also those that they shared only by way
// of a third table, and must have at least one. Each condition is checked at the first join that has its fields.
var ReorderJoins = plan.Transformer("reorder-joins", plan.PostResolve, movableJoin, func(g *plan.Graph, m plan.Match) (bool, error) {
	last := m.Elements[0]
	b := &rebuilder{g: g, like: last, Block: joins.BlockAt(g, last)}
	order, err := joins.Parse(m.With, len(b.Tables))
	if err != nil {
		return false, err
	}
	b.nameColumns()
	joined, err := b.build(order)
	if err != nil {
		return false, err
	}
	return true, substituteAs(g, last, joined.id, b.namesOf(b.Output))
}).AsChoice("A ⋈ B = B ⋈ A, and (A ⋈ B) ⋈ C = A ⋈ (B ⋈ C)")

var movableJoin = plan.Any().Where(func(_ *plan.Graph, e *plan.Element) bool { return joins.IsMovable(e) })

type rebuilder struct {
	*joins.Block
	g    *plan.Graph
	like *plan.Element
	// names has a name for each table's fields, which no other column has.
	names [][]string
}

// partial is the join of some tables.
type partial struct {
	id plan.ID
	// keys has, for each of the block's, those of its columns here that are not yet known to be equal.
	keys [][]joins.Column
}

func (b *rebuilder) nameColumns() {
	count, taken := map[string]int{}, map[string]bool{}
	for _, table := range b.Tables {
		for _, f := range table.Fields {
			count[f.Name]++
		}
	}
	for _, table := range b.Tables {
		names := table.Fields.Names()
		for i, name := range names {
			if count[name] > 1 {
				name = table.Pipe + "." + name
				for taken[name] || count[name] > 0 {
					name += "'"
				}
			}
			names[i], taken[name] = name, true
		}
		b.names = append(b.names, names)
	}
}

func (b *rebuilder) namesOf(columns []joins.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = b.names[c.Table][c.Field]
	}
	return names
}

func (b *rebuilder) build(order *joins.Tree) (built partial, err error) {
	if order.Left == nil {
		table := order.Tables.First()
		for _, key := range b.Keys {
			built.keys = append(built.keys, slices.DeleteFunc(slices.Clone(key), func(c joins.Column) bool { return c.Table != table }))
		}
		built.id, err = renameAll(b.g, b.Tables[table], b.names[table])
		return built, err
	}
	left, err := b.build(order.Left)
	if err != nil {
		return built, err
	}
	right, err := b.build(order.Right)
	if err != nil {
		return built, err
	}
	var by, rightBy []joins.Column
	for i, lefts := range left.keys {
		rights := right.keys[i]
		if built.keys = append(built.keys, slices.Concat(lefts, rights)); len(lefts) == 0 || len(rights) == 0 {
			continue
		}
		by, rightBy = append(by, lefts...), append(rightBy, slices.Repeat(rights[:1], len(lefts))...)
		by, rightBy = append(by, slices.Repeat(lefts[:1], len(rights)-1)...), append(rightBy, rights[1:]...)
		built.keys[i] = lefts[:1]
	}
	if by == nil {
		return built, fmt.Errorf("the tables %s and %s share no key", order.Left, order.Right)
	}
	join := plan.Join{Kind: plan.Inner, Strategy: plan.Auto, By: b.namesOf(by), RightBy: b.namesOf(rightBy), Where: b.conditionAt(order)}
	e, err := b.g.Derive(b.like, join, left.id, right.id)
	if err != nil {
		return built, err
	}
	built.id = e.ID
	return built, nil
}

// conditionAt returns what a join is the first that can check, or nil.
func (b *rebuilder) conditionAt(order *joins.Tree) *expr.Expr {
	var conditions []*expr.Expr
	for _, c := range b.Conditions {
		checked := func(side *joins.Tree) bool { return side.Left != nil && side.Tables.Covers(c.Tables) }
		if order.Tables.Covers(c.Tables) && !checked(order.Left) && !checked(order.Right) {
			conditions = append(conditions, c.Expr.Rename(func(name string) string { return b.names[c.Columns[name].Table][c.Columns[name].Field] }))
		}
	}
	return expr.All(conditions)
}

// renameAll returns an element that has e's records, with a name for each field.
func renameAll(g *plan.Graph, e *plan.Element, names []string) (plan.ID, error) {
	changed := map[string]string{}
	for i, f := range e.Fields {
		if f.Name != names[i] {
			changed[f.Name] = names[i]
		}
	}
	if len(changed) == 0 {
		return e.ID, nil
	}
	renamed, err := g.Derive(e, plan.Each{Function: op.Rename(changed)}, e.ID)
	if err != nil {
		return 0, err
	}
	return renamed.ID, nil
}

// substituteAs puts another element's records in the place of e's. from names the field that stands for each of e's.
func substituteAs(g *plan.Graph, e *plan.Element, instead plan.ID, from []string) error {
	shown := make([]string, len(from))
	for i, f := range e.Fields {
		if shown[i] = label.Name(f.Name); from[i] != f.Name {
			shown[i] += " = " + label.Name(from[i])
		}
	}
	restore := op.Function{Label: "restore [" + strings.Join(shown, ", ") + "]", Bind: func(arguments tuple.Fields) (op.Bound, error) {
		positions, err := arguments.FindAll(from)
		return op.Bound{Results: e.Fields, Takes: positions, Copies: append([]int{}, positions...), Output: tuple.Results}, err
	}}
	restored, err := g.Derive(e, plan.Each{Function: restore}, instead)
	if err == nil {
		g.Substitute(e.ID, restored.ID)
	}
	return err
}
