package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// ReuseOrder leaves out a sort whose records are in that order already, because an earlier sort's fields start with its
// own. Nothing between the two may be able to fail, as its bad records would show fewer fields in use.
var ReuseOrder = on("reuse-order", plan.PostResolve, func(g *plan.Graph, e *plan.Element, sort plan.Sort) (bool, error) {
	if sort.Buffer != nil {
		return false, nil
	}
	wanted, above := slices.Clone(sort.Parts), g.Input(e)
	for ; dropsOrPasses(g, above) || isOperator[plan.Limit](above); above = g.Input(above) {
		for i, part := range wanted {
			var passed bool
			if wanted[i].Position, passed = above.Origin(part.Position); !passed {
				return false, nil
			}
		}
	}
	// A sort with keys orders only the records of each task.
	earlier, isSort := above.Operator.(plan.Sort)
	if !isSort || earlier.Buffer != nil || len(earlier.Keys) > 0 {
		return false, nil
	}
	if have := earlier.Parts; len(have) < len(wanted) || !slices.Equal(have[:len(wanted)], wanted) {
		return false, nil
	}
	g.Substitute(e.ID, e.Inputs[0])
	return true, nil
}).AsOptional()

// dropsOrPasses reports whether all that an element may do to a record's place in the stream is drop it, unseen.
func dropsOrPasses(g *plan.Graph, e *plan.Element) bool {
	return g.IsTransparent(e) || e.Conditions() != nil
}
