// Package expr compiles typed expressions to kernels that work on whole batches.
//
// [Parse] turns text into an [Expr], which knows nothing of types. [Expr.Bind] checks it against the input's
// fields and gives a [Program], from which each goroutine takes its own [Evaluator].
// The language is described in docs/expressions.md.
package expr

import (
	"slices"

	"github.com/weir/weir/tuple"
)

// Params are the values that an expression reads as params.name. Each column has one row.
type Params map[string]*tuple.Column

type form uint8

const (
	formNil form = iota
	formField
	formValue
	formOperator
	formCall
)

// Expr is a parsed expression. It never changes, so goroutines may share it.
type Expr struct {
	form form
	// name is a field's or function's name, an operator's sign, or the digits of a literal such as 0.05.
	name  string
	args  []*Expr
	value *tuple.Column
	err   error
	// written is the whole text that e is a part of, if it was parsed.
	written string
}

// Source is an expression, parsed or not.
type Source interface{ string | *Expr }

// From returns s as an Expr. A syntax error is kept for [Expr.Err] and [Expr.Bind] to report.
func From[S Source](s S) *Expr {
	if parsed, _ := any(s).(*Expr); parsed != nil {
		return parsed
	}
	source, _ := any(s).(string)
	e, err := Parse(source, nil)
	if err != nil {
		return &Expr{name: source, err: err, written: source}
	}
	return e
}

// Field is the expression that reads a field, whatever its name.
func Field(name string) *Expr { return &Expr{form: formField, name: name} }

func operator(sign string, operands ...*Expr) *Expr {
	for _, operand := range operands {
		if operand.err != nil {
			return operand
		}
	}
	return &Expr{form: formOperator, name: sign, args: operands}
}

func (e *Expr) is(sign string) bool { return e.form == formOperator && e.name == sign }

// Err returns the syntax error that [From] met, if any.
func (e *Expr) Err() error { return e.err }

// Fields returns the names of the fields that e reads, each once, in the order written.
func (e *Expr) Fields() []string {
	var names []string
	seen := map[string]bool{}
	var visit func(*Expr)
	visit = func(part *Expr) {
		if part.form == formField && !seen[part.name] {
			seen[part.name] = true
			names = append(names, part.name)
		}
		for _, arg := range part.args {
			visit(arg)
		}
	}
	visit(e)
	return names
}

// Rename returns e with each field's name replaced.
func (e *Expr) Rename(rename func(field string) string) *Expr {
	if e.form == formField {
		return Field(rename(e.name))
	}
	renamed := *e
	renamed.args = nil
	for _, arg := range e.args {
		renamed.args = append(renamed.args, arg.Rename(rename))
	}
	return &renamed
}

// AsField returns the field's name, if e is nothing but a field.
func (e *Expr) AsField() (name string, ok bool) {
	if e.form != formField {
		return "", false
	}
	return e.name, true
}

// AsCall returns the parts of e if it is a call, whether of a function, an aggregate or an unknown name.
func (e *Expr) AsCall() (name string, args []*Expr, ok bool) {
	if e.form != formCall {
		return "", nil, false
	}
	return e.name, slices.Clone(e.args), true
}

// AsNumber returns the value of e, if it is a number or a parameter that holds one.
func (e *Expr) AsNumber() (float64, bool) {
	if e.form != formValue || e.value.IsNull(0) || !e.value.Type.IsNumber() {
		return 0, false
	}
	return floatAt(e.value, 0), true
}
