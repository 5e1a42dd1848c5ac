package rules

import "github.com/weir/weir/plan"

// ShuffleGroups brings each group's records to one task. The distinct values of a count of them are shuffled by the
// grouping's keys alone, if it has any, so that the count needs no second shuffle.
var ShuffleGroups = balancing("shuffle-groups", plan.Any().Where(groups).Where(lacksShuffle), func(g *plan.Graph, e *plan.Element) (bool, error) {
	keys, _ := groupingKeys(g, e)
	if aggregate, isAggregate := e.Operator.(plan.Aggregate); isAggregate && aggregate.Extra != "" && len(e.Keys) > 0 {
		keys = keys[:len(e.Keys)]
	}
	route(g, e.ID, 0, byKeys(g.Input(e).Fields, keys))
	return true, nil
})

func groups(g *plan.Graph, e *plan.Element) bool {
	_, isGrouping := groupingKeys(g, e)
	return isGrouping
}

// groupingKeys returns the input fields of an element for which it is enough that their equal values meet in one task.
func groupingKeys(g *plan.Graph, e *plan.Element) (keys []int, isGrouping bool) {
	switch operator := e.Operator.(type) {
	case plan.Aggregate:
		return operator.KeysInUse(e.Used), true
	case plan.Sort:
		// A sink that writes a folder for each key needs no order among the keys.
		consumers := g.Consumers(e.ID)
		if operator.Buffer != nil || operator.Stable && len(consumers) == 1 && isOperator[plan.Sink](g.Element(consumers[0])) {
			keys, _ = g.Input(e).Fields.FindAll(operator.Keys)
			return keys, true
		}
	}
	return nil, false
}
