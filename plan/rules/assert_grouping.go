package rules

import (
	"fmt"
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
)

// AssertGrouping refuses an Every with no grouping, a buffer that is not alone, and a lone group assertion.
var AssertGrouping = plan.Assert("assert-grouping", plan.PreBalance, plan.Is[plan.Every]().Where(endsGrouping), func(g *plan.Graph, match plan.Match) error {
	members, above := grouping(g, match.Elements[0])
	if _, isGrouping := above.Operator.(plan.GroupBy); !isGrouping {
		return refuse(members[0], "an Every must follow a GroupBy, a CoGroup or another Every")
	}
	for _, m := range members {
		if !is[op.Aggregator](m) && !is[op.GroupAssertion](m) && len(members) > 1 {
			return refuse(m, "a buffer or window must be the only operation of its grouping: give it a GroupBy of its own")
		}
	}
	if is[op.GroupAssertion](members[0]) && !slices.ContainsFunc(members, is[op.Aggregator]) {
		return refuse(members[0], "a group assertion needs an aggregator beside it, or removing it would change the records")
	}
	return nil
})

func refuse(m plan.Member, why string) error { return plan.At(m.Place, fmt.Errorf("%s: %s", m, why)) }
