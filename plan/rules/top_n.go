package rules

import "github.com/weir/weir/plan"

// TopN tells a sort how many records the limit after it takes, so that it can drop the others early.
// The limit must be all that reads the sort, through nothing that could drop a record or find one bad.
var TopN = on("top-n", plan.PostResolve, func(g *plan.Graph, e *plan.Element, limit plan.Limit) (bool, error) {
	above := g.Input(e)
	for len(g.Consumers(above.ID)) == 1 && g.IsTransparent(above) {
		above = g.Input(above)
	}
	sort, isSort := above.Operator.(plan.Sort)
	if !isSort || len(g.Consumers(above.ID)) > 1 || sort.Buffer != nil || len(sort.Keys) > 0 || sort.Leading > 0 || limit.N == 0 {
		return false, nil
	}
	sort.Leading = limit.N
	g.Replace(above, sort, above.Inputs...)
	return true, nil
}).AsOptional()
