package rules

import "github.com/weir/weir/plan"

// reusePartitioning leaves records in place wherever an earlier shuffle has already brought together those that an
// element needs: they are hashed by some of its keys, or all in one task. It decides from the sources down, in one pass,
// because each shuffle that it saves changes the stages of all that follows.
func reusePartitioning(model stageModel) plan.Rule {
	return balancing("reuse-partitioning", plan.Pattern{}, func(g *plan.Graph, _ *plan.Element) (bool, error) {
		before, l := g.Hash(), newLayout(g, model)
		for _, e := range g.Sorted() {
			if len(e.Inputs) > 0 && g.Element(e.Inputs[len(e.Inputs)-1]).EndsNode() && !lacksShuffle(g, e) {
				l.reuse(e)
			}
			l.add(g.Element(e.ID))
		}
		return g.Hash() != before, nil
	}).AsOptional()
}

func (l *layout) reuse(e *plan.Element) {
	if join, isJoin := e.Operator.(plan.Join); isJoin {
		l.reuseForJoin(e, join)
		return
	}
	keys, _ := groupingKeys(l.g, e)
	from := l.producer(e, 0)
	if in := l.spreads[from.ID]; in.inOne {
		l.reroute(e, 0, nil, nil, true)
	} else if among := in.keysAmong(keys); among != nil {
		l.reroute(e, 0, keys, among, true)
	}
}

// reuseForJoin keeps both sides in place, or else one, if the other can be sent to it.
func (l *layout) reuseForJoin(e *plan.Element, join plan.Join) {
	keys, from := joinKeys(join), [2]*plan.Element{l.producer(e, 0), l.producer(e, 1)}
	spreads, stages := [2]spread{l.spreads[from[0].ID], l.spreads[from[1].ID]}, [2]int{l.arrival(from[0]), l.arrival(from[1])}
	bothInOne := spreads[0].inOne && spreads[1].inOne
	if among := hashedAlike(join, spreads[0], spreads[1]); stages[0] == stages[1] && (bothInOne || among != nil) {
		l.reroute(e, 0, keys[0], among, true)
		l.reroute(e, 1, keys[1], among, true)
		return
	}
	broadcasts := shuffleOf(l.g.Element(e.Inputs[1])).Route == plan.Broadcast
	for stays, moves := range [2]int{1, 0} {
		among := spreads[stays].keysAmong(keys[stays])
		if l.model.afterShuffle(stages[moves]) <= stages[stays] && (bothInOne || among != nil && !broadcasts) {
			l.reroute(e, stays, keys[stays], among, true)
			l.reroute(e, moves, keys[moves], among, false)
			return
		}
	}
}

// producer returns the element whose records one of e's inputs has, before any shuffle.
func (l *layout) producer(e *plan.Element, port int) *plan.Element {
	input := l.g.Element(e.Inputs[port])
	if isOperator[plan.Shuffle](input) {
		return l.g.Input(input)
	}
	return input
}

// reroute partitions an input by the keys at some indexes.
func (l *layout) reroute(e *plan.Element, port int, keys, among []int, inPlace bool) {
	var chosen []int
	for _, i := range among {
		chosen = append(chosen, keys[i])
	}
	shuffle := byKeys(l.producer(e, port).Fields, chosen)
	shuffle.InPlace = inPlace
	route(l.g, e.ID, port, shuffle)
	l.add(l.g.Element(l.g.Element(e.ID).Inputs[port]))
}
