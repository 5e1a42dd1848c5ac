package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// ApplyLevels removes the assertions and debugging operations that are above the flow's levels.
// It comes before fields are resolved, so a value that only they would use is not in use.
var ApplyLevels = plan.Rule{Name: "apply-levels", Phase: plan.PreResolve, Apply: func(g *plan.Graph, e *plan.Element) (bool, error) {
	var function op.Function
	switch operator := e.Operator.(type) {
	case plan.Each:
		function = operator.Function
	case plan.Every:
		assertion, _ := operator.Operation.(op.GroupAssertion)
		function = assertion.Check
	}
	if function.Assertion <= g.Settings.Assertions && function.Debug <= g.Settings.Debug {
		return false, nil
	}
	g.Bypass(e.ID, e.Inputs[0])
	return true, nil
}}
