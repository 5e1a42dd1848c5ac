package oracle

import (
	"maps"
	"slices"

	"github.com/weir/weir/tuple"
)

// inventor makes expressions on some fields. Each reads a field first, so none is a constant.
type inventor struct {
	random
	fields tuple.Fields
}

func anyType(tuple.Type) bool { return true }

func hasOrder(t tuple.Type) bool { return t != tuple.JSON }

func is(want tuple.Type) func(tuple.Type) bool { return func(t tuple.Type) bool { return t == want } }

func namesOf(fields tuple.Fields, suits func(tuple.Type) bool) []string {
	return tuple.Fields(filtered(fields, func(f tuple.Field) bool { return suits(f.Type) })).Names()
}

func (v inventor) field(suits func(tuple.Type) bool) *Expr {
	name := oneOf(v.random, namesOf(v.fields, suits)...)
	return Field(name, typeOf(v.fields, name))
}

// value returns an expression of a suitable type, with at most depth operators on its first field.
func (v inventor) value(depth int, suits func(tuple.Type) bool) *Expr {
	for range 10 {
		e := v.field(anyType)
		for range v.IntN(depth + 1) {
			e = v.around(e)
		}
		if suits(e.Type) {
			return e
		}
	}
	return v.field(suits)
}

// operand returns a field or a literal of a type.
func (v inventor) operand(t tuple.Type) *Expr {
	if v.chance(50) && len(namesOf(v.fields, is(t))) > 0 {
		return v.field(is(t))
	}
	return v.literal(t)
}

func (v inventor) literal(t tuple.Type) *Expr {
	if v.chance(10) && t != tuple.Bytes && t != tuple.Float {
		return Literal(oneOf(v.random, awkward(t)...), t)
	}
	return Literal(ordinary(t, v.between(1, 6)), t)
}

func (v inventor) comparison(e, with *Expr) *Expr {
	if e.Type == tuple.JSON {
		return Form(tuple.Bool, "%s == nil", e)
	}
	return Form(tuple.Bool, oneOf(v.random, slices.Sorted(maps.Keys(relations))...), e, with)
}

func (v inventor) condition() *Expr {
	e := v.value(2, anyType)
	if e.Type != tuple.Bool {
		e = v.comparison(e, v.operand(e.Type))
	}
	if v.chance(30) {
		return Form(tuple.Bool, oneOf(v.random, "%s && %s", "%s && %s", "%s || %s"), e, v.condition())
	}
	return e
}

// around applies one more operator or function.
func (v inventor) around(e *Expr) *Expr {
	t := e.Type
	switch v.IntN(14) {
	case 0:
		return Form(t, "%s ?? %s", e, v.operand(t))
	case 1:
		chooser := v.field(anyType)
		return Form(t, "%s ? %s : %s", v.comparison(chooser, v.operand(chooser.Type)), e, v.operand(t))
	case 2:
		return Form(tuple.String, "string(%s)", e)
	case 3:
		return Form(tuple.Bool, "%s == nil", e)
	case 4:
		if convertible(t, tuple.Int) {
			return Form(tuple.Int, "int(%s)", e)
		}
	}
	other := v.operand(t)
	switch t.Kind {
	case tuple.KindInt:
		if v.chance(10) {
			return Form(tuple.Float, "%s / %s", e, other)
		}
		return Form(t, oneOf(v.random, "%s + %s", "%s - %s", "%s * %s", "div(%s, %s)", "%s %% %s", "%s %% %s"), e, other)
	case tuple.KindFloat:
		return Form(t, oneOf(v.random, "%s + %s", "%s - %s", "%s * %s", "%s / %s"), e, other)
	case tuple.KindDecimal:
		wide := tuple.Decimal(38, t.Scale)
		return oneOf(v.random, Form(wide, "%s + %s", e, other), Form(wide, "%s - %s", e, other), Form(wide, "%s * %s", e, v.operand(tuple.Int)))
	case tuple.KindString:
		return oneOf(v.random, Form(t, "%s + %s", e, other), Form(t, "upper(%s)", e), Form(t, "substring(%s, 0, %s)", e, v.literal(tuple.Int)),
			Form(tuple.Int, "len(%s)", e), Form(tuple.Bool, "%s contains %s", e, other), Form(tuple.JSON, `split(%s, " ")`, e))
	case tuple.KindBool:
		return Form(t, "!%s", e)
	case tuple.KindDate:
		return Form(tuple.Int, "year(%s)", e)
	}
	return v.comparison(e, other)
}
