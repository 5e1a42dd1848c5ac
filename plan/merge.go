package plan

import (
	"fmt"
	"slices"
)

// Merge passes on the records of all of its inputs, in no order. Their fields are matched by name.
type Merge struct {
	// Union allows an input to lack fields, which are then null.
	Union bool
	// Positions, once resolved, has for each input the place in it of each output field, or -1.
	Positions [][]int
}

func (m Merge) String() string {
	if m.Union {
		return "union"
	}
	return "merge"
}

func (m Merge) resolve(e *Element, inputs []*Element) error {
	e.Fields = slices.Clone(inputs[0].Fields)
	for _, input := range inputs[1:] {
		for _, f := range input.Fields {
			if at := e.Fields.Index(f.Name); at < 0 {
				e.Fields = append(e.Fields, f)
			} else if e.Fields[at].Type != f.Type {
				return fmt.Errorf("the field %q is %s in %q but %s before: declare or cast it to one type", f.Name, f.Type, input.Pipe, e.Fields[at].Type)
			}
		}
	}
	m.Positions = make([][]int, len(inputs))
	for i, input := range inputs {
		for _, f := range e.Fields {
			at, err := input.Fields.Find(f.Name)
			if err != nil && !m.Union {
				return fmt.Errorf("merged inputs need the same fields, unless union is set, but %q has an %w", input.Pipe, err)
			}
			m.Positions[i] = append(m.Positions[i], at)
		}
	}
	e.Operator = m
	return nil
}

func (m Merge) need(e *Element) {
	for i, positions := range m.Positions {
		for field, at := range positions {
			if at >= 0 {
				e.Needs[i][at] = e.Used[field]
			}
		}
	}
}
