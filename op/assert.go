package op

import (
	"fmt"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tuple"
)

// AssertionLevel says which assertions a flow keeps: those at its level or below.
type AssertionLevel uint8

// The levels of assertion. A flow's default is StrictAssertions.
const (
	NoAssertions AssertionLevel = iota
	ValidAssertions
	StrictAssertions
)

// DebugLevel says which debugging operations a flow keeps: those at its level or below.
type DebugLevel uint8

// The levels of debugging. A flow's default is DefaultDebug.
const (
	NoDebug DebugLevel = iota
	DefaultDebug
	VerboseDebug
)

// Assert makes a record bad unless the condition is true. Its level is ValidAssertions.
func Assert[S expr.Source](condition S) Function {
	e := expr.From(condition)
	failure := fmt.Errorf("the assertion %s does not hold", e)
	return Function{Label: "assert " + e.String(), Assertion: ValidAssertions, Bind: func(arguments tuple.Fields) (Bound, error) {
		program, err := e.BindCondition(arguments)
		if err != nil {
			return Bound{}, err
		}
		return Bound{Takes: program.Reads(), Always: true, CanFail: true, Start: func(Worker, []bool) (Kernel, error) {
			evaluator := program.NewEvaluator()
			var faults tuple.Faults
			return func(in *tuple.Batch, out Output) error {
				faults.Reset()
				holds := evaluator.Eval(in, &faults)
				for row, is := range holds.Bools[:in.Len] {
					if !is || holds.IsNull(row) {
						faults.Add(row, withValues(failure, arguments, program.Reads(), in, row))
					}
				}
				return out.EmitAll(nil, &faults)
			}, nil
		}}, nil
	}}
}

// Strict returns the assertion at the level StrictAssertions, for checks that are too slow or too exact for production.
func (f Function) Strict() Function {
	f.Assertion = StrictAssertions
	return f
}

// Verbose returns the debugging operation at the level VerboseDebug.
func (f Function) Verbose() Function {
	f.Debug = VerboseDebug
	return f
}

// AssertGroup makes a group's record bad unless check, an assertion, passes.
// check sees the keys, the results of the grouping's aggregators, and those of measure.
func AssertGroup(measure Aggregator, check Function) GroupAssertion {
	check.Assertion = max(check.Assertion, ValidAssertions)
	return GroupAssertion{Measure: measure, Check: check}
}

// AssertGroupSize makes a group's record bad unless the group has from least to most records.
func AssertGroupSize(least, most int) GroupAssertion {
	return AssertGroup(Count("groupSize"), Assert(fmt.Sprintf("groupSize >= %d && groupSize <= %d", least, most)))
}

// Strict returns the assertion at the level StrictAssertions.
func (a GroupAssertion) Strict() GroupAssertion {
	a.Check = a.Check.Strict()
	return a
}
