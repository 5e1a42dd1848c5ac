package expr

import (
	"regexp"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

func TestConversions(t *testing.T) {
	check(t,
		ex("int(a)", "int 12", "string  12 "),
		ex("int(a)", "int <null>", "string "),
		ex("int(a)", "bad: 2.75", "string 2.75"),
		ex("int(a)", "int -400", "float -4e2"),
		ex("int(a)", "int 4611686018427387904", "float 4611686018427387904"),
		ex("int(a)", `bad: "2.5" is not a whole number`, "float 2.5"),
		ex("int(a)", "bad: not a whole number", "float 1e-300"),
		ex("int(a)", "bad: does not fit an int", "float 9223372036854775808"),
		ex("int(a)", "bad: does not fit an int", "float NaN"),
		ex("int(a)", "int 3", "decimal(5,2) 3"),
		ex("int(a)", "int 1", "bool true"),
		ex("float(a)", "float 0.1", "decimal(38,30) 0.1"),
		ex("float(a)", "float 9007199254740992", "int 9007199254740992"),
		ex("float(a)", "bad: more digits than a float", "int 9007199254740993"),
		ex("float(a)", "bad: more digits than a float", greatestInt),
		ex("decimal(a, 5, 2)", "decimal(5,2) 0.10", "float 0.1"),
		ex("decimal(a, 5, 2)", "decimal(5,2) 1.50", "decimal(9,4) 1.5"),
		ex("decimal(a, 5, 2)", "bad: more decimal places", "float 1.005"),
		ex("decimal(a, 5, 2)", "bad: does not fit decimal(5,2)", "int 1000"),
		ex("decimal(a, 38, 0)", "bad: does not fit", "float 1e300"),
		ex("decimal(0.12345678901234567890123, 30, 23)", "decimal(30,23) 0.12345678901234567890123"),
		ex("bool(a)", "bool true", "string YES"),
		ex("bool(a)", "bool false", "float 0"),
		ex("bool(a)", "bad: only 1 and 0", "int 2"),
		ex("string(a) + string(b) + string(c)", "string 1.502026-03-01true", "decimal(5,2) 1.5", "date 2026-03-01", "bool true"),
		ex("string(bytes(a))", "string w6k=", "string w6k="),
		ex("json(a)", `json {"k":[1]}`, `string {"k": [1]}`),
		ex("json(a)", "bad: is not json", "string plain"),
		ex("json(a)", `json "2026-03-01"`, "date 2026-03-01"),
		ex("time(a)", "time 2026-03-01T00:00:00Z", "date 2026-03-01"),
		ex("date(nil)", "date <null>"),
	)
}

func TestCaster(t *testing.T) {
	for _, c := range []struct {
		from    string
		to      tuple.Declaration
		want    string
		canFail bool
	}{
		{"string 03/04/2026", tuple.Declaration{Type: tuple.Date, Format: "%d/%m/%Y"}, "2026-04-03", true},
		{"string 03/04/2026", tuple.Declaration{Type: tuple.Date}, `bad: field "x": "03/04/2026"`, true},
		{"int 20260301", tuple.Declaration{Type: tuple.Date, Format: "%Y%m%d"}, "2026-03-01", true},
		{"time 2026-03-01", tuple.Declaration{Type: tuple.Date}, "2026-03-01", true},
		{"time 2026-03-01T09:00:00Z", tuple.Declaration{Type: tuple.Date}, `bad: field "x": "2026-03-01T09:00:00Z" is not a date`, true},
		{"date 2026-03-01", tuple.Declaration{Type: tuple.Time, Zone: "Asia/Tokyo"}, "2026-02-28T15:00:00Z", false},
		{`json {"a":[{"b":"7"}]}`, tuple.Declaration{Type: tuple.Int, Path: "a.0.b"}, "7", true},
		{`json {"a":1}`, tuple.Declaration{Type: tuple.String, Path: "b"}, null, false},
		{`string {"a": "é"}`, tuple.Declaration{Type: tuple.String, Path: "a"}, "é", true},
		{"float 2.5", tuple.Declaration{Type: tuple.Int}, `bad: field "x": "2.5" is not a whole number`, true},
		{"float <null>", tuple.Declaration{Type: tuple.Int}, null, true},
		{"int 7", tuple.Declaration{Type: tuple.Int}, "7", false},
		{"int 7", tuple.Declaration{Type: tuple.Decimal(21, 2)}, "7.00", false},
		{"int 7", tuple.Declaration{Type: tuple.Decimal(20, 2)}, "7.00", true},
		{"decimal(15,2) 7.25", tuple.Declaration{Type: tuple.Float}, "7.25", false},
		{"decimal(18,0) 7", tuple.Declaration{Type: tuple.Int}, "7", false},
	} {
		typeName, value, _ := strings.Cut(c.from, " ")
		in := column(t, typeName, value)
		c.to.Name = "x"
		caster, err := NewCaster(in.Type, c.to)
		if err != nil {
			t.Fatal(err)
		}
		var faults tuple.Faults
		got := results(caster.Cast(in, &faults), &faults)[0]
		if got != c.want && (faults.Len() == 0 || !strings.HasPrefix(got, c.want)) || caster.CanFail() != c.canFail {
			t.Errorf("%s to %s: got %s (can fail: %t), want %s (%t)", c.from, c.to, got, caster.CanFail(), c.want, c.canFail)
		}
	}
}

func TestCastsThatMakeNoSenseAreRefused(t *testing.T) {
	for _, c := range []struct {
		from tuple.Type
		to   tuple.Declaration
		want string
	}{
		{tuple.Int, tuple.Declare("x", tuple.Time), `field "x": cannot convert int to time: use fromUnix`},
		{tuple.Time, tuple.Declare("x", tuple.Int), "use unix(t)"},
		{tuple.Bytes, tuple.Declare("x", tuple.Bool), "cannot convert bytes to bool"},
		{tuple.Int, tuple.Declaration{Type: tuple.Int, Path: "a"}, "a path leads into json"},
		{tuple.JSON, tuple.Declaration{Type: tuple.Int, Path: "a..b"}, "keys with dots"},
		{tuple.String, tuple.Declaration{Type: tuple.Time, Zone: "Berlin"}, "unknown zone"},
		{tuple.String, tuple.Declaration{}, "a type is missing"},
	} {
		if _, err := NewCaster(c.from, c.to); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s to %s: got %v, want %q", c.from, c.to, err, c.want)
		}
	}
}

// TestRemediesWork follows the first expression that each error offers.
func TestRemediesWork(t *testing.T) {
	offered := regexp.MustCompile(`(write|as in|convert) (\w+\(.*\)|s == .*)$`)
	for _, c := range []struct{ function, text, want string }{
		{"date", "01.03.2026", "date 2026-03-01"},
		{"date", "2026/3/1", "date 2026-03-01"},
		{"date", "46082", "date 2026-03-01"},
		{"date", "2026-03-01 09:30", "date 2026-03-01"},
		{"time", "1/3/26 9:30 pm", "time 2026-03-01T21:30:00Z"},
		{"time", "1772357400.25", "time 2026-03-01T09:30:00.25Z"},
		{"time", "1772357400123", "time 2026-03-01T09:30:00.123Z"},
		{"time", "1772357400123457", "time 2026-03-01T09:30:00.123457Z"},
		{"float", "1.234,5", "float 1234.5"},
		{"float", "−5.25", "float -5.25"},
		{"float", "(5.25)", "float -5.25"},
		{"float", "5.25-", "float -5.25"},
		{"float", "-$5.25", "float -5.25"},
		{"int", "12\u00a0€", "int 12"},
		{"int", "#DIV/0!", "int " + null},
	} {
		b := &tuple.Batch{Len: 1, Columns: []*tuple.Column{stringValue(c.text)}}
		fields := tuple.Fields{{Name: "s", Type: tuple.String}}
		message, _, _ := strings.Cut(outcomeOf(t, From(c.function+"(s)"), fields, b), " (day first)")
		match := offered.FindStringSubmatch(message)
		if match == nil {
			t.Errorf("%s offers nothing", message)
			continue
		}
		remedy := match[2]
		if match[1] == "convert" {
			remedy = c.function + "(" + remedy + ")"
		}
		if got := outcomeOf(t, From(remedy), fields, b); got != c.want {
			t.Errorf("%s of %q gives %s, want %s", remedy, c.text, got, c.want)
		}
	}
}
