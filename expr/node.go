package expr

import (
	"fmt"

	"github.com/weir/weir/tuple"
)

// node is a part of an expression whose type is known. A nil has the zero Type until its place gives it one.
type node struct {
	typ    tuple.Type
	source *Expr
	args   []*node
	// newEvaluation makes the state that one goroutine needs. A constant has none.
	newEvaluation func(n *node) evaluation

	// constant is the value, as one row, if it is the same for every record.
	constant *tuple.Column
	// field is a position in the input, if isField.
	field   int
	isField bool
	// onlyInput is the field that it is computed from, if there is just one.
	onlyInput *node

	// digits, if not zero, is the most that a decimal result can have, which is often fewer than its type allows.
	digits uint8

	// canFail and costly hold for a node if they do for any of its args.
	canFail, costly bool
	// invalid says that a constant in here cannot be converted. It is an error unless a constant
	// condition rules the node out, as in params.day == "all" || d == date(params.day).
	invalid    error
	comparison *Comparison
}

// scope is the records that an evaluation is asked about.
type scope struct {
	batch  *tuple.Batch
	faults *tuple.Faults
	// unneeded is true for each row whose value will not be used, and so cannot be bad. It is nil if all are needed.
	unneeded []bool
}

// evaluation computes a column with a row for each record of the scope.
type evaluation func(s scope) *tuple.Column

func (n *node) start() evaluation {
	if n.onlyInput != nil && n.onlyInput.typ == tuple.String && !n.canFail {
		return startByEntry(n)
	}
	if n.constant == nil {
		return n.newEvaluation(n)
	}
	out := tuple.NewColumn(n.typ)
	var view tuple.Column
	return func(s scope) *tuple.Column {
		if rows := s.batch.Len; rows > out.Len() {
			out.Gather(n.constant, make([]int32, rows))
		}
		view = out.Slice(0, s.batch.Len)
		return &view
	}
}

func bind(e *Expr, in tuple.Fields) (*node, error) {
	switch e.form {
	case formNil:
		return &node{source: e}, nil
	case formValue:
		return constant(e.value, e), nil
	case formField:
		return bindField(e, in)
	}
	f, err := lookUp(e)
	if err != nil {
		return nil, err
	}
	args := make([]*node, len(e.args))
	for i, arg := range e.args {
		if args[i], err = bind(arg, in); err != nil {
			return nil, err
		}
	}
	n, err := f.apply(args)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.brief(), err)
	}
	n, fault := n.fold(e)
	if n.constant == nil && !n.isField && !n.isNil() {
		n.onlyInput = onlyInputOf(args)
	}
	if f.checksConstants && n.invalid == nil {
		n.invalid = fault
	}
	return n, nil
}

func bindField(e *Expr, in tuple.Fields) (*node, error) {
	position, err := in.Find(e.name)
	if err != nil {
		return nil, unknownField(e.name, in, err)
	}
	read := func(s scope) *tuple.Column { return s.batch.Columns[position] }
	return &node{
		typ: in[position].Type, source: e, field: position, isField: true,
		newEvaluation: func(*node) evaluation { return read },
	}, nil
}

func constant(value *tuple.Column, source *Expr) *node {
	if !value.IsNull(0) && value.HasNulls() {
		plain := *value
		plain.Nulls = nil
		value = &plain
	}
	return &node{typ: value.Type, source: source, constant: value}
}

// derive returns a node that is computed from args.
func derive(t tuple.Type, args []*node, newEvaluation func(n *node) evaluation) *node {
	n := &node{typ: t, args: args, newEvaluation: newEvaluation}
	for _, arg := range args {
		n.canFail = n.canFail || arg.canFail
		n.costly = n.costly || arg.costly
		if n.invalid == nil {
			n.invalid = arg.invalid
		}
	}
	return n
}

// failingIf notes that n's own work can make a record bad.
func (n *node) failingIf(possible bool) *node {
	n.canFail = n.canFail || possible
	return n
}

// fold returns a copy of n that stands for source, computed now if all of its args are constant.
// If that fails, it also returns the fault that each record will meet.
func (n *node) fold(source *Expr) (*node, error) {
	named := *n
	named.source = source
	for _, arg := range n.args {
		if arg.constant == nil {
			return &named, nil
		}
	}
	if len(n.args) == 0 {
		return &named, nil
	}
	var faults tuple.Faults
	value := named.start()(scope{batch: &tuple.Batch{Len: 1}, faults: &faults})
	if faults.Len() > 0 {
		return &named, faults.All()[0].Err
	}
	return constant(value, source), nil
}

func (n *node) isNil() bool { return n.typ.Kind == 0 }

// known reports whether n is a constant other than null.
func (n *node) known() bool { return n.constant != nil && !n.constant.IsNull(0) }

// orNull gives a nil the type t, and returns any other node as it is.
func (n *node) orNull(t tuple.Type) *node {
	if !n.isNil() || t.Kind == 0 {
		return n
	}
	null := tuple.NewColumn(t)
	null.ResetNull(1)
	return constant(null, n.source)
}

func (n *node) describe() string {
	if n.isNil() {
		return "nil"
	}
	return fmt.Sprintf("%s (%s)", n.source.brief(), n.typ)
}
