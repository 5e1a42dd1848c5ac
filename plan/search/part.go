package search

import (
	"slices"

	"github.com/weir/weir/plan/internal/joins"
)

// part is the orders that meet some constraints. The zero value is all of them.
type part []constraint

// constraint says whether the tables a and b are joined before last is joined to either. In every order, exactly one of
// three tables is last, so constraints cut a part into two or three that have no order in common.
type constraint struct {
	a, b, last int
	holds      bool
}

// allows reports whether an order of the part may have a join of just these tables. If all of its joins are allowed,
// it lies within the part.
func (p part) allows(tables joins.Set) bool {
	for _, c := range p {
		a, b, last := tables>>c.a&1, tables>>c.b&1, tables>>c.last&1
		if c.holds && last&(a^b) != 0 || !c.holds && a&b&^last != 0 {
			return false
		}
	}
	return true
}

// allowsSplit reports whether the part may allow a split of some tables that has those of a on one side, and those of b on
// the other. It saves listing the splits that [part.allows] would refuse.
func (p part) allowsSplit(tables, a, b joins.Set) bool {
	for _, c := range p {
		three := joins.Only(c.a) | joins.Only(c.b) | joins.Only(c.last)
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

// carve cuts all orders into so many parts, or as many as the tables allow. Each cut is by ends of its own, so that no
// part is empty, and no planner can claim that its part is.
func (l links) carve(count int) []part {
	order, ends := l.spanning()
	var cut func(whole part, ends []int, count int) []part
	cut = func(whole part, ends []int, count int) (parts []part) {
		if count <= 1 || len(ends) < 2 {
			return []part{whole}
		}
		x, y := ends[0], ends[1]
		ways := []constraint{{order[0], x, y, true}, {order[0], x, y, false}}
		// Those two halves are equal unless the ends can be joined to each other.
		if count > 2 && len(ends) > 2 && l[x].Covers(joins.Only(y)) {
			z := ends[2]
			ways = []constraint{{x, y, z, true}, {x, z, y, true}, {y, z, x, true}}
		}
		for i, way := range ways {
			parts = append(parts, cut(append(slices.Clip(whole), way), ends[len(ways):], (count+i)/len(ways))...)
		}
		return parts
	}
	return cut(nil, ends, count)
}

// example returns an order that lies within a part that carve made.
func (p part) example(l links) *joins.Tree {
	order, _ := l.spanning()
	for _, c := range p {
		late := c.last
		if !c.holds {
			late = c.b
		}
		order = append(slices.DeleteFunc(order, func(table int) bool { return table == late }), late)
	}
	tree := joins.Leaf(order[0])
	for _, table := range order[1:] {
		tree = joins.Join(tree, joins.Leaf(table))
	}
	return tree
}
