package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// frame is what a kernel works on. When the kernel is called, out has its rows, and is null wherever an arg is.
type frame struct {
	scope
	node  *node
	args  []*tuple.Column
	out   *tuple.Column
	arena tuple.Arena
}

// kernel fills f.out from f.args. A cheap one computes every row, null or not, since that is faster than asking.
type kernel func(f *frame)

// strict is a node that evaluates all of its args, and is null where any of them is.
func strict(t tuple.Type, k kernel, args ...*node) *node {
	return strictWithState(t, func() kernel { return k }, args...)
}

// strictWithState is strict for a kernel that keeps something between batches.
func strictWithState(t tuple.Type, newKernel func() kernel, args ...*node) *node {
	return derive(t, args, func(n *node) evaluation {
		inputs := make([]evaluation, len(args))
		for i, arg := range args {
			inputs[i] = arg.start()
		}
		f := &frame{node: n, args: make([]*tuple.Column, len(args)), out: tuple.NewColumn(t)}
		run := newKernel()
		return func(s scope) *tuple.Column {
			f.scope = s
			f.arena.Reset()
			f.out.Reset(s.batch.Len)
			for i, input := range inputs {
				f.args[i] = input(s)
				addNulls(f.out, f.args[i].Nulls)
			}
			run(f)
			return f.out
		}
	})
}

// rowKernel fills one row of f.out, or says why the record is bad.
type rowKernel func(f *frame, row int) error

// byRow is a strict node for work that costs enough to be done only for the rows that need it.
func byRow(t tuple.Type, k rowKernel, args ...*node) *node {
	return byRowWithState(t, func() rowKernel { return k }, args...)
}

func byRowWithState(t tuple.Type, newKernel func() rowKernel, args ...*node) *node {
	n := strictWithState(t, func() kernel {
		run := newKernel()
		return func(f *frame) {
			addNulls(f.out, f.unneeded)
			for row := range f.batch.Len {
				if f.out.IsNull(row) {
					continue
				}
				if err := run(f, row); err != nil {
					f.fail(row, err)
				}
			}
		}
	}, args...)
	n.costly = true
	return n
}

var (
	errDivisionByZero = errors.New("division by zero")
	errIntOverflow    = errors.New("overflow: the result does not fit an int")
	errFloatOverflow  = errors.New("overflow: the result is too large for a float")
)

// fail makes a record bad, unless its value is null or not needed.
func (f *frame) fail(row int, reason error) {
	if f.out.IsNull(row) {
		return
	}
	f.out.SetNull(row)
	if f.unneeded != nil && f.unneeded[row] || f.faults.Has(row) {
		return
	}
	var values []string
	for i, arg := range f.node.args {
		if arg.source.form != formValue {
			values = append(values, arg.source.brief()+" is "+shown(f.args[i], row))
		}
	}
	where := ""
	if len(values) > 0 {
		where = ", where " + strings.Join(values, " and ")
	}
	f.faults.Add(row, fmt.Errorf("%s: %w%s", f.node.source.brief(), reason, where))
}

// shown is a value as a message gives it.
func shown(c *tuple.Column, row int) string {
	written := string(text.Append(nil, c, row))
	if c.Type.Storage() == tuple.InStrings {
		return tuple.Excerpt(written)
	}
	return written
}
