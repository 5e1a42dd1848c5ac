package rules

import "github.com/weir/weir/plan"

// StoreCheckpoint ends a job at each checkpoint.
func StoreCheckpoint(temporary plan.TemporaryScheme) plan.Rule {
	return storeAfter("store-checkpoint", plan.Is[plan.Checkpoint](), temporary)
}

// storeAfter makes a rule that puts a temporary tap after each element that matches, and has none.
func storeAfter(name string, pattern plan.Pattern, temporary plan.TemporaryScheme) plan.Rule {
	unstored := pattern.Where(func(g *plan.Graph, e *plan.Element) bool {
		consumers := g.Consumers(e.ID)
		return len(consumers) > 1 || !isOperator[plan.Temporary](g.Element(consumers[0]))
	})
	return balancing(name, unstored, func(g *plan.Graph, e *plan.Element) (bool, error) {
		g.Insert(plan.Temporary{Scheme: temporary}, g.EdgesFrom(e.ID)...)
		return true, nil
	})
}
