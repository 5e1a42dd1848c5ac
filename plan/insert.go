package plan

import "slices"

// Edge is one input of an element.
type Edge struct {
	To   ID
	Port int
}

// EdgesFrom lists the inputs that take an element's records.
func (g *Graph) EdgesFrom(id ID) []Edge {
	var edges []Edge
	for _, consumer := range g.Consumers(id) {
		for port, input := range g.Element(consumer).Inputs {
			if input == id {
				edges = append(edges, Edge{To: consumer, Port: port})
			}
		}
	}
	return edges
}

// Insert puts one new element on some edges that come from the same element. Its operator must keep the fields as they
// are and use none of its own, as a [Shuffle] or a [Temporary] does. A graph that is resolved stays so.
func (g *Graph) Insert(operator Operator, edges ...Edge) *Element {
	from := g.Element(g.Element(edges[0].To).Inputs[edges[0].Port])
	e := Element{ID: g.last + 1, Operator: operator, Inputs: []ID{from.ID}, Pipe: from.Pipe, Place: from.Place}
	if from.Used != nil {
		e.Fields, e.Keys, e.Used = from.Fields, from.Keys, make([]bool, len(from.Fields))
		e.Needs = [][]bool{e.Used}
		for _, edge := range edges {
			for field, needed := range g.Element(edge.To).Needs[edge.Port] {
				e.Used[field] = e.Used[field] || needed
			}
		}
	}
	g.Put(e)
	for _, edge := range edges {
		to := *g.Element(edge.To)
		to.Inputs = slices.Clone(to.Inputs)
		to.Inputs[edge.Port] = e.ID
		g.Put(to)
	}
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
