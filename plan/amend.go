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
	g.rewire(from, edges)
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
	if used := g.neededBy(e, g.EdgesFrom(id)); !slices.Equal(used, e.Used) {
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

// Insert puts one new element on some edges that come from the same element. Its operator must keep the fields as they
// are and use none of its own, as a [Shuffle] or a [Temporary] does. A graph that is resolved stays so.
func (g *Graph) Insert(operator Operator, edges ...Edge) *Element {
	from := g.Element(g.Element(edges[0].To).Inputs[edges[0].Port])
	e := Element{ID: g.last + 1, Operator: operator, Inputs: []ID{from.ID}, Pipe: from.Pipe, Place: from.Place}
	if from.Used != nil {
		e.Fields, e.Keys, e.Used = from.Fields, from.Keys, g.neededBy(from, edges)
		e.Needs = [][]bool{e.Used}
	}
	g.Put(e)
	g.rewire(e.ID, edges)
	return g.Element(e.ID)
}

// SplitAcross divides the work of e, whose one input is a shuffle, into a part that each sending task does and the rest.
// The first must need the same fields as e did, and the rest must give the same. The graph stays resolved.
func (g *Graph) SplitAcross(e *Element, perTask, rest Operator) error {
	shuffle, last := *g.Input(e), *e
	first := Element{ID: g.last + 1, Operator: perTask, Inputs: shuffle.Inputs, Pipe: e.Pipe, Place: e.Place, PerTask: true}
	shuffle.Inputs, last.Operator = []ID{first.ID}, rest
	chain := []*Element{g.Input(&first), &first, &shuffle, &last}
	for i, link := range chain[1:] {
		link.Needs = [][]bool{make([]bool, len(chain[i].Fields))}
		if err := link.Operator.resolve(link, chain[i:i+1]); err != nil {
			return err
		}
	}
	last.Operator.need(&last)
	shuffle.Used = last.Needs[0]
	shuffle.Operator.need(&shuffle)
	first.Used = shuffle.Needs[0]
	first.Operator.need(&first)
	for _, link := range chain[1:] {
		g.Put(*link)
	}
	return nil
}
