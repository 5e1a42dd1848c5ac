package expr

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// String writes e in one form whatever its layout was, with parameters as their values.
// Expressions that give the same string mean the same.
func (e *Expr) String() string {
	var p printer
	p.print(e)
	return p.String()
}

// brief is String, cut short for a message.
func (e *Expr) brief() string {
	const most = 120
	runes := []rune(e.String())
	if len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return string(runes)
}

type printer struct{ strings.Builder }

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) print(e *Expr) {
	switch {
	case e.err != nil, e.form == formField && isPlainName(e.name), e.form == formValue && e.name != "":
		p.write(e.name)
	case e.form == formNil:
		p.write("nil")
	case e.form == formField:
		p.write("$env[", strconv.Quote(e.name), "]")
	case e.form == formValue:
		p.write(spell(e.value))
	case e.form == formCall:
		p.write(e.name)
		p.list("(", e.args, ")")
	default:
		p.operator(e)
	}
}

func (p *printer) list(before string, items []*Expr, after string) {
	p.write(before)
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.print(item)
	}
	p.write(after)
}

func (p *printer) operator(e *Expr) {
	first := e.args[0]
	switch {
	case e.is("in"):
		p.operand(first, false)
		p.list(" in [", e.args[1:], "]")
	case e.is("[]"):
		p.operand(first, first.form == formValue || first.form == formNil)
		if key := e.args[1].value; key != nil && key.Type == tuple.String && !key.IsNull(0) && isPlainName(key.Strings[0]) {
			p.write(".", key.Strings[0])
		} else {
			p.list("[", e.args[1:], "]")
		}
	case e.is("?:"):
		p.operand(first, false)
		p.write(" ? ")
		p.operand(e.args[1], false)
		p.write(" : ")
		p.operand(e.args[2], false)
	case len(e.args) == 1:
		p.write(e.name)
		p.operand(first, false)
	default:
		p.binary(e)
	}
}

func (p *printer) binary(e *Expr) {
	left, right := e.args[0], e.args[1]
	// ?? binds more tightly than a number's sign.
	signed := func(x *Expr) bool { return e.is("??") && x.form == formValue && strings.HasPrefix(x.String(), "-") }
	if _, compares := relations[e.name]; left.is(e.name) && len(left.args) == 2 && !compares {
		p.print(left)
	} else {
		p.operand(left, signed(left))
	}
	p.write(" ", e.name, " ")
	p.operand(right, signed(right))
}

// operand puts parentheses around every inner operator, so that no reader needs to know the precedences.
func (p *printer) operand(e *Expr, enclose bool) {
	if enclose || e.form == formOperator && !e.is("[]") {
		p.list("(", []*Expr{e}, ")")
	} else {
		p.print(e)
	}
}

// spell writes a value so that its type shows.
func spell(value *tuple.Column) string {
	t, written := value.Type, "nil"
	if !value.IsNull(0) {
		written = string(text.Append(nil, value, 0))
		if t == tuple.Bool || t == tuple.Int && value.Ints[0] != math.MinInt64 {
			return written
		}
		if written = strconv.Quote(written); t == tuple.String {
			return written
		}
	}
	if t.Kind == tuple.KindDecimal {
		return fmt.Sprintf("decimal(%s, %d, %d)", written, t.Precision, t.Scale)
	}
	return fmt.Sprintf("%s(%s)", t, written)
}
