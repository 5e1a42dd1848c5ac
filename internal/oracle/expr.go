package oracle

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
)

// Expr is a field, a literal, or a form such as "%s + %s" with an argument for each verb.
type Expr struct {
	Type      tuple.Type
	Field     string
	Literal   Value
	Form      string
	Arguments []*Expr
}

// Field returns the expression that reads a field.
func Field(name string, t tuple.Type) *Expr { return &Expr{Type: t, Field: name} }

// Literal returns a constant.
func Literal(v Value, t tuple.Type) *Expr { return &Expr{Type: t, Literal: v} }

// Form returns an operator or function, which gives that type.
func Form(t tuple.Type, form string, arguments ...*Expr) *Expr {
	return &Expr{Type: t, Form: form, Arguments: arguments}
}

// String returns the expression as a flow has it.
func (e *Expr) String() string {
	switch {
	case e == nil:
		return ""
	case e.Field != "":
		return e.Field
	case e.Form != "":
		return fmt.Sprintf(e.Form, mapped(e.Arguments, func(a *Expr) any {
			if a.Form != "" {
				return "(" + a.String() + ")"
			}
			return a.String()
		})...)
	}
	shown := strconv.Quote(toText(e.Literal))
	switch e.Type.Kind {
	case tuple.KindString:
		return shown
	case tuple.KindBool:
		return toText(e.Literal)
	case tuple.KindDecimal:
		return fmt.Sprintf("decimal(%s, %d, %d)", shown, e.Type.Precision, e.Type.Scale)
	case tuple.KindInt:
		if n := e.Literal.(int64); n >= 0 {
			return toText(n)
		}
	}
	return fmt.Sprintf("%s(%s)", e.Type, shown)
}

// fields lists those that the expression reads.
func (e *Expr) fields() (read tuple.Fields) {
	if e == nil {
		return nil
	}
	if e.Field != "" {
		return tuple.Fields{{Name: e.Field, Type: e.Type}}
	}
	for _, a := range e.Arguments {
		read = append(read, a.fields()...)
	}
	return read
}

func (e *Expr) reads() []string { return e.fields().Names() }

// check gives up unless the fields are there, with the types that the expression was made for.
func (e *Expr) check(in tuple.Fields) {
	for _, f := range e.fields() {
		require(typeOf(in, f.Name) == f.Type)
	}
}

// evaluate returns the value for one record, unless the record is bad.
func (e *Expr) evaluate(r Record) (v Value, good bool) {
	if e.Field != "" {
		return r[e.Field], true
	}
	if e.Form == "" {
		return e.Literal, true
	}
	first, good := e.Arguments[0].evaluate(r)
	if !good {
		return nil, false
	}
	switch e.Form {
	case "%s == nil":
		return first == nil, true
	case "%s ?? %s":
		if first != nil {
			return first, true
		}
		return e.Arguments[1].evaluate(r)
	case "%s ? %s : %s":
		if first == true {
			return e.Arguments[1].evaluate(r)
		}
		return e.Arguments[2].evaluate(r)
	case "%s && %s", "%s || %s":
		deciding := e.Form == "%s || %s"
		if first == deciding {
			return deciding, true
		}
		second, good := e.Arguments[1].evaluate(r)
		if second == deciding || first != nil {
			return second, good
		}
		return nil, good
	}
	values := []Value{exact(first)}
	for _, a := range e.Arguments[1:] {
		v, good := a.evaluate(r)
		if !good {
			return nil, false
		}
		values = append(values, exact(v))
	}
	if slices.Contains(values, nil) {
		return nil, true
	}
	return e.call(values[0], values[len(values)-1])
}

// relations says whether each comparison holds for less, equal and greater.
var relations = map[string][3]bool{
	"%s == %s": {false, true, false}, "%s != %s": {true, false, true}, "%s < %s": {true, false, false},
	"%s <= %s": {true, true, false}, "%s > %s": {false, false, true}, "%s >= %s": {false, true, true},
}

// call applies a form to its first and last arguments, which are not null.
func (e *Expr) call(a, b Value) (v Value, good bool) {
	if holds, isComparison := relations[e.Form]; isComparison {
		return holds[compare(a, b)+1], true
	}
	switch e.Form {
	case "!%s":
		return a == false, true
	case "%s contains %s":
		return strings.Contains(a.(string), b.(string)), true
	case "len(%s)":
		return int64(len([]rune(a.(string)))), true
	case "upper(%s)":
		return strings.ToUpper(a.(string)), true
	case "substring(%s, 0, %s)":
		runes := []rune(a.(string))
		return string(runes[:max(0, min(b.(int64), int64(len(runes))))]), true
	case `split(%s, " ")`:
		return jsonArray(mapped(strings.Split(a.(string), " "), func(part string) Value { return part })), true
	case "year(%s)":
		return int64(a.(Date).time().Year()), true
	case "string(%s)", "int(%s)":
		return convert(a, e.Arguments[0].Type, e.Type)
	}
	switch e.Type {
	case tuple.String:
		return a.(string) + b.(string), true
	case tuple.Float:
		return floatArithmetic(e.Form, toFloat(a), toFloat(b))
	}
	return exactArithmetic(e.Form, toRat(a), toRat(b), e.Type)
}

func floatArithmetic(form string, a, b float64) (v Value, good bool) {
	result := map[string]float64{"%s + %s": a + b, "%s - %s": a - b, "%s * %s": a * b, "%s / %s": a / b}[form]
	return result, (b != 0 || form != "%s / %s") && (isFinite(result) || !isFinite(a) || !isFinite(b))
}

func exactArithmetic(form string, a, b *big.Rat, t tuple.Type) (v Value, good bool) {
	switch form {
	case "%s + %s":
		return fit(a.Add(a, b), t)
	case "%s - %s":
		return fit(a.Sub(a, b), t)
	case "%s * %s":
		return fit(a.Mul(a, b), t)
	}
	if b.Sign() == 0 {
		return nil, false
	}
	quotient, remainder := new(big.Int).QuoRem(a.Num(), b.Num(), new(big.Int))
	return fit(a.SetInt(map[string]*big.Int{"div(%s, %s)": quotient, "%s %% %s": remainder}[form]), t)
}
