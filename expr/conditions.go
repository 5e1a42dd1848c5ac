package expr

import (
	"slices"

	"github.com/weir/weir/tuple"
)

// Conjuncts returns the operands of e's outermost && operators in order, or e alone if it has none.
// Note that && evaluates its right operand where the left is null, as two filters in a row would not.
func (e *Expr) Conjuncts() []*Expr {
	if !e.is("&&") {
		return []*Expr{e}
	}
	return append(e.args[0].Conjuncts(), e.args[1].Conjuncts()...)
}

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

// All joins conditions with &&, leaving out repeats. It is nil if there are none.
func All(conditions []*Expr) *Expr {
	var all *Expr
	seen := map[string]bool{}
	for _, condition := range conditions {
		text := condition.String()
		switch {
		case all == nil:
			all = condition
		case !seen[text]:
			all = operator("&&", all, condition)
		}
		seen[text] = true
	}
	return all
}

// AsEquality returns the names of two fields, if e is nothing but a == b.
func (e *Expr) AsEquality() (a, b string, ok bool) {
	if !e.is("==") || e.args[0].form != formField || e.args[1].form != formField {
		return "", "", false
	}
	return e.args[0].name, e.args[1].name, true
}

// Relation is how a field compares with a constant.
type Relation uint8

// The relations that a Comparison can state.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Comparison is a condition that is simple enough for a tap to check against its statistics.
// It never holds where the field is null.
type Comparison struct {
	// Field is a position in the input's fields.
	Field    int
	Relation Relation
	// Value has one row, which is not null, of the field's own type.
	Value *tuple.Column
}
