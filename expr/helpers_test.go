package expr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

const null = "<null>"

// column reads values of a type from text.
func column(t testing.TB, typeName string, values ...string) *tuple.Column {
	t.Helper()
	typ, err := tuple.ParseType(typeName)
	if err != nil {
		t.Fatal(err)
	}
	parser, err := text.NewParser(tuple.Declaration{Type: typ}, text.Marks{})
	if err != nil {
		t.Fatal(err)
	}
	c := tuple.NewColumn(typ)
	c.Reset(len(values))
	for row, v := range values {
		if v == null {
			c.SetNull(row)
		} else if err := parser.ParseValue(v, c, row); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

// table is a batch whose fields are named a, b, c and so on.
func table(columns ...*tuple.Column) (tuple.Fields, *tuple.Batch) {
	var fields tuple.Fields
	b := &tuple.Batch{Len: 1, Columns: columns}
	for i, c := range columns {
		fields = append(fields, tuple.Field{Name: string(rune('a' + i)), Type: c.Type})
		b.Len = c.Len()
	}
	return fields, b
}

func compile(t testing.TB, source string, fields tuple.Fields) *Program {
	t.Helper()
	p, err := From(source).Bind(fields, tuple.Type{})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p
}

// results gives each row as text, as null, or as "bad: " and its error.
func results(c *tuple.Column, faults *tuple.Faults) []string {
	rows := make([]string, c.Len())
	for row := range rows {
		rows[row] = null
		if !c.IsNull(row) && !faults.Has(row) {
			rows[row] = string(text.Append(nil, c, row))
		}
	}
	for _, fault := range faults.All() {
		rows[fault.Row] = "bad: " + fault.Err.Error()
	}
	return rows
}

// run evaluates a program, and checks what it promises about its type, length and failures.
func run(t testing.TB, p *Program, v *Evaluator, b *tuple.Batch) []string {
	t.Helper()
	narrowed := &tuple.Batch{Len: b.Len, Columns: make([]*tuple.Column, len(b.Columns))}
	for _, position := range p.Reads() {
		narrowed.Columns[position] = b.Columns[position]
	}
	var faults tuple.Faults
	out := v.Eval(narrowed, &faults)
	if out.Type != p.Type() || out.Len() != b.Len || out.HasNulls() && len(out.Nulls) != b.Len {
		t.Fatalf("%s gave %d rows of %s, want %d of %s", p.root.source, out.Len(), out.Type, b.Len, p.Type())
	}
	if faults.Len() > 0 && !p.CanFail() {
		t.Fatalf("%s cannot fail, but did: %v", p.root.source, faults.All()[0].Err)
	}
	return results(out, &faults)
}

// example is an expression, its result as "type value" or as "bad: " and a part of the error, and the fields
// a, b, c and so on as "type value".
type example struct {
	source, want string
	fields       []string
}

func ex(source, want string, fields ...string) example { return example{source, want, fields} }

// check runs each example on fields, and again with parameters in their place, which are computed at Bind.
func check(t *testing.T, examples ...example) {
	t.Helper()
	for _, e := range examples {
		var columns []*tuple.Column
		for _, field := range e.fields {
			typeName, value, _ := strings.Cut(field, " ")
			columns = append(columns, column(t, typeName, value))
		}
		fields, b := table(columns...)
		parsed := From(e.source)
		for _, variant := range []*Expr{parsed, withValues(parsed, fields, b)} {
			got := outcomeOf(t, variant, fields, b)
			reason, bad := strings.CutPrefix(e.want, "bad: ")
			if variant != parsed {
				reason = "" // the message shows values in place of fields
			}
			if badAsWanted := bad && strings.HasPrefix(got, "bad: ") && strings.Contains(got, reason); !badAsWanted && got != e.want {
				t.Errorf("%s with %q\n got %s\nwant %s", variant, e.fields, got, e.want)
			}
		}
	}
}

func outcomeOf(t *testing.T, e *Expr, fields tuple.Fields, b *tuple.Batch) string {
	t.Helper()
	p, err := e.Bind(fields, tuple.Type{})
	if err != nil && len(e.Fields()) == 0 && len(fields) > 0 {
		return "bad: " + err.Error()
	} else if err != nil {
		return "refused: " + err.Error()
	}
	got := run(t, p, p.NewEvaluator(), b)[0]
	if strings.HasPrefix(got, "bad: ") {
		return got
	}
	return fmt.Sprintf("%s %s", p.Type(), got)
}

// withValues replaces e's fields with their values in b's first record.
func withValues(e *Expr, fields tuple.Fields, b *tuple.Batch) *Expr {
	if name, ok := e.AsField(); ok {
		return literal(b.Columns[fields.Index(name)])
	}
	replaced := *e
	replaced.args = nil
	for _, arg := range e.args {
		replaced.args = append(replaced.args, withValues(arg, fields, b))
	}
	return &replaced
}
