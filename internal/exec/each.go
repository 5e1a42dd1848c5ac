package exec

import (
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// each runs a function's kernel, and is its op.Output.
type each struct {
	w         *worker
	element   *element
	planned   plan.Each
	kernel    op.Kernel
	out       operator
	input     *tuple.Batch
	arguments tuple.Batch
	// passed and computed pair the output fields in use with their positions in the input and in the results.
	passed, computed [][2]int
	// shared is output that points to the input's columns, and gathered output that has its own.
	shared, gathered *tuple.Batch
	codings          []tuple.Coding
	goodRows         []int32
	goodResults      []*tuple.Column
}

func newEach(w *worker, e *element, planned plan.Each, out operator) (_ operator, err error) {
	o := &each{
		w: w, element: e, planned: planned, out: out, goodResults: tuple.NewColumns(planned.Bound.Results.Types()),
		shared: &tuple.Batch{Columns: make([]*tuple.Column, len(e.Fields))}, gathered: tuple.NewBatch(e.Fields, e.Used),
	}
	width := len(e.Needs[0])
	for _, field := range tuple.Marked(e.Used) {
		if from := planned.Outputs[field]; from < width {
			o.passed = append(o.passed, [2]int{field, from})
		} else {
			o.computed = append(o.computed, [2]int{field, from - width})
		}
	}
	o.codings = make([]tuple.Coding, len(o.passed))
	if used, runs := planned.Work(e.Used); runs {
		o.kernel, err = planned.Bound.Start(w, used)
	}
	return o.push, err
}

func (o *each) push(b *tuple.Batch) error {
	if o.input = b; o.kernel == nil {
		return o.EmitAll(nil, nil)
	}
	o.element.seen.Add(int64(b.Len))
	o.arguments.Len, o.arguments.Origin = b.Len, b.Origin
	o.arguments.Columns = b.Pick(o.arguments.Columns, o.planned.Arguments)
	return o.kernel(&o.arguments, o)
}

func (o *each) EmitAll(results []*tuple.Column, faults *tuple.Faults) error {
	if faults != nil && faults.Len() > 0 {
		if err := o.Reject(faults); err != nil {
			return err
		}
		o.goodRows = faults.Good(o.goodRows[:0], o.input.Len)
		for _, pair := range o.computed {
			o.goodResults[pair[1]].Gather(results[pair[1]], o.goodRows)
		}
		return o.Emit(o.goodResults, o.goodRows)
	}
	o.shared.Len, o.shared.Origin = o.input.Len, o.input.Origin
	for _, pair := range o.passed {
		o.shared.Columns[pair[0]] = o.input.Columns[pair[1]]
	}
	return o.emit(o.shared, results)
}

func (o *each) Emit(results []*tuple.Column, rows []int32) error {
	o.gathered.Len = len(rows)
	o.gathered.DeriveOrigin(o.input, rows)
	for i, pair := range o.passed {
		to, from := o.gathered.Columns[pair[0]], o.input.Columns[pair[1]]
		to.Gather(from, rows)
		to.SetCoding(o.codings[i].Derive(from.Coding(), rows))
	}
	return o.emit(o.gathered, results)
}

func (o *each) emit(b *tuple.Batch, results []*tuple.Column) error {
	for _, pair := range o.computed {
		b.Columns[pair[0]] = results[pair[1]]
	}
	return o.out(b)
}

func (o *each) Reject(faults *tuple.Faults) error {
	return o.w.rejectInput(o.element, 0, o.input, faults)
}
