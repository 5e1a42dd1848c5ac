package op

import (
	"fmt"
	"strings"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

// Set computes a field, in place of any of that name.
func Set[S expr.Source](name string, value S) Function {
	e := expr.From(value)
	return Function{Label: fmt.Sprintf("set %s = %s", label.Name(name), e), Bind: func(arguments tuple.Fields) (Bound, error) {
		var replaced tuple.Type
		if at := arguments.Index(name); at >= 0 {
			replaced = arguments[at].Type
		}
		program, err := e.Bind(arguments, replaced)
		if err != nil {
			return Bound{}, err
		}
		bound := Bound{Results: tuple.Fields{{Name: name, Type: program.Type()}}, Takes: program.Reads(), CanFail: program.CanFail()}
		if field, is := e.AsField(); is {
			bound.Copies = []int{arguments.Index(field)}
			return bound, nil
		}
		bound.Start = func(Worker, []bool) (Kernel, error) {
			evaluator := program.NewEvaluator()
			return columnKernel(evaluator.Eval, "computing "+strings.Trim(name, tuple.Hidden(""))), nil
		}
		return bound, nil
	}}
}

// Cast converts a field in place. A conversion that would change the value is a bad record.
func Cast(to tuple.Declaration) Function {
	return Function{Label: "cast " + to.String(), Bind: func(arguments tuple.Fields) (Bound, error) {
		at, err := arguments.Find(to.Name)
		if err != nil {
			return Bound{}, err
		}
		checked, err := expr.NewCaster(arguments[at].Type, to)
		if err != nil {
			return Bound{}, err
		}
		return Bound{Results: tuple.Fields{to.Field()}, Takes: []int{at}, CanFail: checked.CanFail(), Start: func(Worker, []bool) (Kernel, error) {
			caster, err := expr.NewCaster(arguments[at].Type, to)
			return columnKernel(func(in *tuple.Batch, faults *tuple.Faults) *tuple.Column {
				return caster.Cast(in.Columns[at], faults)
			}, "casting"), err
		}}, nil
	}}
}

// columnKernel is the Kernel of a function that computes one column. doing goes before each error.
func columnKernel(compute func(*tuple.Batch, *tuple.Faults) *tuple.Column, doing string) Kernel {
	var faults tuple.Faults
	results := make([]*tuple.Column, 1)
	return func(in *tuple.Batch, out Output) error {
		faults.Reset()
		results[0] = compute(in, &faults)
		all := faults.All()
		for i := range all {
			all[i].Err = fmt.Errorf("%s: %w", doing, all[i].Err)
		}
		return out.EmitAll(results, &faults)
	}
}

// Where keeps the records for which the condition is true: not false, and not null.
func Where[S expr.Source](condition S) Function {
	e := expr.From(condition)
	return Function{Label: "filter " + e.String(), Condition: e, Bind: func(arguments tuple.Fields) (Bound, error) {
		program, err := e.BindCondition(arguments)
		if err != nil {
			return Bound{}, err
		}
		return Bound{Takes: program.Reads(), Always: true, CanFail: program.CanFail(), Start: func(Worker, []bool) (Kernel, error) {
			evaluator := program.NewEvaluator()
			var faults tuple.Faults
			var rows []int32
			return func(in *tuple.Batch, out Output) error {
				faults.Reset()
				rows = TrueRows(rows, evaluator.Eval(in, &faults), &faults)
				if err := out.Reject(&faults); err != nil {
					return err
				}
				return keepRows(in, rows, out)
			}, nil
		}}, nil
	}}
}

// keepRows passes on some rows of a batch, with no copy if they are all of them.
func keepRows(in *tuple.Batch, rows []int32, out Output) error {
	if len(rows) == in.Len {
		return out.EmitAll(nil, nil)
	}
	return out.Emit(nil, rows)
}

// TrueRows returns dst with the rows of a bool column that are true, not null and not among the faults.
func TrueRows(dst []int32, c *tuple.Column, faults *tuple.Faults) []int32 {
	dst = tuple.Resize(dst, len(c.Bools))
	n := 0
	if !c.HasNulls() && faults.Len() == 0 {
		for row, is := range c.Bools {
			dst[n] = int32(row)
			n += oneIf(is)
		}
		return dst[:n]
	}
	for row, is := range c.Bools {
		dst[n] = int32(row)
		n += oneIf(is) &^ oneIf(c.IsNull(row)) &^ oneIf(faults.Has(row))
	}
	return dst[:n]
}

// oneIf compiles to no branch, which matters where the condition cannot be predicted.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
