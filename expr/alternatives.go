package expr

import "slices"

// Alternatives returns conditions of which one is true wherever e is: the operands of its outermost || operators,
// with x in [a, b] as x == a and x == b. It is e alone if it has none.
func (e *Expr) Alternatives() []*Expr {
	switch {
	case e.is("||"):
		return slices.Concat(e.args[0].Alternatives(), e.args[1].Alternatives())
	case e.is("in"):
		equalities := make([]*Expr, len(e.args)-1)
		for i, item := range e.args[1:] {
			equalities[i] = operator("==", e.args[0], item)
		}
		return equalities
	}
	return []*Expr{e}
}
