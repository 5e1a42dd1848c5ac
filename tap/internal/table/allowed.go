package table

import (
	"github.com/weir/weir/expr"
	"github.com/weir/weir/tuple"
)

// Allowed returns the only values of a field with which a record can meet all of some conditions, if one of them names
// such values, with == or in. Each is a column of one row.
func Allowed(conditions []*expr.Expr, fields tuple.Fields, field int) (values []*tuple.Column, named bool) {
	for _, condition := range conditions {
		var own []*tuple.Column
		alternatives := condition.Alternatives()
		for _, alternative := range alternatives {
			if c, isSimple := Comparison(alternative, fields); isSimple && c.Field == field && c.Relation == expr.Equal {
				own = append(own, c.Value)
			}
		}
		if len(own) == len(alternatives) && (!named || len(own) < len(values)) {
			values, named = own, true
		}
	}
	return values, named
}

// Comparison returns a condition as a comparison with a constant, if it is that.
func Comparison(condition *expr.Expr, fields tuple.Fields) (expr.Comparison, bool) {
	program, err := condition.BindCondition(fields)
	if err != nil {
		// The planner reports it.
		return expr.Comparison{}, false
	}
	return program.Comparison()
}
