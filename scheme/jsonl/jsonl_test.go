package jsonl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestConformance(t *testing.T) {
	schemetest.Run(t, schemetest.Subject{
		Scheme: jsonl.Scheme(jsonl.Options{Fields: schemetest.Declarations(schemetest.EveryType())}),
		// Text has no way to tell empty bytes from null.
		Holds: func(c *tuple.Column, row int) bool { return c.Type != tuple.Bytes || c.Strings[row] != "" },
	})
}

func read(t *testing.T, declared []tuple.Declaration, contents ...string) (*schemetest.Result, error) {
	var files []scheme.File
	for i, content := range contents {
		files = append(files, schemetest.File(fmt.Sprintf("%d.jsonl", i+1), []byte(content)))
	}
	return schemetest.Read(t.Context(), jsonl.Scheme(jsonl.Options{Fields: declared}), schemetest.Reading{Workers: 3}, files...)
}

func TestDeclaredFields(t *testing.T) {
	declared := []tuple.Declaration{
		{Name: "id", Type: tuple.Int, Path: "user.id"}, {Name: "user", Type: tuple.JSON},
		{Name: "tag", Type: tuple.String, Path: "tags.1"}, {Name: "a.b", Type: tuple.String},
	}
	for line, want := range map[string]string{
		`{}`: `null null null null`,
		` { "user" : { "id" : "7", "x": " " } , "a.b" : 1.50 } `: `7 {"id":"7","x":" "} null "1.50"`,
		`{"user":{"id":1},"user":5,"tags":["a","\u00e9\n"]}`:     `null 5 "é\n" null`,
		`{"\u0075ser":null,"a.b":[1, 2],"a":{"b":3}}`:            `null null null "[1,2]"`,
		`{"user":{"id":2.5}}`:                                    `field "id": "2.5"`,
		`{"x":01}`:                                               `invalid JSON: '1' at byte 7`,
		`{"x":1}zz`:                                              `invalid JSON: 'z' at byte 8`,
		`{"x":1,}`:                                               `invalid JSON: '}' at byte 8`,
		"{\"x\":\"\xff\"}":                                       `the text is not valid UTF-8`,
		`{"x":NaN}`:                                              `invalid JSON: NaN at byte 6`,
		`[5]`:                                                    `the line holds an array`,
		`[`:                                                      `invalid JSON: the line only opens a value`,
	} {
		got, err := read(t, declared, line+"\r\n \r\n"+line)
		if err != nil {
			t.Fatal(err)
		}
		results := got.Rows
		for _, bad := range got.Rejected {
			results = append(results, bad.Reason)
		}
		if len(results) != 2 || results[0] != results[1] || !strings.HasPrefix(results[0], want) {
			t.Errorf("%s: got %q, want %s twice", line, results, want)
		}
	}
}

func TestInferredTypes(t *testing.T) {
	for values, want := range map[string]tuple.Type{
		`1 -2 null`: tuple.Int, `9223372036854775807`: tuple.Int, `1 2.75`: tuple.Float, `1.0`: tuple.Float, `1e3 -0.0`: tuple.Float,
		`0.30000000000000004 0.10000000000000001 9007199254740992 1.5000000000000000000000`: tuple.Float,
		`9007199254740993 0.5`: tuple.JSON, `12345678901234567168`: tuple.JSON, `0.12345678901234567890123`: tuple.JSON,
		`1e999`: tuple.JSON, `1e-999`: tuple.JSON, `true false`: tuple.Bool, `"1" null`: tuple.String, `null`: tuple.String,
		`"1" 1`: tuple.JSON, `true 1`: tuple.JSON, `[] {}`: tuple.JSON,
	} {
		got, err := read(t, nil, `{"v":`+strings.ReplaceAll(values, " ", "}\n{\"v\":")+"}")
		if err != nil || got.Fields[0].Type != want || len(got.Rejected) > 0 {
			t.Errorf("%s: got %+v, %v, want %s", values, got, err, want)
		}
	}
}

func TestInferenceSeesEveryGoodRecord(t *testing.T) {
	many := strings.Repeat(`{"u":1,"paid":4,"padding":"`+strings.Repeat("x", 200)+"\"}\n", 3000)
	got, err := read(t, nil, `{"bad":1,"y":"x","u":}`+"\n"+many+`{"z":true,"y":1,"z":false,"paid":2.75}`, "", `{"w":[],"y":2}`)
	want := `"u" int, "paid" float, "padding" string, "z" bool, "y" int, "w" json`
	if err != nil || got.Fields.String() != want || len(got.Rejected) != 1 {
		t.Errorf("got %v, %v, want %s", got.Fields, err, want)
	}
}

func TestKeysThatNeverRepeat(t *testing.T) {
	var content strings.Builder
	for i := range 11_000 {
		fmt.Fprintf(&content, `{"k%d":{"x":1},"a":{"n%d":0,"b":%d}}`+"\n", i, i, i)
	}
	got, err := read(t, []tuple.Declaration{{Name: "b", Type: tuple.Int, Path: "a.b"}}, content.String())
	if err != nil || len(got.Rows) != 11_000 || got.Rows[10_999] != "10999" {
		t.Errorf("declared: %v", err)
	}
	if _, err := read(t, nil, content.String()); err == nil || !strings.Contains(err.Error(), "list those to read in fields") {
		t.Errorf("inferred: got %v", err)
	}
}

func TestDepthLimit(t *testing.T) {
	for _, declared := range [][]tuple.Declaration{nil, {tuple.Declare("other", tuple.Int)}} {
		for depth, want := range map[int]string{1000: "<nil>", 1001: "1.jsonl:2: JSON is nested deeper than 1000 levels"} {
			if _, err := read(t, declared, "\n"+strings.Repeat(`{"v":`, depth)+"1"+strings.Repeat("}", depth)); fmt.Sprint(err) != want {
				t.Errorf("depth %d: got %v, want %s", depth, err, want)
			}
		}
	}
}

func TestWrite(t *testing.T) {
	fields := tuple.Fields{{Name: `a"`, Type: tuple.String}, {Name: "b", Type: tuple.Int}}
	batch := &tuple.Batch{Len: 3, Columns: []*tuple.Column{
		{Type: tuple.String, Strings: []string{"\xff", "\xff", "x"}, Nulls: []bool{true, false, false}},
		{Type: tuple.Int, Ints: []int64{0, 1, 2}, Nulls: []bool{true, false, false}},
	}}
	got, refused, err := schemetest.Write(jsonl.Scheme(), scheme.Target{Fields: fields}, batch)
	if want := `{"a\"":null,"b":null}` + "\n" + `{"a\"":"x","b":2}` + "\n"; err != nil || string(got) != want || len(refused) != 1 || refused[0].Row != 1 {
		t.Errorf("got %s, refused %v, %v", got, refused, err)
	}
	got, refused, err = schemetest.Write(jsonl.Scheme(), scheme.Target{Fields: fields, OmitNulls: true}, batch)
	if err != nil || !strings.HasPrefix(string(got), "{}\n") || strings.Count(string(got), "\n") != 3 || len(refused) != 0 {
		t.Errorf("for a trap: got %s, refused %v, %v", got, refused, err)
	}
}
