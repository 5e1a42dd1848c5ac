package rules

import "github.com/weir/weir/plan"

// LimitBeforeShuffle lets each task send only its own first records to a limit or a top-N sort, since the first of all
// are among those.
var LimitBeforeShuffle = balancing("limit-before-shuffle", plan.Any().Where(takesFirst).From(moving), func(g *plan.Graph, e *plan.Element) (bool, error) {
	return true, g.SplitAcross(e, e.Operator, e.Operator)
}).AsOptional()

func takesFirst(_ *plan.Graph, e *plan.Element) bool {
	sort, _ := e.Operator.(plan.Sort)
	return !e.PerTask && (isOperator[plan.Limit](e) || isTop(sort))
}
