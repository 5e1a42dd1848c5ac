package rules

import (
	"slices"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// MapReduce returns the rules that follow the Common ones in a plan of MapReduce jobs, in order.
func MapReduce(temporary plan.TemporaryScheme) []plan.Rule {
	return slices.Concat(
		[]plan.Rule{StoreCheckpoint(temporary)},
		shuffles(mapReduceStages),
		[]plan.Rule{
			ReplicateJoinSide(temporary), StoreBetweenJobs(temporary), AggregateBeforeShuffle,
			CutJobs, assertPartitioning(mapReduceStages), AssertTemporaryScheme, CutMapAndReduce, OrderPipelines,
		})
}

// DAG returns the rules that follow the Common ones in a plan of one job with any number of stages, in order.
func DAG() []plan.Rule {
	return append(shuffles(dagStages), ForwardBetweenStages, AggregateBeforeShuffle, OneStep, assertPartitioning(dagStages), CutStages, OrderPipelines)
}

// shuffles gives each element that needs one a shuffle, and then saves what it can.
func shuffles(model stageModel) []plan.Rule {
	return []plan.Rule{
		ShuffleGroups, ShuffleSort, GatherForLimit, BroadcastCrossJoin, BroadcastHashJoin, ShuffleJoin,
		reusePartitioning(model), LimitBeforeShuffle,
	}
}

// balancing makes a rule that prepares the graph to be cut into steps, and so declines once it has been.
func balancing(name string, pattern plan.Pattern, rewrite func(g *plan.Graph, e *plan.Element) (bool, error)) plan.Rule {
	return plan.Transformer(name, plan.PartitionSteps, pattern, func(g *plan.Graph, m plan.Match) (bool, error) {
		if g.Steps() != nil {
			return false, nil
		}
		return rewrite(g, append(m.Elements, nil)[0])
	})
}

// lacksShuffle reports whether an element has yet to be given a shuffle. A join's right side always gets one.
func lacksShuffle(g *plan.Graph, e *plan.Element) bool {
	_, isShuffle := g.Element(e.Inputs[len(e.Inputs)-1]).Operator.(plan.Shuffle)
	return !isShuffle && !e.PerTask
}

// byKeys returns the shuffle that brings equal keys together. With no keys, all records are equal.
func byKeys(fields tuple.Fields, keys []int) plan.Shuffle {
	if len(keys) == 0 {
		return plan.Shuffle{Route: plan.Gather}
	}
	return plan.Shuffle{Route: plan.ByHash, Keys: fields.Pick(keys).Names()}
}

// route gives one of an element's inputs a shuffle, in place of any that it has.
func route(g *plan.Graph, id plan.ID, port int, shuffle plan.Shuffle) {
	input := g.Element(g.Element(id).Inputs[port])
	if _, isShuffle := input.Operator.(plan.Shuffle); isShuffle {
		g.Replace(input, shuffle, input.Inputs...)
	} else {
		g.Insert(shuffle, plan.Edge{To: id, Port: port})
	}
}

// moving matches a shuffle whose records leave their node, and that no task has prepared them for.
var moving = plan.Is(plan.Shuffle.Moves).Where(func(g *plan.Graph, e *plan.Element) bool { return !g.Input(e).PerTask })

// shuffleOf returns an element's operator if it is a shuffle, and else one without a route.
func shuffleOf(e *plan.Element) plan.Shuffle {
	shuffle, _ := e.Operator.(plan.Shuffle)
	return shuffle
}
