package expr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/tuple"
)

// Program is an expression that has been checked against its input's fields. Goroutines may share it.
type Program struct {
	root  *node
	reads []int
}

// Bind checks e against the fields of its input. want is the type that e takes if it is a bare nil;
// the zero Type means string.
func (e *Expr) Bind(in tuple.Fields, want tuple.Type) (*Program, error) {
	if e.err != nil {
		return nil, cmp.Or(misreadField(e.written, in), e.err)
	}
	root, err := bind(e, in)
	if err != nil {
		return nil, cmp.Or(misreadField(e.written, in), err)
	}
	if root.invalid != nil {
		return nil, root.invalid
	}
	if want.Kind == 0 {
		want = tuple.String
	}
	reads, err := in.FindAll(e.Fields())
	slices.Sort(reads)
	return &Program{root: root.orNull(want), reads: reads}, err
}

// BindCondition is Bind for an expression that must be a bool.
func (e *Expr) BindCondition(in tuple.Fields) (*Program, error) {
	p, err := e.Bind(in, tuple.Bool)
	if err == nil && p.Type() != tuple.Bool {
		return nil, fmt.Errorf("a condition must be a bool, and %s is not: compare it with something, as in x > 0 or x != nil", p.root.describe())
	}
	return p, err
}

// Type returns the type of the result.
func (p *Program) Type() tuple.Type { return p.root.typ }

// Reads returns the positions of the fields that the expression names, in ascending order.
func (p *Program) Reads() []int { return slices.Clone(p.reads) }

// CanFail reports whether any record could be bad.
func (p *Program) CanFail() bool { return p.root.canFail }

// Comparison returns the program as a comparison of one field with a constant, if it is that.
// A float NaN equals itself and is greater than every number.
func (p *Program) Comparison() (Comparison, bool) {
	if p.root.comparison == nil {
		return Comparison{}, false
	}
	return *p.root.comparison, true
}

// Evaluator computes a Program for one batch after another. It is for one goroutine.
type Evaluator struct{ evaluate evaluation }

// NewEvaluator returns an evaluator with buffers of its own.
func (p *Program) NewEvaluator() *Evaluator { return &Evaluator{evaluate: p.root.start()} }

// Eval computes the value for each record of b, which needs only the columns that the program reads.
// Bad records go to faults, and their values mean nothing. The result must not be changed, is valid until
// the next call or until b changes, and may be one of b's own columns.
func (v *Evaluator) Eval(b *tuple.Batch, faults *tuple.Faults) *tuple.Column {
	return v.evaluate(scope{batch: b, faults: faults})
}
