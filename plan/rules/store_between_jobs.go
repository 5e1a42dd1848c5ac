package rules

import "github.com/weir/weir/plan"

// StoreBetweenJobs puts a temporary tap wherever records must reach a later job, as a reducer's must to be shuffled
// again. It comes as late in the stream as it can, so the steps that follow a grouping run in its reducer. Nothing is
// read or computed twice.
func StoreBetweenJobs(temporary plan.TemporaryScheme) plan.Rule {
	return balancing("store-between-jobs", plan.Pattern{}, func(g *plan.Graph, _ *plan.Element) (bool, error) {
		crossed := crossings(g, mapReduceStages)
		for _, edges := range crossed {
			g.Insert(plan.Temporary{Scheme: temporary}, edges...)
		}
		return crossed != nil, nil
	})
}
