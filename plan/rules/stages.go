package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/plan"
)

// stageModel is how a platform's tasks follow one another. Elements are given numbered stages, such that only a shuffle
// or a temporary tap leads from one stage to another, and always to a later one. So no node can wait for itself.
type stageModel bool

const (
	dagStages stageModel = false
	// mapReduceStages has the mappers of job n in stage 2n, and its reducers in 2n+1.
	mapReduceStages stageModel = true
)

// stages has the stage in which each element takes its records.
type stages struct {
	g     *plan.Graph
	model stageModel
	of    map[plan.ID]int
}

func newStages(g *plan.Graph, model stageModel) stages {
	return stages{g: g, model: model, of: map[plan.ID]int{}}
}

func nextJob(stage int) int { return (stage | 1) + 1 }

// afterShuffle is the first stage that a partitioning shuffle can reach from another.
func (m stageModel) afterShuffle(stage int) int {
	if m == mapReduceStages {
		return (stage + 1) | 1
	}
	return stage + 1
}

// arrival is the first stage in which an element's consumers can have its records.
func (s stages) arrival(e *plan.Element) int {
	stage, shuffle := s.of[e.ID], shuffleOf(e)
	switch {
	case isOperator[plan.Temporary](e):
		return nextJob(stage)
	case !e.EndsNode():
		return stage
	case shuffle.Route != plan.Broadcast || s.model == dagStages:
		return s.model.afterShuffle(stage)
	case canReplicate(s.g, e):
		return stage
	}
	return nextJob(stage)
}

// waits reports whether an element's records can be taken in a later stage than the one in which they arrive.
func waits(e *plan.Element) bool { return e.EndsNode() || shuffleOf(e).Route == plan.Replicate }

// place gives an element the first stage that it can have. Its inputs must have theirs.
func (s stages) place(e *plan.Element) {
	stage := 0
	for _, id := range e.Inputs {
		stage = max(stage, s.arrival(s.g.Element(id)))
	}
	for _, id := range e.Inputs {
		// Reducers read no taps, so it takes mappers to bring the streams of different stages together.
		input := s.g.Element(id)
		if s.model == mapReduceStages && stage%2 == 1 && s.arrival(input) < stage && !isOperator[plan.Shuffle](input) {
			stage++
		}
	}
	s.of[e.ID] = stage
}

// crossings returns the edges that lead from one stage to another with nothing to carry their records, by the element
// that they come from. It first moves whatever it can to a later stage where that saves one, so that a source which
// only the last job needs is read by that job.
func crossings(g *plan.Graph, model stageModel) [][]plan.Edge {
	s, sorted := newStages(g, model), g.Sorted()
	for _, e := range sorted {
		s.place(e)
	}
	for _, e := range sorted {
		if model == mapReduceStages && isOperator[plan.Shuffle](e) && e.EndsNode() && shuffleOf(e).Route != plan.Broadcast {
			s.of[e.ID] = s.of[g.Consumers(e.ID)[0]] - 1
		}
	}
	rigid := connect(sorted, func(from plan.ID, to *plan.Element) bool { return !waits(g.Element(from)) && s.of[from] == s.of[to.ID] })
	slices.SortStableFunc(rigid, func(a, b []plan.ID) int { return cmp.Compare(s.of[b[0]], s.of[a[0]]) })
	for _, group := range rigid {
		s.delay(group)
	}
	var found [][]plan.Edge
	for _, e := range sorted {
		edges := slices.DeleteFunc(g.EdgesFrom(e.ID), func(edge plan.Edge) bool { return waits(e) || s.of[edge.To] == s.of[e.ID] })
		if len(edges) > 0 {
			found = append(found, edges)
		}
	}
	return found
}

// carryCrossings calls carry until no crossing is left, as what it inserts can pin elements to an earlier stage.
func carryCrossings(g *plan.Graph, model stageModel, carry func(crossed [][]plan.Edge)) (carried bool) {
	for crossed := crossings(g, model); crossed != nil; crossed = crossings(g, model) {
		carry(crossed)
		carried = true
	}
	return carried
}

// delay moves elements that must share a stage to the last one that all of their consumers allow.
func (s stages) delay(group []plan.ID) {
	stage := s.of[group[0]]
	var allowed []int
	for _, id := range group {
		e := s.g.Element(id)
		for _, consumer := range s.g.Consumers(id) {
			switch {
			case s.model == mapReduceStages && (waits(e) || stage%2 == 1):
				return
			case waits(e):
				allowed = append(allowed, s.of[consumer]-1)
			case s.of[consumer] != stage:
				allowed = append(allowed, s.of[consumer])
			}
		}
	}
	// A job that stores records for some consumers may as well do so for all.
	if len(allowed) > 0 && (s.model == dagStages || slices.Min(allowed) == slices.Max(allowed)) {
		stage = slices.Min(allowed)
	}
	for _, id := range group {
		s.of[id] = stage
	}
}
