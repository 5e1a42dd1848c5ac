package glance

import (
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

func TestTablesFitTheirWidth(t *testing.T) {
	r := &Records{
		Fields: tuple.Fields{{Name: "n", Type: tuple.Int}, {Name: "note", Type: tuple.String}},
		Rows:   [][]Cell{{{Text: "7"}, {Text: "a long\nnote about the tide"}}, {{Null: true}, {Text: " x"}}},
	}
	for width, want := range map[int]string{
		20: "   n  note| int  string|----  --------------|   7  a long\\nnote …|null  \" x\"|",
		17: "n     int     7|note  string  a …||n     int     nu…|note  string  \" …|",
	} {
		if got := strings.ReplaceAll(r.Table(width), "\n", "|"); got != want {
			t.Errorf("in %d columns: got %q", width, got)
		}
	}
}

func TestSuggestionsLoseNothing(t *testing.T) {
	for values, want := range map[string]string{
		"1 -20 0":                     "int",
		"1 0":                         "int",
		"1 +2":                        "string",
		"12345678901234567890123":     "string",
		"0.1234567890123456789 2":     "decimal(38,19)",
		"1.5 2.5":                     "float",
		"1,234 5,678":                 "string  # a number, but which mark is decimal, and which is thousands?",
		"1.234 5.678":                 "decimal(18,3)",
		"1,200.50 3.25":               "decimal(18,2)",
		"1.003,10 3,25":               "decimal(18,2)",
		"1,20,0 5":                    "string",
		"nan inf":                     "string",
		"2026-03-01":                  "date",
		"2026-03-01 2026-03-01T09:30": "time",
		"13/01/2026 01/02/2026":       `{type: date, format: "%d/%m/%Y"}`,
	} {
		r := &Records{Fields: tuple.Fields{{Name: "x", Type: tuple.String}}}
		for value := range strings.FieldsSeq(values) {
			r.Rows = append(r.Rows, []Cell{{Text: value}})
		}
		if got, _ := r.suggestForText(nil); got[0].spelling() != want {
			t.Errorf("%s: got %s, want %s", values, got[0].spelling(), want)
		}
	}
}
