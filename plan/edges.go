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

func (g *Graph) rewire(from ID, edges []Edge) {
	for _, edge := range edges {
		to := *g.Element(edge.To)
		to.Inputs = slices.Clone(to.Inputs)
		to.Inputs[edge.Port] = from
		g.Put(to)
	}
}

// neededBy marks the fields of an element that are needed at the ends of some of its edges.
func (g *Graph) neededBy(e *Element, edges []Edge) []bool {
	used := make([]bool, len(e.Fields))
	for _, edge := range edges {
		for field, needed := range g.Element(edge.To).Needs[edge.Port] {
			used[field] = used[field] || needed
		}
	}
	return used
}
