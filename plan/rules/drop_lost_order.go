package rules

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// DropLostOrder leaves out a sort whose order nothing sees before a grouping or another sort replaces it. Its fields stay
// in use, so that a value which could not be read is still a bad record.
var DropLostOrder = on("drop-lost-order", plan.PostResolve, func(g *plan.Graph, e *plan.Element, sort plan.Sort) (bool, error) {
	if sort.Buffer != nil || sort.Leading > 0 || !losesOrder(g, e) {
		return false, nil
	}
	instead := g.Input(e)
	if !covers(e.Used, e.Needs[0]) {
		var err error
		if instead, err = g.Derive(e, plan.Each{Function: using(sort, e.Used)}, instead.ID); err != nil {
			return false, err
		}
	}
	g.Substitute(e.ID, instead.ID)
	return true, nil
}).AsOptional()

func losesOrder(g *plan.Graph, e *plan.Element) bool {
	for len(g.Consumers(e.ID)) == 1 {
		e = g.Element(g.Consumers(e.ID)[0])
		if sort, isSort := e.Operator.(plan.Sort); isSort || !dropsOrPasses(g, e) {
			return isSort && !sort.Stable || isOperator[plan.Aggregate](e)
		}
	}
	return false
}

// using returns a function that reads what a sort orders by, and passes on every record.
func using(sort plan.Sort, used []bool) op.Function {
	var positions []int
	for _, part := range sort.Parts {
		positions = append(positions, part.Position)
	}
	passAll := func(_ *tuple.Batch, out op.Output) error { return out.EmitAll(nil, nil) }
	return op.Function{Label: "no need to " + sort.String(), Bind: func(tuple.Fields) (op.Bound, error) {
		return op.Bound{Takes: positions, Always: true, Start: func(op.Worker, []bool) (op.Kernel, error) { return passAll, nil }}, nil
	}}
}
