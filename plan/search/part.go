package search

import (
	"slices"

	"github.com/weir/weir/plan/internal/joins"
)

// part is the orders that meet some constraints. The zero value is all of them.
type part []constraint

// constraint says whether the tables Hub and First are joined before Second is joined to either. That is so or not in
// every order, so a constraint and its opposite cut a part into two that have none in common.
type constraint struct {
	Hub    int  `json:"hub"`
	First  int  `json:"first"`
	Second int  `json:"second"`
	Holds  bool `json:"holds"`
}

// allows reports whether an order of the part may have a join of just these tables. If all of its joins are allowed,
// it lies within the part.
func (p part) allows(tables joins.Set) bool {
	for _, c := range p {
		hub, first, second := tables>>c.Hub&1, tables>>c.First&1, tables>>c.Second&1
		if c.Holds && second&(hub^first) != 0 || !c.Holds && hub&first&^second != 0 {
			return false
		}
	}
	return true
}

// allowsSplit reports whether the part may allow a split of some tables that has those of a on one side, and those of b on
// the other. It saves listing the splits that [part.allows] would refuse.
func (p part) allowsSplit(tables, a, b joins.Set) bool {
	for _, c := range p {
		three := joins.Only(c.Hub) | joins.Only(c.First) | joins.Only(c.Second)
		if one := (part{c}); (a | b).Covers(three&tables) && (!one.allows(a) || !one.allows(b)) {
			return false
		}
	}
	return true
}

func (p part) has(order *joins.Tree) bool {
	for join := range order.Joins() {
		if !p.allows(join.Tables) {
			return false
		}
	}
	return true
}

// spanning returns the tables in an order in which each shares a key with an earlier one, starting at the one that has
// most links. ends are those that no later one relies on, which can therefore be joined last, in any order.
func (l links) spanning() (order, ends []int) {
	hub := 0
	for i, linked := range l {
		if linked.Len() > l[hub].Len() {
			hub = i
		}
	}
	order = []int{hub}
	for i, reached := 0, joins.Only(hub); i < len(order); i++ {
		fresh := l[order[i]] &^ reached
		if order, reached = slices.AppendSeq(order, fresh.All()), reached|fresh; fresh == 0 {
			ends = append(ends, order[i])
		}
	}
	return order, ends
}

// carve cuts all orders into so many parts, or as many as the tables allow. Each constraint is on two ends of its own,
// so that no part is empty, and no planner can claim that its part is.
func (l links) carve(count int) []part {
	order, ends := l.spanning()
	var cut func(whole part, count int) []part
	cut = func(whole part, count int) []part {
		next := 2 * len(whole)
		if count <= 1 || next+1 >= len(ends) {
			return []part{whole}
		}
		with := func(holds bool) part {
			return append(slices.Clip(whole), constraint{Hub: order[0], First: ends[next], Second: ends[next+1], Holds: holds})
		}
		// Where the two can be joined to each other first, the second half is the larger.
		return append(cut(with(true), count/2), cut(with(false), count-count/2)...)
	}
	return cut(nil, count)
}

// example returns an order that lies within a part that carve made.
func (p part) example(l links) *joins.Tree {
	order, _ := l.spanning()
	for _, c := range p {
		last := []int{c.First, c.Second}
		if !c.Holds {
			slices.Reverse(last)
		}
		order = append(slices.DeleteFunc(order, func(table int) bool { return slices.Contains(last, table) }), last...)
	}
	tree := joins.Leaf(order[0])
	for _, table := range order[1:] {
		tree = joins.Join(tree, joins.Leaf(table))
	}
	return tree
}
