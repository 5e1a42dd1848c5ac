package rules

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/internal/joins"
)

// ConditionToKeys makes each a == b in a join's condition a key, so that the pairs that fail it are never made, and a
// cross join need not try all. The rest of the condition must be unable to fail, since it will see fewer pairs.
var ConditionToKeys = on("condition-to-keys", plan.PostResolve, func(g *plan.Graph, e *plan.Element, join plan.Join) (bool, error) {
	// Keys that the sides share by name are in the result once, and cannot be mixed with others.
	if join.Where == nil || len(join.By) > 0 && (join.RightBy == nil || join.NullsMatch) {
		return false, nil
	}
	left, right, keys := g.Input(e).Fields, g.Element(e.Inputs[1]).Fields, len(join.By)
	var rest []*expr.Expr
	for _, conjunct := range plan.Separable(join.Where, join.Paired) {
		a, b, areKeys := joins.AsKeys(conjunct, join.Paired)
		if a, b = min(a, b), max(a, b); !areKeys || a >= len(left) || b < len(left) {
			rest = append(rest, conjunct)
			continue
		}
		join.By, join.RightBy = append(slices.Clip(join.By), left[a].Name), append(slices.Clip(join.RightBy), right[b-len(left)].Name)
	}
	if len(join.By) == keys {
		return false, nil
	}
	if join.Kind == plan.Cross {
		join.Kind = plan.Inner
	}
	join.Where, join.Condition, join.NullsMatch = expr.All(rest), nil, false
	return true, g.Revise(e.ID, join)
}).AsOptional()
