package plan

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// CanFail reports whether a resolved element could find a record bad, or fail the flow because of one.
func (e *Element) CanFail() bool {
	switch operator := e.Operator.(type) {
	case Each:
		_, runs := operator.Work(e.Used)
		return runs && operator.Bound.CanFail
	case Join:
		return operator.Condition != nil && operator.Condition.CanFail()
	case Aggregate:
		return slices.ContainsFunc(operator.Folds.Each, func(f op.BoundFold) bool { return !f.Infallible })
	case Sort:
		return operator.Buffer != nil
	case Source, Sink:
		return true
	}
	return false
}

// IsShared reports whether an element's records go to more than one place.
func (g *Graph) IsShared(id ID) bool { return len(g.EdgesFrom(id)) > 1 }

// IsTransparent reports whether a resolved element gives one record for each, in order, and has no effect that depends
// on which records it gets. A [Name] has one if a trap's limit is a share of its count.
func (g *Graph) IsTransparent(e *Element) bool {
	switch operator := e.Operator.(type) {
	case Name:
		return !g.Settings.Traps(e.Pipe) || !g.canLose(e)
	case Each:
		return !operator.Bound.Always && !operator.Function.Closure && !e.CanFail()
	}
	return false
}

// canLose reports whether an element of a Name's pipe could give its trap a record.
func (g *Graph) canLose(name *Element) bool {
	for e := range g.All() {
		if _, isAggregate := e.Operator.(Aggregate); e.Pipe == name.Pipe && !isAggregate && e.CanFail() {
			return true
		}
	}
	return false
}

// Origin returns the position in the first input of the value that a resolved element passes on as one of its fields,
// if the element is an [Each], a [Name], a [Limit] or a [Sort] without a buffer.
func (e *Element) Origin(field int) (position int, passed bool) {
	switch operator := e.Operator.(type) {
	case Each:
		return operator.Outputs[field], operator.Outputs[field] < operator.width
	case Name, Limit:
		return field, true
	case Sort:
		return field, operator.Buffer == nil
	}
	return 0, false
}

// Conditions returns the && operands of a resolved filter, if they may be checked anywhere and in any order, as none can
// fail. It is nil for every other element.
func (e *Element) Conditions() []*expr.Expr {
	each, isEach := e.Operator.(Each)
	if !isEach || each.Function.Condition == nil || !each.In.IsDefault() || !each.Out.IsDefault() {
		return nil
	}
	return Separable(each.Function.Condition, e.Fields)
}

// Separable returns the && operands of a condition, or nil if one of them can fail.
func Separable(condition *expr.Expr, fields tuple.Fields) []*expr.Expr {
	conjuncts := condition.Conjuncts()
	for _, conjunct := range conjuncts {
		if program, err := conjunct.BindCondition(fields); err != nil || program.CanFail() {
			return nil
		}
	}
	return conjuncts
}
