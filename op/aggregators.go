package op

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
)

// Count counts records.
func Count(name string) Aggregator {
	a := aggregator(name, "count", nil, bindCount)
	a.running = bindRowNumber
	return a
}

// CountOf counts the values that are not null. All aggregators of a value skip nulls.
func CountOf[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "count", expr.From(value), bindCount)
}

// CountIf counts the records for which a condition is true.
func CountIf[S expr.Source](name string, condition S) Aggregator {
	return aggregator(name, "countIf", expr.From(condition), bindCountIf)
}

// CountDistinct counts the different values, exactly.
func CountDistinct[S expr.Source](name string, value S) Aggregator {
	a := aggregator(name, "countDistinct", expr.From(value), bindCount)
	a.Needs, a.running = DistinctValues, bindRunningDistinct
	return a
}

// Sum adds numbers, exactly unless they are floats. A total that does not fit its type fails the flow.
func Sum[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "sum", expr.From(value), func(arguments tuple.Fields) (Fold, error) { return bindTotal(name, arguments, false) })
}

// Avg is the mean, as a float.
func Avg[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "avg", expr.From(value), func(arguments tuple.Fields) (Fold, error) { return bindTotal(name, arguments, true) })
}

// Stddev is the sample standard deviation. It is null for one value.
func Stddev[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "stddev", expr.From(value), bindStddev)
}

// Min is the least value, in the order of keys.
func Min[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "min", expr.From(value), func(arguments tuple.Fields) (Fold, error) { return bindExtreme(arguments, -1) })
}

// Max is the greatest value, in the order of keys.
func Max[S expr.Source](name string, value S) Aggregator {
	return aggregator(name, "max", expr.From(value), func(arguments tuple.Fields) (Fold, error) { return bindExtreme(arguments, 1) })
}

// Median is the Quantile 0.5.
func Median[S expr.Source](name string, value S) Aggregator { return Quantile(name, value, 0.5) }

// Quantile is the value at position q(n-1) of the n sorted values, interpolated linearly.
func Quantile[S expr.Source](name string, value S, q float64) Aggregator {
	a := aggregator(name, fmt.Sprintf("quantile[%v]", q), expr.From(value), nil)
	a.setQuantiles([]float64{q})
	a.running = func(arguments tuple.Fields) (running, error) { return bindRunningQuantile(arguments, q) }
	if !(q >= 0 && q <= 1) {
		a.Err = fmt.Errorf("a quantile must be from 0 to 1, not %v", q)
	}
	return a
}

func (a *Aggregator) setQuantiles(each []float64) {
	a.quantiles, a.Bind = each, func(arguments tuple.Fields) (Fold, error) { return bindQuantiles(arguments, each) }
}

// Share returns one aggregator with the results of two, if they would keep the same state. Neither may have a Prepare or a Finish.
func (a Aggregator) Share(other Aggregator) (both Aggregator, shared bool) {
	if a.quantiles == nil || other.quantiles == nil || !slices.Equal(a.Arguments, other.Arguments) {
		return a, false
	}
	a.Label, a.Folded, a.Results = a.Label+" and "+other.Label, slices.Concat(a.Folded, other.Folded), slices.Concat(a.Results, other.Results)
	a.setQuantiles(slices.Concat(a.quantiles, other.quantiles))
	return a, true
}

// First is the first value in the order of the secondary sort.
func First[S expr.Source](name string, value S) Aggregator {
	return inSortOrder(aggregator(name, "first", expr.From(value), bindFirst))
}

// Last is the last value in the order of the secondary sort.
func Last[S expr.Source](name string, value S) Aggregator {
	return inSortOrder(aggregator(name, "last", expr.From(value), bindLast))
}

// List is a json array of the values, in the order of the secondary sort.
func List[S expr.Source](name string, value S) Aggregator {
	return inSortOrder(aggregator(name, "list", expr.From(value), bindList))
}

// RowNumber numbers a group's records from 1, in a [Scan].
func RowNumber(name string) Aggregator { return scanOnly(name, "rowNumber", nil, bindRowNumber) }

// Rank is RowNumber with ties sharing their first number (1, 1, 3), in a [Scan].
func Rank(name string) Aggregator { return scanOnly(name, "rank", nil, bindRank) }

// Lag is the value, null or not, in the group's previous record, in a [Scan].
func Lag[S expr.Source](name string, value S) Aggregator {
	return scanOnly(name, "lag", expr.From(value), bindLag)
}

// Lead is the value, null or not, in the group's next record, in a [Scan].
func Lead[S expr.Source](name string, value S) Aggregator {
	a := scanOnly(name, "lead", expr.From(value), bindLead)
	a.ahead = true
	return a
}

func aggregator(name, function string, argument *expr.Expr, bind func(tuple.Fields) (Fold, error)) Aggregator {
	a := Aggregator{Label: fmt.Sprintf("%s = %s()", label.Name(name), function), Bind: bind, Folded: []string{name}, Results: []string{name}}
	if argument == nil {
		return a
	}
	a.Label, a.Err = fmt.Sprintf("%s = %s(%s)", label.Name(name), function, argument), argument.Err()
	field, isField := argument.AsField()
	if !isField {
		field = tuple.Hidden(name)
		a.Prepare = new(Set(field, argument))
	}
	a.Arguments = []string{field}
	return a
}

func inSortOrder(a Aggregator) Aggregator {
	a.Needs = SortOrder
	return a
}

func scanOnly(name, function string, argument *expr.Expr, bind func(tuple.Fields) (running, error)) Aggregator {
	a := aggregator(name, function, argument, nil)
	a.Needs, a.running = ScanOnly, bind
	return a
}

var (
	ofNothing = map[string]func(name string) Aggregator{"count": Count, "rowNumber": RowNumber, "rank": Rank}
	ofValue   = map[string]func(name string, value *expr.Expr) Aggregator{
		"count": CountOf[*expr.Expr], "countIf": CountIf[*expr.Expr], "countDistinct": CountDistinct[*expr.Expr],
		"sum": Sum[*expr.Expr], "avg": Avg[*expr.Expr], "stddev": Stddev[*expr.Expr], "min": Min[*expr.Expr],
		"max": Max[*expr.Expr], "median": Median[*expr.Expr], "first": First[*expr.Expr], "last": Last[*expr.Expr],
		"list": List[*expr.Expr], "lag": Lag[*expr.Expr], "lead": Lead[*expr.Expr],
	}
)

// Call returns the aggregator that is written as a call, such as "sum(price * quantity)".
func Call[S expr.Source](name string, call S) Aggregator {
	e := expr.From(call)
	function, arguments, isCall := e.AsCall()
	wrong := func(err error) Aggregator {
		return Aggregator{Label: fmt.Sprintf("%s = %s", label.Name(name), e), Err: err}
	}
	switch {
	case e.Err() != nil:
		return wrong(e.Err())
	case !isCall || !isAggregate(function) && slices.ContainsFunc(arguments, holdsAggregate):
		return wrong(fmt.Errorf("an aggregate is one call, such as sum(x), but this is %s: compute with its result in a later set", e))
	case ofNothing[function] != nil && len(arguments) == 0:
		return ofNothing[function](name)
	case ofValue[function] != nil && len(arguments) == 1:
		return ofValue[function](name, arguments[0])
	case ofValue[function] != nil:
		return wrong(fmt.Errorf("%s takes one argument, but has %d", function, len(arguments)))
	case ofNothing[function] != nil:
		return wrong(fmt.Errorf("%s takes no argument", function))
	case function == "quantile":
		if len(arguments) == 2 {
			if q, isNumber := arguments[1].AsNumber(); isNumber {
				return Quantile(name, arguments[0], q)
			}
		}
		return wrong(fmt.Errorf("quantile takes a value and a constant from 0 to 1, as in quantile(x, 0.9), but this is %s", e))
	}
	known := slices.Concat(slices.Collect(maps.Keys(ofNothing)), slices.Collect(maps.Keys(ofValue)), []string{"quantile"})
	slices.Sort(known)
	return wrong(suggest.Unknown("aggregate", function, slices.Compact(known)))
}

func isAggregate(function string) bool {
	return ofNothing[function] != nil || ofValue[function] != nil || function == "quantile"
}

func holdsAggregate(e *expr.Expr) bool {
	function, arguments, _ := e.AsCall()
	return isAggregate(function) || slices.ContainsFunc(arguments, holdsAggregate)
}

// bindTo finds an aggregator's arguments among fields, and checks them.
func (a Aggregator) bindTo(fields tuple.Fields) (arguments []int, fold Fold, err error) {
	if arguments, err = fields.FindAll(a.Arguments); err != nil {
		return nil, Fold{}, err
	}
	if fold, err = a.Bind(fields.Pick(arguments)); err != nil {
		return nil, Fold{}, fmt.Errorf("%s: %w", a.Label, err)
	}
	return arguments, fold, nil
}

// foldedFields returns the fields of the fold's results, which have those types.
func (a Aggregator) foldedFields(types []tuple.Type) tuple.Fields {
	fields := make(tuple.Fields, len(types))
	for i, t := range types {
		fields[i] = tuple.Field{Name: a.Folded[i], Type: t}
	}
	return fields
}

func needNumber(argument tuple.Field) error {
	if argument.Type.IsNumber() {
		return nil
	}
	return wrongArgument(argument, "a number")
}

func wrongArgument(argument tuple.Field, want string) error {
	advice := "convert it"
	if argument.Type == tuple.String && !tuple.IsHidden(argument.Name) {
		advice = fmt.Sprintf("declare the type of %q, or cast it", argument.Name)
	}
	return fmt.Errorf("the argument must be %s, but its type is %s: %s", want, argument.Type, advice)
}
