package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

// Keep chooses fields, in that order.
func Keep(names ...string) Function {
	return Function{Label: "keep " + label.List(names), Bind: func(arguments tuple.Fields) (Bound, error) {
		kept, err := arguments.FindAll(names)
		return copies(arguments, kept), err
	}}
}

// Drop removes fields.
func Drop(names ...string) Function {
	return Function{Label: "drop " + label.List(names), Bind: func(arguments tuple.Fields) (Bound, error) {
		dropped, err := arguments.FindAll(names)
		return copies(arguments, slices.DeleteFunc(arguments.Positions(), func(i int) bool { return slices.Contains(dropped, i) })), err
	}}
}

// Identity gives its arguments as its results. With selectors it chooses fields by position or by role.
func Identity() Function {
	return Function{Label: "identity", Bind: func(arguments tuple.Fields) (Bound, error) {
		return copies(arguments, arguments.Positions()), nil
	}}
}

// Rename gives fields new names, in place and all at once, so that two may swap. It maps old names to new ones.
func Rename(names map[string]string) Function {
	names = maps.Clone(names)
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(names)) {
		pairs = append(pairs, label.Name(old)+" to "+label.Name(names[old]))
	}
	return Function{Label: "rename " + strings.Join(pairs, ", "), Bind: func(arguments tuple.Fields) (Bound, error) {
		if _, err := arguments.FindAll(slices.Sorted(maps.Keys(names))); err != nil {
			return Bound{}, err
		}
		return renamed(arguments, func(old string) string {
			if name, listed := names[old]; listed {
				return name
			}
			return old
		}), nil
	}}
}

// AsSide prepares one side of a co-group for a buffer: it renames every field that is not hidden by [SideField].
func AsSide(side int) Function {
	return Function{Label: fmt.Sprintf("as side %d", side), Bind: func(arguments tuple.Fields) (Bound, error) {
		return renamed(arguments, func(old string) string {
			if tuple.IsHidden(old) {
				return old
			}
			return SideField(side, old)
		}), nil
	}}
}

func renamed(arguments tuple.Fields, rename func(string) string) Bound {
	bound := copies(arguments, arguments.Positions())
	for i, f := range bound.Results {
		bound.Results[i].Name = rename(f.Name)
	}
	return bound
}

func copies(arguments tuple.Fields, positions []int) Bound {
	return Bound{Results: arguments.Pick(positions), Takes: positions, Copies: append([]int{}, positions...), Output: tuple.Results}
}
