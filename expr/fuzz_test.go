package expr

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// awkwardBatch has the fields of everyType, with values at their limits.
func awkwardBatch(t testing.TB) *tuple.Batch {
	_, b := table(
		column(t, "int", "0", "-9223372036854775808", "9223372036854775807", null, "3"),
		column(t, "float", "-0", "NaN", "1.7e308", "-2.5", null),
		column(t, "decimal(9,2)", null, "0", "-9999999.99", "0.05", "3"),
		column(t, "string", "", null, "é\xff%(", "Europe/Berlin", "2026-03-29 02:30"),
		column(t, "bool", "true", "false", null, "true", "false"),
		column(t, "date", "0001-01-01", "9999-12-31", "2024-02-29", null, "1970-01-01"),
		column(t, "time", "9999-12-31T23:59:59.999999Z", "0001-01-01", null, "1969-12-31T23:59:59.5Z", "2026-10-25T01:30:00Z"),
		column(t, "bytes", "AA==", null, "/w==", "w6k=", "AA=="),
		column(t, "json", `{"a":[1,{"b":null}]}`, "[]", `"7"`, "1e400", null),
		column(t, "decimal(38,20)", "999999999999999999.99999999999999999999", "0", "-0.1", "1", null),
	)
	b.Columns[8].Strings[4] = `{"a":[` // a null row may hold anything
	return b
}

var varied = []string{
	`n > 1 && s != "cancelled" || !ok`, "n * x * (1 - (x ?? 0))", `price * 0.05 + $env["unit price"] % 1.5e-3`, "div(price, n) - -n",
	"round(x, n) + floor(price) / ceil(x)", "round(price, 1) >= n", "pow(sqrt(abs(x)), log(n))", `ok ? upper(s) : lower(trim(s)) + "é"`,
	`replace(s, "e", s) contains substring(s, n, 3)`, `replaceRegex(s, "(e+)", "$1") matches s`, `split(s, "/")[-1] ?? j.a[n].b`,
	`n in [1, 2.5, nil, price]`, `len(sha256(raw))`, `formatTime(truncTime(t, "week", s), "%F %H")`, `addTime(d, n, "month") < t`,
	`addTime(t, 1, "day", "Asia/Tokyo")`, `parseTime(s, "%Y-%m-%d %H:%M", "Europe/Berlin")`, `year(t) + month(d) + day(t, s) + hour(t) + weekday(d)`,
	"fromUnix(unix(t) / 3)", `date(t, s) == date("2026-03-01")`, "time(s, s)", "decimal(x, 9, 2)", "int(j) + float(price)",
	"bool(n) == bool(json(ok))", "bytes(string(raw)) != b'a'",
}

// checkAnySource checks that a source causes no panic, that its canonical form means the same, and that a
// record's result does not depend on the others in its batch. It reports whether the source is valid.
func checkAnySource(t *testing.T, source string, b *tuple.Batch) bool {
	t.Helper()
	e := From(source)
	p, err := e.Bind(everyType, tuple.Type{})
	if err != nil {
		return false
	}
	evaluator := p.NewEvaluator()
	whole := run(t, p, evaluator, b)
	one := tuple.NewBatch(everyType, nil)
	for row, want := range whole {
		one.Gather(b, []int32{int32(row)})
		if got := run(t, p, evaluator, one)[0]; got != want {
			t.Fatalf("%s in row %d: %s alone, and %s among others", source, row, got, want)
		}
	}
	// Empty bytes have no text that reads back, and expr-lang's strings cannot spell invalid UTF-8.
	if canonical := e.String(); utf8.ValidString(source) && !strings.Contains(canonical, `bytes("")`) {
		again := compile(t, canonical, everyType)
		got := run(t, again, again.NewEvaluator(), b)
		if again.Type() != p.Type() || !slices.EqualFunc(got, whole, sameOutcome) {
			t.Fatalf("%s gives %v, but %s gives %v", source, whole, canonical, got)
		}
	}
	return true
}

func sameOutcome(a, b string) bool {
	return a == b || strings.HasPrefix(a, "bad: ") && strings.HasPrefix(b, "bad: ")
}

func FuzzExpression(f *testing.F) {
	for _, source := range varied {
		f.Add(source)
	}
	b := awkwardBatch(f)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Count(source, "replace") <= 4 { // each can multiply a string's length
			checkAnySource(t, source, b)
		}
	})
}

func TestRandomCombinations(t *testing.T) {
	random, b := rand.New(rand.NewPCG(7, 8)), awkwardBatch(t)
	operands := []string{"nil", "0", "-1", "2", "0.05", "-1e300", "true", `""`, `"month"`, `"hour"`, `"%F"`, `"Asia/Tokyo"`, "string(nil)"}
	for _, f := range everyType {
		operands = append(operands, Field(f.Name).String())
	}
	simple := len(operands)
	shapes := []string{"-_", "!_", "_ ? _ : _", "_[_]", "_ in [_, _]"}
	for _, sign := range strings.Fields("+ - * / % ?? && || == != < >= contains matches") {
		shapes = append(shapes, "_ "+sign+" _")
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for f, omitted := functions[name], 0; omitted <= f.optional; omitted++ {
			shapes = append(shapes, name+"(_"+strings.Repeat(", _", len(f.takes)-omitted-1)+")")
		}
	}
	for range 3000 {
		source := shapes[random.IntN(len(shapes))]
		for strings.Contains(source, "_") {
			choices := []int{simple, simple, len(operands)}[random.IntN(3)]
			source = strings.Replace(source, "_", "("+operands[random.IntN(choices)]+")", 1)
		}
		if checkAnySource(t, source, b) && len(source) < 100 {
			operands = append(operands, source)
		}
	}
	if valid := len(operands) - simple; valid < 300 {
		t.Errorf("only %d of the expressions were valid", valid)
	}
}
