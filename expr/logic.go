package expr

import (
	"slices"

	"github.com/weir/weir/tuple"
)

var logicOperators = family{
	"!":  {takes: []parameter{aBool}, bind: func(args []*node) (*node, error) { return strict(tuple.Bool, invert, args...), nil }},
	"&&": {takes: []parameter{aBool, aBool}, bind: connective(false)},
	"||": {takes: []parameter{aBool, aBool}, bind: connective(true)},
	"??": {bind: bindCoalesce},
	"?:": {bind: bindChoice},
}

func invert(f *frame) { setWhere(f.out.Bools, true, f.args[0].Bools, false, f.args[0].Bools, false) }

// laterOperand evaluates an operand of which only some rows are needed.
type laterOperand struct {
	evaluate evaluation
	// selective is false where it is quicker to compute every row than to say which.
	selective bool
	unneeded  []bool
}

func startLater(n *node) *laterOperand {
	return &laterOperand{evaluate: n.start(), selective: n.canFail || n.costly}
}

// where evaluates the operand for the rows of s in which marks has that value.
func (o *laterOperand) where(s scope, marks []bool, value bool) *tuple.Column {
	if !o.selective {
		return o.evaluate(s)
	}
	o.unneeded = tuple.Resize(o.unneeded, len(marks))
	setWhere(o.unneeded, false, marks, value, marks, value)
	include(o.unneeded, s.unneeded)
	s.unneeded = o.unneeded
	return o.evaluate(s)
}

// connective binds && or ||. Either operand settles the result by being the decisive value.
func connective(decisive bool) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) {
		if left := args[0]; left.known() {
			if left.constant.Bools[0] == decisive {
				return left, nil
			}
			return args[1], nil
		}
		return derive(tuple.Bool, args, func(*node) evaluation {
			left, right, out := args[0].start(), startLater(args[1]), tuple.NewColumn(tuple.Bool)
			var byLeft, byRight []bool
			return func(s scope) *tuple.Column {
				a := left(s)
				byLeft = markWhere(byLeft, a, decisive)
				b := right.where(s, byLeft, false)
				byRight = markWhere(byRight, b, decisive)
				out.Reset(s.batch.Len)
				addNulls(out, a.Nulls)
				addNulls(out, b.Nulls)
				setWhere(out.Bools, !decisive, byLeft, false, byRight, false)
				setWhere(out.Nulls, true, out.Nulls, true, out.Bools, !decisive)
				return out
			}
		}), nil
	}
}

func bindCoalesce(args []*node) (*node, error) {
	value, fallback, err := unify(args[0], args[1])
	switch {
	case err != nil:
		return nil, err
	case value.isNil(), value.known():
		return value, nil
	}
	return derive(value.typ, []*node{value, fallback}, func(*node) evaluation {
		first, second, out := value.start(), startLater(fallback), tuple.NewColumn(value.typ)
		return func(s scope) *tuple.Column {
			a := first(s)
			if !slices.Contains(a.Nulls, true) {
				return a
			}
			b := second.where(s, a.Nulls, true)
			choose(out, a.Nulls, b, a)
			out.CopyNulls(b)
			setWhere(out.Nulls, true, out.Nulls, true, a.Nulls, true)
			return out
		}
	}), nil
}

func bindChoice(args []*node) (*node, error) {
	condition, err := aBool.accept(args[0])
	if err != nil {
		return nil, err
	}
	yes, no, err := unify(args[1], args[2])
	switch {
	case err != nil:
		return nil, err
	case condition.known() && condition.constant.Bools[0]:
		return yes, nil
	case condition.constant != nil:
		return no, nil
	}
	yes, no = yes.orNull(tuple.String), no.orNull(tuple.String)
	return derive(yes.typ, []*node{condition, yes, no}, func(*node) evaluation {
		test, first, second, out := condition.start(), startLater(yes), startLater(no), tuple.NewColumn(yes.typ)
		var holds, nullInFirst []bool
		return func(s scope) *tuple.Column {
			holds = markWhere(holds, test(s), true)
			a, b := first.where(s, holds, true), second.where(s, holds, false)
			choose(out, holds, a, b)
			out.CopyNulls(b)
			setWhere(out.Nulls, true, out.Nulls, true, holds, false)
			nullInFirst = tuple.Resize(nullInFirst, len(a.Nulls))
			setWhere(nullInFirst, true, a.Nulls, true, holds, true)
			addNulls(out, nullInFirst)
			return out
		}
	}), nil
}

// choose fills out with the values of a in the marked rows and of b in the others, and leaves it without nulls.
func choose(out *tuple.Column, marks []bool, a, b *tuple.Column) {
	out.Reset(len(marks))
	pick(out.Ints, marks, a.Ints, b.Ints)
	pick(out.Floats, marks, a.Floats, b.Floats)
	pick(out.Decimals, marks, a.Decimals, b.Decimals)
	pick(out.Bools, marks, a.Bools, b.Bools)
	pick(out.Strings, marks, a.Strings, b.Strings)
}

func pick[T any](out []T, marks []bool, a, b []T) {
	marks = marks[:len(out)]
	sources := [2][]T{b, a} // indexed, because a branch here could not be predicted
	for i, mark := range marks {
		out[i] = sources[bit(mark)&1][i]
	}
}
