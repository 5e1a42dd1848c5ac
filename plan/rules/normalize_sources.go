package rules

import "github.com/weir/weir/plan"

// NormalizeSources copies each source to a temporary tap first, if the flow's sources are not all of one format.
// No plan needs that, since a mapper reads any format, but then every later job reads just one.
func NormalizeSources(temporary plan.TemporaryScheme) plan.Rule {
	mixed := plan.Is[plan.Source]().Where(func(g *plan.Graph, _ *plan.Element) bool { return g.Settings.MixedFormats })
	return storeAfter("normalize-sources", mixed, temporary)
}
