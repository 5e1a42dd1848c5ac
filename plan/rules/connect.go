package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// connect divides elements into the groups that some of their edges hold together, keeping their order.
// The elements must include every input for which joined is true.
func connect(elements []*plan.Element, joined func(from plan.ID, to *plan.Element) bool) [][]plan.ID {
	sets := disjointSets{}
	for _, e := range elements {
		for _, input := range e.Inputs {
			if joined(input, e) {
				sets.unite(e.ID, input)
			}
		}
	}
	return sets.divide(elements)
}

// disjointSets has the parent of each element that is not the root of its set.
type disjointSets map[plan.ID]plan.ID

func (s disjointSets) root(id plan.ID) plan.ID {
	if s[id] == 0 {
		return id
	}
	s[id] = s.root(s[id])
	return s[id]
}

func (s disjointSets) unite(a, b plan.ID) {
	if a, b = s.root(a), s.root(b); a != b {
		s[a] = b
	}
}

func (s disjointSets) divide(elements []*plan.Element) [][]plan.ID {
	var groups [][]plan.ID
	at := map[plan.ID]int{}
	for _, e := range elements {
		root := s.root(e.ID)
		if _, seen := at[root]; !seen {
			at[root], groups = len(groups), append(groups, nil)
		}
		groups[at[root]] = append(groups[at[root]], e.ID)
	}
	return groups
}

func elementsOf(g *plan.Graph, ids []plan.ID) []*plan.Element {
	elements := make([]*plan.Element, len(ids))
	for i, id := range ids {
		elements[i] = g.Element(id)
	}
	return elements
}

// waves returns for each group how many others must run before it, one after another. Elements in no group are done.
func waves(g *plan.Graph, groups [][]plan.ID) []int {
	groupOf := map[plan.ID]int{}
	for i, group := range groups {
		for _, id := range group {
			groupOf[id] = i
		}
	}
	wave, seen := make([]int, len(groups)), make([]bool, len(groups))
	var visit func(i int) int
	visit = func(i int) int {
		if !seen[i] {
			seen[i] = true
			for _, id := range groups[i] {
				for _, input := range g.Element(id).Inputs {
					if before, found := groupOf[input]; found && before != i {
						wave[i] = max(wave[i], visit(before)+1)
					}
				}
			}
		}
		return wave[i]
	}
	for i := range groups {
		visit(i)
	}
	return wave
}

// inWaves puts groups in an order in which they can run.
func inWaves(g *plan.Graph, groups [][]plan.ID) [][]plan.ID {
	byWave := make([][][]plan.ID, len(groups))
	for i, wave := range waves(g, groups) {
		byWave[wave] = append(byWave[wave], groups[i])
	}
	return slices.Concat(byWave...)
}
