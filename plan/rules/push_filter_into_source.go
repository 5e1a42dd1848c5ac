package rules

import "github.com/weir/weir/plan"

// PushFilterIntoSource hands a source the comparisons of the filter that all of its records meet first, so that it can
// skip what its statistics rule out. The filter stays. Neither may have a trap, whose limit counts the records that
// enter, and the filter must be unable to fail.
var PushFilterIntoSource = on("push-filter-into-source", plan.PostResolve, func(g *plan.Graph, e *plan.Element, source plan.Source) (bool, error) {
	filter := g.FirstFilter(e)
	if filter == nil || source.Comparisons != nil || g.Settings.Traps(e.Pipe) || g.Settings.Traps(filter.Pipe) {
		return false, nil
	}
	each := filter.Operator.(plan.Each)
	if each.Bound.CanFail {
		return false, nil
	}
	for _, conjunct := range each.Function.Condition.Conjuncts() {
		program, err := conjunct.BindCondition(source.Fields)
		if err != nil {
			return false, err
		}
		if comparison, isSimple := program.Comparison(); isSimple {
			source.Comparisons = append(source.Comparisons, comparison)
		}
	}
	g.Replace(e, source)
	return source.Comparisons != nil, nil
}).AsOptional()
