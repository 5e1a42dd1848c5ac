package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Each applies a function to every record.
type Each struct {
	Function op.Function
	In, Out  tuple.Selector

	// Resolving sets the rest.

	Bound op.Bound
	// Arguments are positions in the input.
	Arguments []int
	// Outputs are positions in the input followed by the results.
	Outputs []int
	width   int // of the input
}

func (o Each) String() string {
	described := o.Function.Label
	if !o.In.IsDefault() {
		described += " in " + o.In.String()
	}
	if !o.Out.IsDefault() {
		described += " out " + o.Out.String()
	}
	if o.Function.Assertion > op.ValidAssertions || o.Function.Debug > op.DefaultDebug {
		described += " at the higher level"
	}
	return described
}

func (o Each) resolve(e *Element, inputs []*Element) (err error) {
	input := inputs[0]
	if o.Arguments, err = o.In.Select(input.Fields, input.Keys); err != nil {
		return err
	}
	if o.Bound, err = o.Function.Bind(input.Fields.Pick(o.Arguments)); err != nil {
		return err
	}
	if name, found := o.Bound.Results.Repeated(); found {
		return clash(name)
	}
	taken, out := o.Arguments, o.Out
	if o.In.IsDefault() {
		taken = o.Bound.Takes
	}
	if out.IsDefault() {
		out = o.Bound.Output
	}
	if o.Outputs, err = out.SelectOutput(input.Fields, taken, o.Bound.Results, input.Keys); err != nil {
		return err
	}
	e.Fields, e.Keys = slices.Concat(input.Fields, o.Bound.Results).Pick(o.Outputs), input.Keys
	o.width = len(input.Fields)
	for i, output := range o.Outputs {
		if output >= o.width && o.Bound.Copies != nil {
			o.Outputs[i] = o.Arguments[o.Bound.Copies[output-o.width]]
		}
	}
	e.Operator = o
	return nil
}

func clash(name string) error {
	return fmt.Errorf("two fields would have the name %q: rename or drop one", name)
}

// Work says which results are in use, given the element's Used, and whether the function has to run at all.
func (o Each) Work(used []bool) (results []bool, runs bool) {
	results = make([]bool, len(o.Bound.Results))
	for i, output := range o.Outputs {
		if used[i] && output >= o.width {
			results[output-o.width], runs = true, true
		}
	}
	return results, runs || o.Bound.Always
}

func (o Each) need(e *Element) {
	for i, output := range o.Outputs {
		if e.Used[i] && output < o.width {
			e.Needs[0][output] = true
		}
	}
	results, runs := o.Work(e.Used)
	if !runs {
		return
	}
	reads := o.Bound.Takes
	if o.Bound.Reads != nil {
		reads = o.Bound.Reads(results)
	}
	for _, argument := range reads {
		e.Needs[0][o.Arguments[argument]] = true
	}
}
