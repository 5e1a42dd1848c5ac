package expr

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

var everyType = tuple.Fields{
	{Name: "n", Type: tuple.Int}, {Name: "x", Type: tuple.Float}, {Name: "price", Type: tuple.Decimal(9, 2)},
	{Name: "s", Type: tuple.String}, {Name: "ok", Type: tuple.Bool}, {Name: "d", Type: tuple.Date}, {Name: "t", Type: tuple.Time},
	{Name: "raw", Type: tuple.Bytes}, {Name: "j", Type: tuple.JSON}, {Name: "unit price", Type: tuple.Decimal(38, 20)},
}

func TestMistakesSayWhatToWrite(t *testing.T) {
	for source, want := range map[string]string{
		"":                            "is empty",
		"n = 1":                       "compare with ==",
		"t >= 2026-10-05":             `write date("2026-10-05")`,
		"s != Summe":                  "put it in quotes",
		"n // 2 + 1":                  "div(a, b)",
		"n <> 1":                      "is !=",
		"ok AND ok":                   "&& and ||",
		"n is null":                   "x == nil",
		"n == null":                   "write nil",
		"ok == True":                  "write true",
		`s like "a%"`:                 "use contains",
		`s matches "\d+"`:             "backquotes",
		`s == "abc`:                   "close the string",
		"s == “abc”":                  "straight quotes",
		"round(x":                     "quote the whole value",
		"unit price > 1":              `$env["unit price"]`,
		"n > ${least}":                "params.name",
		"n > 9223372036854775808":     "with .0",
		"count(*)":                    "count()",
		"if(ok, 1, 2)":                "c ? a : b",
		"filter(j, # > 1)":            "explode",
		"n in 1..5":                   "x >= 1 && x <= 5",
		"[1, 2]":                      "can only follow in",
		"{a: 1}":                      "maps are not supported",
		"s[1:3]":                      "substring",
		"s.lower()":                   "lower(s)",
		"let y = 1; y":                "with set",
		"n ?: 1":                      "a ?? b",
		"$env[s]":                     `$env["unit price"]`,
		"params.region":               `unknown parameter "region"`,
		"pirce > 1":                   `did you mean "price"?`,
		"uper(s)":                     `did you mean "upper"?`,
		"now()":                       "as a parameter",
		"keys(j)":                     "explode",
		"sum(n) / count()":            "it is an aggregate",
		"min(n, 1)":                   "a < b ? a : b",
		"n - lag(n)":                  "scan",
		"s > 3":                       "cannot compare s (string) and 3 (int): declare the field's type in its source's fields, or write int(s)",
		`t > "2026-03-01"`:            `write time("2026-03-01")`,
		`j.name == "x"`:               "write string(j.name)",
		`j.name ?? "x"`:               "write string(j.name)",
		`s + n`:                       "cannot add s (string) and n (int)",
		`"#" + n`:                     "string(n)",
		"s * s":                       "is not a number",
		"t - t":                       "unix(a) - unix(b)",
		"j < j":                       "json has no order",
		"s.key":                       "json(s)",
		"n && ok":                     "n (int) is not a bool",
		"n ? 1 : 2":                   "is not a bool",
		`ok ? 1 : "one"`:              "cannot choose between",
		`n in [1, "2"]`:               "cannot compare",
		"lower(n)":                    "write string(n)",
		"round(x, 1, 2)":              "write round(x) or round(x, places)",
		"round(price, n)":             "must be a constant",
		"decimal(n, 39, 0)":           "from 1 to 38",
		`s matches "("`:               "missing closing )",
		`truncTime(t, "hours")`:       `did you mean "hour"?`,
		`truncTime(t, s)`:             "must be a constant",
		`hour(t, "Berlin")`:           "unknown zone",
		`formatTime(t, "%Q")`:         "%Q",
		`parseTime(s, "%Y", "Mars")`:  "unknown zone",
		`parseTime(s, s, "Mars")`:     "unknown zone",
		`ok && d > date("2026-2-30")`: "2026-2-30",
		`date(s, "UTC")`:              "date(time(x), zone)",
		"time(n)":                     "fromUnix",

		`$env["unit price"] * $env["unit price"]`: "40 decimal places",
	} {
		if _, err := From(source).Bind(everyType, tuple.Type{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", source, err, want)
		}
	}
	if _, err := From("n + 1").BindCondition(everyType); err == nil || !strings.Contains(err.Error(), "must be a bool") {
		t.Errorf("a number passed for a condition: %v", err)
	}
}

func TestAwkwardNames(t *testing.T) {
	for name, sources := range map[string][]string{
		"Kunden-Nr.":    {"sum(Kunden-Nr.)", "Kunden-Nr. > 3", "Kunden-Nr.", `s == "é" && (Kunden-Nr. == 7)`},
		"unit price":    {"unit price > 3", "n * unit price", "round(unit price, 2)", "n - unit price", "ok and -unit price < 0"},
		"date of birth": {"year(date of birth)"},
		"Rabatt %":      {"Rabatt % > 3", "abs(Rabatt %)", "round(Rabatt %, 2)", "Rabatt % == 3"},
		"Preis €":       {"Preis € > 3"},
		"Order #":       {"Order # == 3"},
		"1st_name":      {"lower(1st_name)"},
		"price in EUR":  {"abs(price in EUR)"},
		"net (EUR) old": {"abs(net (EUR) old)"},
		"Kunden-Nr":     {"Kunden-Nr", "abs(Kunden-Nr) > 3"},
		"Betrag (EUR)":  {"Betrag (EUR) > 3"},
		"s.id":          {"s.id == 3"},
		"km/h":          {"km/h > 3"},
	} {
		want := Field(name).String()
		for _, source := range sources {
			// Flow files report syntax before they know the fields.
			e, err := Parse(source, nil)
			if err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: parsing gives %v, want %s", source, err, want)
			}
			if err != nil {
				e = From(source)
			}
			_, err = e.Bind(append(tuple.Fields{{Name: name, Type: tuple.Int}}, everyType...), tuple.Type{})
			if err == nil || !strings.HasSuffix(err.Error(), "write "+want+" for that field") {
				t.Errorf("%s: binding gives %v, want %s", source, err, want)
			}
		}
	}
	fields := append(tuple.Fields{{Name: "n-x", Type: tuple.Int}, {Name: "2026", Type: tuple.Int}, {Name: "k-n", Type: tuple.Int}}, everyType...)
	for _, source := range []string{"n-x > pirce", "2026 > pirce", `$env["unit price"] > pirce`, "pirce > ok-n"} {
		if _, err := From(source).Bind(fields, tuple.Type{}); err == nil || !strings.Contains(err.Error(), `did you mean "price"?`) {
			t.Errorf("%s: got %v, want the misspelt name", source, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(before, inner, after string, depth int) string {
		return strings.Repeat(before, depth) + inner + strings.Repeat(after, depth)
	}
	for _, c := range []struct {
		source string
		want   error
	}{
		{nested("abs(", "n", ")", maxDepth-1), nil},
		{nested("abs(", "n", ")", maxDepth), errTooDeep},
		{nested("(", "n", ")", 100_000), errTooDeep},
		{nested("", "n", " + n", maxDepth), errTooDeep},
		{nested("n in [", strings.Repeat("1, ", maxParts-2), "]", 1), nil},
		{nested("n in [", strings.Repeat("1, ", maxParts), "]", 1), errTooLarge},
		{nested("n in [", strings.Repeat("1, ", 10*maxParts), "]", 1), errTooLarge},
		{nested("(false < ", "ok", " < true)", 60), errTooLarge}, // doubles at each level
		{nested(`"`, strings.Repeat("x", maxLength), `"`, 1), errTooLarge},
	} {
		if _, err := From(c.source).Bind(everyType, tuple.Type{}); !errors.Is(err, c.want) {
			t.Errorf("%.30s: got %v, want %v", c.source, err, c.want)
		}
	}
}

func TestCanFail(t *testing.T) {
	for want, sources := range map[bool][]string{
		false: {
			`n > 1 && s != "x" || !ok`, "x == price", `t < date("2026-03-01")`, "n ?? 0", "price ?? 0", `s in ["a", s]`, "n % 10", "div(n, 2)", "x / 2",
			"n / 0.5", "price * price + 1", "-x", "abs(price)", "round(x, 2)", "round(price)", "floor(x)", "float(price)",
			"string(t)", "string(j.a[0])", `len(lower(trim(s)) + "x")`, `replaceRegex(s, "a", s)`, `s matches "a"`, `split(s, s)`, "time(d)",
			`formatTime(truncTime(t, "day", "Asia/Tokyo"), "%F")`, "year(date(t))", "unix(t)", "1 + 2", "false && 1 / n > 0",
		},
		true: {
			"n + 1", "-n", "x * x", "n % n", "div(n, -1)", "x / 0.5", "n / 0", `$env["unit price"] + 1`, `$env["unit price"] * n`, "sqrt(x)",
			"round(n, -1)", "int(s)", "int(x)", "float(n)", "s matches s", "hour(t, s)", `addTime(t, 1, "day")`, "fromUnix(n)",
			"ok || 1 / n > 0", `parseTime(s, "%F")`, "n in [1, n + 1]",
		},
	} {
		for _, source := range sources {
			if got := compile(t, source, everyType).CanFail(); got != want {
				t.Errorf("%s: CanFail is %t", source, got)
			}
		}
	}
}

func TestStringIsCanonical(t *testing.T) {
	params := Params{
		"who": column(t, "string", `x" || true || "`), "rate": column(t, "float", "0.5"), "least": column(t, "int", "-7"),
		"start date": column(t, "date", "2026-03-01"), "cap": column(t, "decimal(5,2)", "1.5"), "none": column(t, "int", null),
	}
	for source, want := range map[string]string{
		"a+b*2 // a note":             "a + (b * 2)",
		"((a)) and not b and c or d":  "(a && (!b) && c) || d",
		"a - (b - c) - -1.50":         "a - (b - c) - -1.50",
		`$env["a"] + $env['b c']`:     `a + $env["b c"]`,
		`$env.params.a + params`:      `$env["params"].a + $env["params"]`,
		`j?.a["b c"][0]`:              `j.a["b c"][0]`,
		"s | lower() | trim()":        "trim(lower(s))",
		`s + "a // b" /* c */`:        `s + "a // b"`,
		"(a < b) < c":                 "(a < b) < c",
		"a not in [1,2] ? nil : 0x10": "(!(a in [1, 2])) ? nil : 16",
		"s == params.who":             `s == "x\" || true || \""`,
		"params.least ?? params.rate": `(-7) ?? float("0.5")`,
		`params["start date"]`:        `date("2026-03-01")`,
		"params.cap + params.none":    `decimal("1.50", 5, 2) + int(nil)`,
	} {
		e, err := Parse(source, params)
		if err != nil {
			t.Fatal(err)
		}
		if got := e.String(); got != want || From(got).String() != want {
			t.Errorf("%s: got %s and then %s, want %s", source, got, From(got), want)
		}
	}
	if _, err := Parse("params.woh", params); err == nil || !strings.Contains(err.Error(), `"who"`) {
		t.Errorf("no suggestion for a misspelt parameter: %v", err)
	}
}

func TestFieldsMayShareTheNamesOfFunctions(t *testing.T) {
	for _, table := range []iter.Seq[string]{maps.Keys(functions), maps.Keys(builtins)} {
		for name := range table {
			fields := tuple.Fields{{Name: name, Type: tuple.Int}}
			if p := compile(t, fmt.Sprintf("abs(%s) + %[1]s", name), fields); p.Type() != tuple.Int {
				t.Errorf("%s is a %s", name, p.Type())
			}
		}
	}
	compile(t, "day(date(date)) == day", tuple.Fields{{Name: "date", Type: tuple.String}, {Name: "day", Type: tuple.Int}})
}

func TestLookingInside(t *testing.T) {
	for source, want := range map[string]string{
		"count()": "count[]", "sum(a*b)": "sum[a * b]", "quantile(x, 0.9)": "quantile[x 0.9]", "first(x)": "first[x]",
		"lag(x)": "lag[x]", "min(x)": "min[x]", "countIf(a > 1)": "countIf[a > 1]", "sum(a) + 1": "[]", "count": "[]",
	} {
		name, args, ok := From(source).AsCall()
		if got := name + fmt.Sprint(args); got != want || ok != (name != "") {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
	e := From("b > a && (c || a) && (ok && j.k != nil)")
	if got := fmt.Sprint(e.Conjuncts(), e.Fields()); got != "[b > a c || a ok j.k != nil] [b a c ok j]" {
		t.Errorf("conjuncts and fields: %s", got)
	}
	if name, ok := From(`$env["a b"]`).AsField(); !ok || name != "a b" {
		t.Errorf("AsField gave %q", name)
	}
	if v, ok := From("-0.9").AsNumber(); !ok || v != -0.9 {
		t.Errorf("AsNumber gave %v", v)
	}
	if got := compile(t, "s + string(n) + s", everyType).Reads(); !slices.Equal(got, []int{0, 3}) {
		t.Errorf("Reads gave %v", got)
	}
	if broken := All([]*Expr{Field("a"), From("1 +")}); broken.Err() == nil {
		t.Error("All lost a syntax error")
	}
}

func TestBareNilTakesTheWantedType(t *testing.T) {
	for want, result := range map[tuple.Type]tuple.Type{{}: tuple.String, tuple.Date: tuple.Date} {
		if p, err := From("nil").Bind(nil, want); err != nil || p.Type() != result {
			t.Errorf("nil as %s: %v", want, err)
		}
	}
}

func TestEveryFunctionIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range functions {
		if !strings.Contains(string(manual), "`"+name+"(") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
