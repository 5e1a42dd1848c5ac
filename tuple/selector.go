package tuple

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/label"
)

// Selector chooses the arguments of an operation, or its output. The zero value leaves the choice to the operation.
type Selector struct {
	kind      selection
	names     []string
	positions []int
}

type selection uint8

const (
	selectDefault selection = iota
	selectAll
	selectNone
	selectGroup
	selectValues
	selectResults
	selectReplace
	selectSwap
	selectSet
	selectNames
	selectPositions
)

var selectionNames = []string{"default", "all", "none", "group", "values", "results", "replace", "swap", "set"}

// Selectors of arguments or of output.
var (
	// All is every field. As output it is the input and then the results, and a clash of names is an error.
	All = Selector{kind: selectAll}
	// None is no field.
	None = Selector{kind: selectNone}
	// Group is the keys of the latest grouping, or every field if there has been none.
	Group = Selector{kind: selectGroup}
	// Values is every field but those of Group.
	Values = Selector{kind: selectValues}
)

// Selectors of output only.
var (
	// Results is the results alone.
	Results = Selector{kind: selectResults}
	// Replace is the input, with each result in the place of the argument of its name.
	Replace = Selector{kind: selectReplace}
	// Swap is the input without the arguments, and then the results.
	Swap = Selector{kind: selectSwap}
	// Set is the input, with each result in the place of the field of its name, or appended if there is none.
	Set = Selector{kind: selectSet}
)

// Names selects fields by name. As output it chooses among the results and the input, in that order of preference.
func Names(names ...string) Selector { return Selector{kind: selectNames, names: slices.Clone(names)} }

// Positions selects fields by position: 0 is the first and -1 the last. As output it counts the input, then the results.
func Positions(positions ...int) Selector {
	return Selector{kind: selectPositions, positions: slices.Clone(positions)}
}

// IsDefault reports whether s is the zero Selector.
func (s Selector) IsDefault() bool { return s.kind == selectDefault }

func (s Selector) String() string {
	switch s.kind {
	case selectNames:
		return label.List(s.names)
	case selectPositions:
		return fmt.Sprint(s.positions)
	}
	return selectionNames[s.kind]
}

// Select returns the chosen positions in fields. keys are those of the latest grouping, and nil if there has been none.
func (s Selector) Select(fields Fields, keys []string) ([]int, error) {
	switch s.kind {
	case selectDefault, selectAll:
		return fields.Positions(), nil
	case selectNone:
		return nil, nil
	case selectNames:
		return fields.FindAll(s.names)
	case selectGroup, selectValues:
		if keys == nil {
			keys = fields.Names()
		}
		if s.kind == selectGroup {
			return fields.FindAll(keys)
		}
		return slices.DeleteFunc(fields.Positions(), func(i int) bool { return slices.Contains(keys, fields[i].Name) }), nil
	case selectPositions:
		chosen := make([]int, len(s.positions))
		for i, position := range s.positions {
			if position < -len(fields) || position >= len(fields) {
				return nil, fmt.Errorf("there is no position %d among the %d fields (%s)", position, len(fields), strings.Join(fields.Names(), ", "))
			}
			chosen[i] = (position + len(fields)) % len(fields)
		}
		return chosen, nil
	}
	return nil, fmt.Errorf("the selector %q chooses an operation's output, not its arguments", s)
}

// SelectOutput returns an operation's output, as positions in its input followed by its results.
func (s Selector) SelectOutput(input Fields, arguments []int, results Fields, keys []string) ([]int, error) {
	both := slices.Concat(input, results)
	kept, added := input.Positions(), both.Positions()[len(input):]
	switch s.kind {
	case selectResults:
		return added, nil
	case selectSwap:
		return append(slices.DeleteFunc(kept, func(i int) bool { return slices.Contains(arguments, i) }), added...), nil
	case selectDefault, selectSet, selectReplace:
		for _, result := range added {
			switch at := input.Index(both[result].Name); {
			case s.kind == selectReplace && !slices.Contains(arguments, at):
				return nil, fmt.Errorf("the result %q replaces no argument: give it an argument's name, or choose another output", both[result].Name)
			case at >= 0:
				kept[at] = result
			default:
				kept = append(kept, result)
			}
		}
		return kept, nil
	case selectNames:
		chosen, err := s.Select(both, keys)
		for i, position := range chosen {
			if at := results.Index(both[position].Name); at >= 0 {
				chosen[i] = added[at]
			}
		}
		return chosen, err
	}
	return s.Select(both, keys)
}
