package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// ApplyLevels removes the assertions and debugging operations that are above the flow's levels.
// It comes before fields are resolved, so a value that only they would use is not in use.
var ApplyLevels = plan.Transformer("apply-levels", plan.PreResolve, plan.Any().Where(aboveLevel), func(g *plan.Graph, m plan.Match) (bool, error) {
	e := m.Elements[0]
	g.Bypass(e.ID, e.Inputs[0])
	return true, nil
})

func aboveLevel(g *plan.Graph, e *plan.Element) bool {
	var function op.Function
	switch operator := e.Operator.(type) {
	case plan.Each:
		function = operator.Function
	case plan.Every:
		assertion, _ := operator.Operation.(op.GroupAssertion)
		function = assertion.Check
	}
	return function.Assertion > g.Settings.Assertions || function.Debug > g.Settings.Debug
}
