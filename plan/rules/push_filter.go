package rules

import (
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// PushFilter moves each && operand of a filter as far towards the sources as it can go, so that the elements that it
// passes get fewer records. Filters that meet become one, and an operand that reads both sides of an inner join becomes
// part of its condition.
//
// The filter must be unable to fail, since it will see more records. It passes only elements that nothing else reads,
// that cannot fail, and that hand on its fields unchanged: so no bad record goes unseen, and each that is seen still has
// the same fields in use.
var PushFilter = on("push-filter", plan.PostResolve, func(g *plan.Graph, e *plan.Element, _ plan.Each) (bool, error) {
	p, conditions := pusher{was: *g, changed: g}, e.Conditions()
	if !slices.ContainsFunc(conditions, func(c *expr.Expr) bool { return p.gains(g.Input(e), c) }) {
		return false, nil
	}
	if err := p.push(g.Input(e), plan.Edge{To: e.ID}, conditions, e.Place); err != nil {
		return false, err
	}
	g.Substitute(e.ID, g.Element(e.ID).Inputs[0])
	return true, nil
}).AsOptional()

// pusher decides by the graph as it was, since values fall out of use while their filter is on its way.
type pusher struct {
	was     plan.Graph
	changed *plan.Graph
}

// push applies conditions to the records of one edge, as early as it can.
func (p *pusher) push(from *plan.Element, edge plan.Edge, conditions []*expr.Expr, place tuple.Place) error {
	if earlier := from.Conditions(); earlier != nil && !p.was.IsShared(from.ID) {
		p.changed.Redirect(from.Inputs[0], edge)
		return p.push(p.was.Input(from), edge, slices.Concat(earlier, conditions), from.Place)
	}
	var staying []*expr.Expr
	moving := make([][]*expr.Expr, len(from.Inputs))
	for _, condition := range conditions {
		if !p.passes(from, condition) {
			staying = append(staying, condition)
			continue
		}
		for port, moved := range p.above(from, condition) {
			if moved != nil {
				moving[port] = append(moving[port], moved)
			}
		}
	}
	for port, moved := range moving {
		if moved == nil {
			continue
		}
		if err := p.push(p.was.Element(from.Inputs[port]), plan.Edge{To: from.ID, Port: port}, moved, place); err != nil {
			return err
		}
	}
	if staying == nil {
		return nil
	}
	if join, takes := p.takesConditions(from); takes {
		if join.Where != nil {
			staying = append(join.Where.Conjuncts(), staying...)
		}
		join.Where = expr.All(staying)
		return p.changed.Revise(from.ID, join)
	}
	filter, err := p.changed.Derive(&plan.Element{Pipe: from.Pipe, Place: place}, plan.Each{Function: op.Where(expr.All(staying))}, from.ID)
	if err == nil {
		p.changed.Redirect(filter.ID, edge)
	}
	return err
}

// gains reports whether a condition is better off in or above an element than after it.
func (p *pusher) gains(e *plan.Element, condition *expr.Expr) bool {
	_, takes := p.takesConditions(e)
	return takes || e.Conditions() != nil && !p.was.IsShared(e.ID) || p.passes(e, condition)
}

// takesConditions reports whether an element is a join for which a filter after it is the same as its own condition.
func (p *pusher) takesConditions(e *plan.Element) (plan.Join, bool) {
	join, _ := e.Operator.(plan.Join)
	onlyPairs := join.Kind == plan.Inner || join.Kind == plan.Cross
	return join, onlyPairs && !p.was.IsShared(e.ID) && (join.Where == nil || plan.Separable(join.Where, join.Paired) != nil)
}

// passes reports whether a condition can go above an element, and that is more than a change of pipe.
func (p *pusher) passes(e *plan.Element, condition *expr.Expr) bool {
	if p.was.IsShared(e.ID) {
		return false
	}
	moved := p.above(e, condition)
	return slices.ContainsFunc(moved, func(c *expr.Expr) bool { return c != nil }) &&
		(!isOperator[plan.Name](e) || p.gains(p.was.Input(e), moved[0]))
}

// above returns, for each of an element's inputs, what to check there in place of a condition on its output, or nil.
func (p *pusher) above(e *plan.Element, condition *expr.Expr) []*expr.Expr {
	if e.CanFail() {
		return nil
	}
	through := func(port int, origin func(field int) (int, bool)) *expr.Expr {
		return translate(condition, e.Fields, p.was.Element(e.Inputs[port]).Fields, origin)
	}
	switch operator := e.Operator.(type) {
	case plan.Name, plan.Each:
		if p.was.IsTransparent(e) {
			return []*expr.Expr{through(0, e.Origin)}
		}
	case plan.Sort:
		if operator.Leading == 0 {
			return []*expr.Expr{through(0, e.Origin)}
		}
	case plan.Aggregate:
		return []*expr.Expr{through(0, func(field int) (int, bool) {
			if field >= len(operator.KeyPositions) || !isExactKey(e.Fields[field]) {
				return 0, false
			}
			return operator.KeyPositions[field], true
		})}
	case plan.Merge:
		moved := make([]*expr.Expr, len(e.Inputs))
		for port, positions := range operator.Positions {
			if moved[port] = through(port, func(field int) (int, bool) { return positions[field], positions[field] >= 0 }); moved[port] == nil {
				return nil
			}
		}
		return moved
	case plan.Join:
		left, right := joinOrigins(operator)
		return []*expr.Expr{through(0, left.of), through(1, right.of)}
	}
	return nil
}

// isExactKey reports whether equal keys are the same value. -0.0 and 0.0 are one key, but an expression can tell them apart.
func isExactKey(f tuple.Field) bool { return f.Type != tuple.Float }

// translate rewrites a condition for an input's fields. It returns nil unless it reads some, and each has an origin.
func translate(condition *expr.Expr, output, input tuple.Fields, origin func(field int) (int, bool)) *expr.Expr {
	names := map[string]string{}
	for _, name := range condition.Fields() {
		position, passed := origin(output.Index(name))
		if !passed {
			return nil
		}
		names[name] = input[position].Name
	}
	if len(names) == 0 {
		return nil
	}
	return condition.Rename(func(name string) string { return names[name] })
}

// origins maps positions in a join's result to those in one side by which that side's records may be dropped.
type origins map[int]int

func (o origins) of(field int) (int, bool) {
	position, passed := o[field]
	return position, passed
}

// joinOrigins leaves out the fields that the join may make null. A condition on a key that remains holds for both
// partners of a pair, so the other side's records that fail it can go too.
func joinOrigins(j plan.Join) (left, right origins) {
	left, right = origins{}, origins{}
	width, shared := len(j.Paired)-len(j.RightKept), j.RightBy == nil
	hasLeft, hasRight := !j.Kind.KeepsRight(), j.Kind.GivesPairs() && !j.Kind.KeepsLeft()
	for field := 0; hasLeft && field < width; field++ {
		left[field] = field
	}
	for i := 0; hasRight && i < len(j.RightKept); i++ {
		right[width+i] = j.RightKept[i]
	}
	for i, key := range j.LeftKeys {
		exact := isExactKey(j.Paired[key])
		if exact && (shared || hasLeft) {
			left[key], right[key] = key, j.RightKeys[i]
		} else if shared {
			delete(left, key)
		}
		if exact && !shared && hasRight {
			left[width+j.RightKeys[i]] = key
		}
	}
	return left, right
}
