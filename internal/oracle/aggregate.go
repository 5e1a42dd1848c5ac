package oracle

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Aggregate is one call, such as sum(x). The Function "closure" is user code: see [closureAggregator].
type Aggregate struct {
	Name, Function string
	Of             *Expr
	// Quantile is the second argument of quantile.
	Quantile float64
}

func (a Aggregate) call() string {
	if a.Function == "quantile" {
		return fmt.Sprintf("quantile(%s, %v)", a.Of, a.Quantile)
	}
	return fmt.Sprintf("%s(%s)", a.Function, a.Of)
}

func (a Aggregate) String() string { return a.Name + " = " + a.call() }

func (a Aggregate) build() op.Aggregator {
	if a.Function == "closure" {
		return closureAggregator
	}
	return op.Call(a.Name, a.call())
}

func (a Aggregate) followsOrder() bool {
	return slices.Contains([]string{"first", "last", "list"}, a.Function)
}

func (a Aggregate) resultType() tuple.Type {
	switch a.Function {
	case "count", "countIf", "countDistinct", "rowNumber", "rank":
		return tuple.Int
	case "avg", "stddev", "median", "quantile":
		return tuple.Float
	case "list":
		return tuple.JSON
	case "sum":
		if a.Of.Type.Kind == tuple.KindDecimal {
			return tuple.Decimal(38, a.Of.Type.Scale)
		}
	}
	return a.Of.Type
}

func (a Aggregate) argumentName() string { return "argument of " + a.Name }

func (a Aggregate) argument(r Record) (v Value, good bool) {
	if a.Of == nil {
		return true, true
	}
	if a.Function == "closure" {
		return r[closureField], !refuses(argumentOf(r))
	}
	return a.Of.evaluate(r)
}

// over returns the value for a whole group.
func (a Aggregate) over(s *stage, group []row) Value {
	if a.followsOrder() {
		requireTiesAlike(filtered(group, func(r row) bool { return r.Record[a.argumentName()] != nil }), []string{a.argumentName()})
	}
	t := tally{Aggregate: a}
	for _, r := range group {
		t.add(r.Record[a.argumentName()])
	}
	return t.result(s)
}

// scan sets the value at each record of a group.
func (a Aggregate) scan(s *stage, group []row, results []Record) {
	if a.Function != "rank" {
		requireTiesAlike(group, s.needed)
	}
	if a.Function == "list" && len(group) > 100 {
		giveUp("running lists are too long")
	}
	t := tally{Aggregate: a}
	for i, r := range group {
		switch a.Function {
		case "rank":
			results[i][a.Name] = int64(r.rank + 1)
		case "lag", "lead":
			if at := i + map[string]int{"lag": -1, "lead": 1}[a.Function]; at >= 0 && at < len(group) {
				results[i][a.Name] = group[at].Record[a.argumentName()]
			} else {
				results[i][a.Name] = nil
			}
		default:
			t.add(r.Record[a.argumentName()])
			results[i][a.Name] = t.result(s)
		}
	}
}

// tally is what one aggregate has seen of one group.
type tally struct {
	Aggregate
	count int64
	// values are in order of arrival or, for quantiles, of value.
	values   []Value
	distinct map[string]bool
	extreme  Value
	// total and squares sum the finite numbers, and nonFinite the others.
	total, squares big.Rat
	nonFinite      float64
	// largest is the greatest finite magnitude. rounds is set if the order of a sum of floats could matter.
	largest float64
	rounds  bool
}

func (t *tally) add(v Value) {
	if v == nil || t.Function == "countIf" && v == false {
		return
	}
	t.count++
	switch t.Function {
	case "first", "last", "list":
		t.values = append(t.values, v)
	case "countDistinct":
		if t.distinct == nil {
			t.distinct = map[string]bool{}
		}
		t.distinct[identity([]Value{asKey(v)})] = true
	case "min", "max":
		if exact(v); t.extreme == nil || compare(v, t.extreme) < 0 == (t.Function == "min") {
			t.extreme = v
		}
	case "median", "quantile":
		at, _ := slices.BinarySearchFunc(t.values, exact(v), compare)
		t.values = slices.Insert(t.values, at, v)
	case "sum", "avg", "stddev", "closure":
		t.addNumber(v)
	}
}

func (t *tally) addNumber(v Value) {
	f := toFloat(v)
	if !isFinite(f) {
		t.nonFinite += f
		return
	}
	if t.largest = max(t.largest, math.Abs(f)); t.largest > 1e150 {
		giveUp("a sum of floats may overflow on the way")
	}
	t.rounds = t.rounds || t.largest > 1<<20 || math.Mod(f, 1.0/1024) != 0
	number := toRat(v)
	if t.total.Add(&t.total, number); t.Function == "stddev" {
		t.squares.Add(&t.squares, number.Mul(number, number))
	}
}

func (t *tally) result(s *stage) Value {
	switch t.Function {
	case "count", "countIf", "rowNumber":
		return t.count
	case "countDistinct":
		return int64(len(t.distinct))
	case "closure":
		return new(big.Int).Mod(t.total.Num(), big.NewInt(closureModulus)).Int64()
	}
	if t.count == 0 || t.count == 1 && t.Function == "stddev" {
		return nil
	}
	switch t.Function {
	case "first":
		return t.values[0]
	case "last":
		return t.values[t.count-1]
	case "list":
		return jsonArray(mapped(t.values, exact))
	case "min", "max":
		return eitherZero(t.extreme)
	case "median":
		return t.quantile(0.5)
	case "quantile":
		return t.quantile(t.Quantile)
	}
	if t.resultType() == tuple.Float {
		return t.floatResult()
	}
	total, fits := fit(new(big.Rat).Set(&t.total), t.resultType())
	s.overflowed = s.overflowed || !fits
	return total
}

func eitherZero(v Value) Value {
	if v == 0.0 {
		return approximate{}
	}
	return v
}

const relativeTolerance = 1e-11

func (t *tally) floatResult() Value {
	if t.nonFinite != 0 && t.Function == "stddev" {
		return math.NaN()
	} else if t.nonFinite != 0 {
		return t.nonFinite
	}
	count := big.NewRat(t.count, 1)
	mean := new(big.Rat).Quo(&t.total, count)
	switch t.Function {
	case "avg":
		value, _ := mean.Float64()
		return approximate{value, t.largest * relativeTolerance}
	case "stddev":
		spread := new(big.Rat).Sub(&t.squares, mean.Mul(mean, &t.total))
		variance, _ := spread.Quo(spread, big.NewRat(t.count-1, 1)).Float64()
		return approximate{math.Sqrt(variance), t.largest * relativeTolerance}
	}
	total, _ := t.total.Float64()
	if t.rounds {
		return approximate{total, t.largest * float64(t.count) * relativeTolerance}
	}
	return eitherZero(total)
}

func (t *tally) quantile(q float64) Value {
	position := q * float64(t.count-1)
	low, high := toFloat(t.values[int(math.Floor(position))]), toFloat(t.values[int(math.Ceil(position))])
	switch {
	case compare(low, high) == 0:
		return eitherZero(low)
	case !isFinite(low) || !isFinite(high):
		return low + high
	}
	return approximate{low + (high-low)*(position-math.Floor(position)), max(-low, high) * relativeTolerance}
}
