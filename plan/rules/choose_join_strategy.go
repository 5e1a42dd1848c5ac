package rules

import "github.com/weir/weir/plan"

// ChooseJoinStrategy gives a join whose author left it open the strategy "hash" or "cogroup".
var ChooseJoinStrategy = plan.Transformer("choose-join-strategy", plan.PostResolve, openJoin, func(g *plan.Graph, m plan.Match) (bool, error) {
	e := m.Elements[0]
	join := e.Operator.(plan.Join)
	if join.Strategy = plan.Strategy(m.With); join.Strategy != plan.Hash && join.Strategy != plan.CoGroup {
		return false, nil
	}
	g.Replace(e, join, e.Inputs...)
	return true, nil
}).AsChoice("a join's strategy does not change its records")

var openJoin = plan.Is(func(j plan.Join) bool { return j.Strategy == plan.Auto && len(j.By) > 0 })
