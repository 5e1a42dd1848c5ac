package cassandra_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/weir/weir/internal/tabletest"
)

// samples are values in CQL, and then as weir writes them in JSON.
var samples = []struct{ cqlType, literal, json string }{
	{"text", "'größe ''1'''", `"größe '1'"`},
	{"text", "''", `""`},
	{"ascii", "'a'", `"a"`},
	{"blob", "0x00ff", `"AP8="`},
	{"blob", "0x", `""`},
	{"boolean", "false", `false`},
	{"tinyint", "-128", `-128`},
	{"smallint", "-32768", `-32768`},
	{"int", "0", `0`},
	{"bigint", "-9223372036854775808", `-9223372036854775808`},
	{"float", "0.1", `0.10000000149011612`},
	{"double", "NaN", `"NaN"`},
	{"varint", "-340282366920938463463374607431768211456123", `"-340282366920938463463374607431768211456123"`},
	{"decimal", "-0.0050", `"-0.0050"`},
	{"decimal", "1.5E+300", `"15e299"`},
	{"date", "'1969-12-31'", `"1969-12-31"`},
	{"timestamp", "'1969-03-01T09:30:00.125Z'", `"1969-03-01T09:30:00.125Z"`},
	{"time", "'23:59:59.000000001'", `"23:59:59.000000001"`},
	{"duration", "-1y2mo20d4h5m6s7ms8us9ns", `"-1y2mo20d4h5m6s7ms8us9ns"`},
	{"uuid", "123e4567-e89b-42d3-a456-426614174000", `"123e4567-e89b-42d3-a456-426614174000"`},
	{"timeuuid", "50554d6e-29bb-11e5-b345-feff819cdc9f", `"50554d6e-29bb-11e5-b345-feff819cdc9f"`},
	{"inet", "'2001:db8::1'", `"2001:db8::1"`},
	{"list<text>", `['b', '', 'a"']`, `["b","","a\""]`},
	{"frozen<list<int>>", "[]", `[]`},
	{"set<bigint>", "{9007199254740993, -1}", `[-1,9007199254740993]`},
	{"list<double>", "[-Infinity, NaN, 1e300, 0.1]", `["-Inf","NaN",1e+300,0.1]`},
	{"map<int, decimal>", "{2: 1.10, 1: 12345678901234567890.123456789}", `{"1":12345678901234567890.123456789,"2":1.10}`},
	{"map<text, blob>", "{'': 0x, 'A': 0x01}", `{"":"","A":"AQ=="}`},
	{"map<frozen<list<text>>, frozen<set<date>>>", "{['k']: {'2026-03-01', '0001-01-01'}}", `{"[\"k\"]":["0001-01-01","2026-03-01"]}`},
	{"map<boolean, timestamp>", "{true: -1}", `{"true":"1969-12-31T23:59:59.999Z"}`},
	{"tuple<int, text>", "(null, null)", `[null,null]`},
	{"tuple<time, duration, inet, uuid, float, varint, tinyint>", "('01:02:03', 0s, '10.0.0.1', 123e4567-e89b-42d3-a456-426614174000, 0.5, 128, 1)",
		`["01:02:03","0s","10.0.0.1","123e4567-e89b-42d3-a456-426614174000",0.5,128,1]`},
	{`"Place"`, `{"Street name": 'High', spot: (1, 2)}`, `{"Street name":"High","spot":[1,2],"zip":null}`},
	{`list<frozen<"Place">>`, `[{zip: 0}]`, `[{"Street name":null,"spot":null,"zip":0}]`},
	{"vector<float, 2>", "[0.5, -1]", `[0.5,-1]`},
	{"vector<text, 2>", "['a', 'bc']", `["a","bc"]`},
	{"vector<smallint, 2>", "[1, 2]", `[1,2]`},
	{"vector<date, 1>", "['2026-03-01']", `["2026-03-01"]`},
}

func TestEveryTypeIsReadAndWrittenWithoutLoss(t *testing.T) {
	cql(t, `CREATE TYPE IF NOT EXISTS "Place" ("Street name" text, spot frozen<tuple<int, int>>, zip int)`)
	columns, names, literals, full, nulls := "id int PRIMARY KEY", "id", "1", `{"id":1`, `{"id":2`
	for i, s := range samples {
		name := fmt.Sprintf(`"c%02d"`, i)
		columns, names, literals = columns+", "+name+" "+s.cqlType, names+", "+name, literals+", "+s.literal
		full, nulls = full+","+name+":"+s.json, nulls+","+name+":null"
	}
	original, from := newTable(t, columns, "INSERT INTO $ ("+names+") VALUES ("+literals+")", "INSERT INTO $ (id) VALUES (2)")
	WantLines(t, Flow{Source: from}.Run(t).Records, full+"}", nulls+"}")

	copied, to := newTable(t, columns)
	for _, nulls := range []string{"skip", "clear"} {
		Flow{Source: from, Sink: to + ", mode: append, nulls: " + nulls}.Run(t)
		WantLines(t, Flow{Source: to}.Run(t).Records, Flow{Source: from}.Run(t).Records...)
		WantLines(t, texts(t, "SELECT JSON * FROM "+copied), texts(t, "SELECT JSON * FROM "+original)...)
	}
}

func TestValuesThatDoNotFitAreBadRecords(t *testing.T) {
	_, path := newTable(t, "k text PRIMARY KEY, small tinyint, at timestamp, id timeuuid, tags set<int>, ratio float",
		"INSERT INTO $ (k, at, small) VALUES ('far', 9000000000000000000, 1)")
	bad := map[string]string{
		`{"k":null}`:            "is null",
		`{"k":""}`:              "has 0 bytes",
		`{"k":"a","small":128}`: "does not fit",
		`{"k":"b","at":"2026-03-01T00:00:00.0001Z"}`:            "beyond the millisecond",
		`{"k":"c","id":"123e4567-e89b-42d3-a456-426614174000"}`: "version 1",
		`{"k":"d","tags":[1,null]}`:                             "has a null in a set",
		`{"k":"e","tags":[1.5]}`:                                "which is no int",
		`{"k":"f","ratio":0.123456789012}`:                      "more digits",
		`{"k":"g","tags":{"a":1}}`:                              "takes an array",
	}
	input := `{"k":"good","small":-128,"tags":[3,1],"ratio":0.1}` + "\n"
	for record := range bad {
		input += record + "\n"
	}
	trapped := Flow{Input: input, Sink: path + ", mode: append", Trap: true}.Run(t).Trapped
	for record, reason := range bad {
		if len(trapped) != len(bad) || !slices.ContainsFunc(trapped, func(line string) bool { return strings.Contains(line, reason) }) {
			t.Fatalf("%s is not trapped for %q in %q", record, reason, trapped)
		}
	}

	got := Flow{Source: path, Steps: "{keep: [k, at, small, tags]}", Trap: true}.Run(t)
	WantLines(t, got.Records, `{"k":"good","at":null,"small":-128,"tags":[1,3]}`)
	if len(got.Trapped) != 1 || !strings.Contains(got.Trapped[0], "outside the years") || !strings.Contains(got.Trapped[0], "far") {
		t.Errorf("trapped %q, want the row far", got.Trapped)
	}
	WantLines(t, Flow{Source: path, Steps: "{keep: [k]}"}.Run(t).Records, `{"k":"far"}`, `{"k":"good"}`)
}
