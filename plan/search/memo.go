package search

import (
	"context"
	"math"
	"slices"

	"github.com/weir/weir/plan/internal/joins"
)

// memo holds the plans that a search has seen. All joins of one set of tables give the same records, so they form a
// group, of which only the cheapest need be kept.
type memo struct {
	*problem
	ctx    context.Context
	links  links
	part   part
	groups map[joins.Set]*group
	// steps counts the ways to split a group in two that have been costed.
	steps, budget int
}

type group struct {
	size
	// cost is infinite until the group has a plan, and left is then that plan's left side.
	cost float64
	left joins.Set
	// explored is true once no cheaper plan can exist.
	explored bool
}

// outcome is the best order that a search found.
type outcome struct {
	order *joins.Tree
	steps int
	// finished is false if the budget ran out, so that there may be a cheaper order.
	finished bool
}

// explore searches one part of a problem's orders, going on from one that has been proved.
func explore(ctx context.Context, p *problem, proved *joins.Tree, within part, budget int) outcome {
	m := &memo{problem: p, ctx: ctx, links: p.links(), part: within, groups: map[joins.Set]*group{}, budget: budget}
	all := proved.Tables
	for _, order := range []*joins.Tree{proved, within.example(m.links), m.greedy()} {
		if order != nil {
			m.replay(order, m.group)
		}
	}
	// Small groups come first, so that what the budget allows improves the best plan, however soon it ends.
	m.replay(m.best(all), m.explored)
	return outcome{order: m.best(all), steps: m.steps, finished: m.group(all).explored}
}

// replay enters each join of an order, as far as it lies within the part.
func (m *memo) replay(order *joins.Tree, then func(joins.Set) *group) {
	for join := range order.Joins() {
		if left, right := join.Left.Tables, join.Right.Tables; m.part.allows(join.Tables) {
			m.offer(m.group(join.Tables), left, right, m.group(left), m.group(right))
			then(join.Tables)
		}
	}
}

func (m *memo) group(tables joins.Set) *group {
	g := m.groups[tables]
	if g == nil {
		if g = (&group{size: m.size(tables), explored: tables.Len() == 1}); !g.explored {
			g.cost = math.Inf(1)
		}
		m.groups[tables] = g
	}
	return g
}

// offer considers the join of two groups, with either on the left.
func (m *memo) offer(to *group, first, second joins.Set, a, b *group) {
	if cost := a.cost + b.cost + m.Platform.cost(a.size, b.size, to.size); cost < to.cost {
		to.cost, to.left = cost, first
	}
	if cost := a.cost + b.cost + m.Platform.cost(b.size, a.size, to.size); cost < to.cost {
		to.cost, to.left = cost, second
	}
}

func (m *memo) best(tables joins.Set) *joins.Tree {
	if tables.Len() == 1 {
		return joins.Leaf(tables.First())
	}
	left := m.groups[tables].left
	return joins.Join(m.best(left), m.best(tables&^left))
}

// greedy makes the smallest join that it can, again and again. It is nil if the part leaves it no way to end.
func (m *memo) greedy() *joins.Tree {
	var trees []*joins.Tree
	for i := range m.Tables {
		trees = append(trees, joins.Leaf(i))
	}
	for len(trees) > 1 {
		first, second, least := 0, 0, math.Inf(1)
		for i, a := range trees {
			linked := m.links.of(a.Tables)
			for j, b := range trees[:i] {
				if both := a.Tables | b.Tables; linked&b.Tables != 0 && m.part.allows(both) && m.group(both).records < least {
					first, second, least = j, i, m.group(both).records
				}
			}
		}
		if first == second {
			return nil
		}
		trees[first] = joins.Join(trees[first], trees[second])
		trees = slices.Delete(trees, second, second+1)
	}
	return trees[0]
}

// explored returns a group after costing every way to split it into two sets that each hang together by keys.
func (m *memo) explored(tables joins.Set) *group {
	g := m.group(tables)
	if !g.explored {
		g.explored = m.split(g, tables, joins.Only(tables.First()), 0)
	}
	return g
}

// split offers each split once whose first set has all of some tables, which hang together, and none of those barred.
// It returns false if the budget ran out.
func (m *memo) split(g *group, tables, some, barred joins.Set) bool {
	for rest := tables &^ some; rest != 0; {
		// The second set must lie within one of the islands that are left.
		second := m.links.reach(rest.First(), rest)
		if rest &^= second; !second.Covers(barred) {
			continue
		}
		first := tables &^ second
		if m.part.allows(first) && m.part.allows(second) {
			a, b := m.explored(first), m.explored(second)
			if m.offer(g, first, second, a, b); !a.explored || !b.explored || !m.spend() {
				return false
			}
		}
		passed := barred
		for next := range (m.links.of(first) & second &^ barred).All() {
			if grown := first | joins.Only(next); m.part.allowsSplit(tables, grown, passed) && !m.split(g, tables, grown, passed) {
				return false
			}
			passed |= joins.Only(next)
		}
	}
	return true
}

func (m *memo) spend() bool {
	const stepsBetweenChecks = 1 << 14
	if m.steps%stepsBetweenChecks == 0 && m.ctx.Err() != nil {
		m.budget = m.steps
	}
	if m.steps >= m.budget {
		return false
	}
	m.steps++
	return true
}
