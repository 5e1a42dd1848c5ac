package rules

import (
	"slices"

	"github.com/weir/weir/plan"
)

// ShareWork lets two branches that do the same to the same records do it once. It leaves closures alone, whose logic is
// unknown, and steps whose only purpose is an effect. Each pipe must trap its own bad records, so a step that can fail
// is shared only if neither has a trap, and one of the two would fail wherever the other would.
var ShareWork = plan.Transformer("share-work", plan.PostResolve, plan.Any().Where(isShareable), func(g *plan.Graph, m plan.Match) (bool, error) {
	e := m.Elements[0]
	for _, twin := range readers(g, pastNames(g, g.Input(e))) {
		keepsTwin := twin.ID < e.ID || twin.ID > e.ID && !standsFor(g, e, twin)
		if keepsTwin && standsFor(g, twin, e) {
			g.Substitute(e.ID, twin.ID)
			return true, nil
		}
	}
	return false, nil
}).AsOptional()

func isShareable(_ *plan.Graph, e *plan.Element) bool {
	switch operator := e.Operator.(type) {
	case plan.Each:
		return !operator.Function.Closure && (len(operator.Bound.Results) > 0 || operator.Function.Condition != nil)
	case plan.Aggregate:
		return !slices.ContainsFunc(operator.Members, func(m plan.Member) bool { return m.Operation.HasClosure() })
	case plan.Sort:
		return operator.Buffer == nil || !operator.Buffer.HasClosure()
	case plan.Join, plan.Merge:
		return true
	}
	return false
}

// pastNames returns the element that gives e its records, if e only names them.
func pastNames(g *plan.Graph, e *plan.Element) *plan.Element {
	for isOperator[plan.Name](e) {
		e = g.Input(e)
	}
	return e
}

// readers lists the elements that take e's records, under whatever name.
func readers(g *plan.Graph, e *plan.Element) (found []*plan.Element) {
	for _, id := range g.Consumers(e.ID) {
		if consumer := g.Element(id); isOperator[plan.Name](consumer) {
			found = append(found, readers(g, consumer)...)
		} else {
			found = append(found, consumer)
		}
	}
	return found
}

// standsFor reports whether dropped can be left out in favour of kept.
func standsFor(g *plan.Graph, kept, dropped *plan.Element) bool {
	sameRecords := func(a, b plan.ID) bool { return pastNames(g, g.Element(a)).ID == pastNames(g, g.Element(b)).ID }
	if !slices.Equal(kept.Fields, dropped.Fields) || !slices.EqualFunc(kept.Inputs, dropped.Inputs, sameRecords) ||
		!isShareable(g, kept) || kept.Operator.String() != dropped.Operator.String() {
		return false
	}
	for _, id := range dropped.Inputs {
		for e := g.Element(id); isOperator[plan.Name](e); e = g.Input(e) {
			if !g.IsTransparent(e) {
				return false
			}
		}
	}
	computed, wanted := kept.Used, dropped.Used
	switch a := kept.Operator.(type) {
	case plan.Aggregate:
		b, same := dropped.Operator.(plan.Aggregate)
		return same && slices.Equal(a.KeysInUse(computed), b.KeysInUse(wanted))
	case plan.Each:
		b, same := dropped.Operator.(plan.Each)
		if !same || !slices.Equal(a.Arguments, b.Arguments) || !slices.Equal(a.Outputs, b.Outputs) {
			return false
		}
		computed, _ = a.Work(computed)
		wanted, _ = b.Work(wanted)
	}
	if !kept.CanFail() && !dropped.CanFail() {
		return true
	}
	return !g.Settings.Traps(kept.Pipe) && !g.Settings.Traps(dropped.Pipe) && covers(computed, wanted)
}

func covers(have, want []bool) bool {
	for i, wanted := range want {
		if wanted && !have[i] {
			return false
		}
	}
	return true
}
