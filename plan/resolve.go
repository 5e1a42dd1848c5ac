package plan

import (
	"errors"
	"slices"
)

// resolve works out every element's fields, and then, backwards from the sinks, which of them are in use.
func resolve(g *Graph) error {
	sorted := g.Sorted()
	resolved := make(map[ID]*Element, len(sorted))
	for i, original := range sorted {
		e := new(*original)
		inputs := make([]*Element, len(e.Inputs))
		e.Needs = make([][]bool, len(inputs))
		for port, id := range e.Inputs {
			inputs[port] = resolved[id]
			e.Needs[port] = make([]bool, len(inputs[port].Fields))
		}
		if err := e.Operator.resolve(e, inputs); err != nil {
			return At(e.Place, err)
		}
		if name, found := e.Fields.Repeated(); found {
			return At(e.Place, clash(name))
		}
		if _, isSink := e.Operator.(Sink); isSink && len(e.Fields) == 0 && hasFields(inputs[0], resolved) {
			return At(e.Place, errors.New("no field is left to write: keep at least one"))
		}
		e.Used = make([]bool, len(e.Fields))
		sorted[i], resolved[e.ID] = e, e
	}
	for _, e := range slices.Backward(sorted) {
		e.Operator.need(e)
		for port, id := range e.Inputs {
			for field, needed := range e.Needs[port] {
				resolved[id].Used[field] = resolved[id].Used[field] || needed
			}
		}
		g.Put(*e)
	}
	return nil
}

// hasFields reports whether an element or one before it has fields. An empty file's records have none from the start.
func hasFields(e *Element, resolved map[ID]*Element) bool {
	return len(e.Fields) > 0 || slices.ContainsFunc(e.Inputs, func(id ID) bool { return hasFields(resolved[id], resolved) })
}
