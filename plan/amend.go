package plan

import "slices"

// Derive is [Graph.Add] for a graph that is resolved, and stays so. The new element has no consumer yet.
func (g *Graph) Derive(like *Element, operator Operator, inputs ...ID) (*Element, error) {
	e := Element{ID: g.last + 1, Inputs: inputs, Operator: operator, Pipe: like.Pipe, Place: like.Place}
	if err := g.resolveOne(&e); err != nil {
		return nil, err
	}
	g.putUsing(e, make([]bool, len(e.Fields)))
	return g.Element(e.ID), nil
}

// Revise gives an element of a resolved graph another operator, which must give the same fields.
func (g *Graph) Revise(id ID, operator Operator) error {
	e := *g.Element(id)
	e.Operator = operator
	if err := g.resolveOne(&e); err != nil {
		return err
	}
	g.putUsing(e, e.Used)
	return nil
}

func (g *Graph) resolveOne(e *Element) error {
	inputs := make([]*Element, len(e.Inputs))
	for port, id := range e.Inputs {
		inputs[port] = g.Element(id)
	}
	if err := e.Operator.resolve(e, inputs); err != nil {
		return err
	}
	if name, found := e.Fields.Repeated(); found {
		return clash(name)
	}
	return nil
}

// Redirect makes some edges come from another element, whose fields must have the same types in the same order, and
// removes whatever that leaves with no consumer. A graph that is resolved stays so: values fall into and out of use.
func (g *Graph) Redirect(from ID, edges ...Edge) {
	before := *g
	for _, edge := range edges {
		to := *g.Element(edge.To)
		to.Inputs = slices.Clone(to.Inputs)
		to.Inputs[edge.Port] = from
		g.Put(to)
	}
	var left func(id ID)
	left = func(id ID) {
		if g.Element(id) != nil {
			g.updateUse(id)
			return
		}
		for _, input := range before.Element(id).Inputs {
			left(input)
		}
	}
	g.updateUse(from)
	for _, edge := range edges {
		left(before.Element(edge.To).Inputs[edge.Port])
	}
}

// Substitute redirects all of an element's edges.
func (g *Graph) Substitute(id, instead ID) { g.Redirect(instead, g.EdgesFrom(id)...) }

// updateUse makes what is in use of an element that which its consumers need.
func (g *Graph) updateUse(id ID) {
	e := g.Element(id)
	used := make([]bool, len(e.Fields))
	for _, edge := range g.EdgesFrom(id) {
		for field, needed := range g.Element(edge.To).Needs[edge.Port] {
			used[field] = used[field] || needed
		}
	}
	if !slices.Equal(used, e.Used) {
		g.putUsing(*e, used)
	}
}

func (g *Graph) putUsing(e Element, used []bool) {
	e.Used, e.Needs = used, make([][]bool, len(e.Inputs))
	for port, id := range e.Inputs {
		e.Needs[port] = make([]bool, len(g.Element(id).Fields))
	}
	e.Operator.need(&e)
	g.Put(e)
	for _, id := range e.Inputs {
		g.updateUse(id)
	}
}
