package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Each list ascends. The values within one of its entries are equal.
var orders = [][][]string{
	{
		{"float -Inf"}, {"decimal(38,0) -" + nines}, {leastInt, "float -9223372036854775808"}, {"int -1", "float -1", "decimal(3,2) -1"},
		{"int 0", "float 0", "float -0", "decimal(38,38) 0"}, {"float 1e-300"}, {"float 0.1", "decimal(2,1) 0.1", "decimal(38,38) 0.1"},
		{"decimal(38,30) 0.100000000000000000001"}, {"int 9007199254740992", "float 9007199254740992"},
		{"int 9007199254740993", "decimal(20,2) 9007199254740993"}, {greatestInt}, {"float 9223372036854775808"},
		{"float 1e300"}, {"float +Inf"}, {"float NaN"},
	},
	{
		{"time 1969-12-31T23:59:59Z"}, {"date 1970-01-01", "time 1970-01-01T00:00:00Z"}, {"time 1970-01-01T00:00:00.000001Z"},
		{"date 2026-03-01"},
	},
	{{"string "}, {"string Z"}, {"string a"}, {"string ab"}, {"string é"}},
	{{"bool false"}, {"bool true"}},
	{{"bytes AA=="}, {"bytes /w=="}},
}

func TestComparisonsAgreeWithTheOrder(t *testing.T) {
	for _, order := range orders {
		var values []*tuple.Column
		var ranks []int
		for rank, equals := range order {
			for _, v := range equals {
				typeName, value, _ := strings.Cut(v, " ")
				values, ranks = append(values, column(t, typeName, value)), append(ranks, rank)
			}
		}
		for i, a := range values {
			for j, b := range values {
				x, y := ranks[i], ranks[j]
				fields, batch := table(a, b)
				for sign, want := range map[string]bool{"==": x == y, "!=": x != y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y, "in": x == y} {
					for _, e := range []*Expr{
						operator(sign, Field("a"), Field("b")), operator(sign, Field("a"), literal(b)), operator(sign, literal(a), Field("b")),
					} {
						if got := outcomeOf(t, e, fields, batch); got != fmt.Sprint("bool ", want) {
							t.Errorf("%s with %s and %s: got %s", e, spell(a), spell(b), got)
						}
					}
				}
			}
		}
	}
}

func TestStringEqualityLooksAtEveryByte(t *testing.T) {
	for length := range 20 {
		constant := strings.Repeat("x", length)
		values := []string{constant, constant + "x"}
		for at := range length {
			values = append(values, constant[:at], constant[:at]+"y"+constant[at+1:])
		}
		fields, b := table(column(t, "string", values...))
		p := compile(t, "a == "+strconv.Quote(constant), fields)
		for row, got := range run(t, p, p.NewEvaluator(), b) {
			if got != strconv.FormatBool(row == 0) {
				t.Errorf("%q == %q is %s", values[row], constant, got)
			}
		}
	}
}

func TestNullTestsAndLists(t *testing.T) {
	check(t,
		ex("a == nil", "bool true", "json <null>"),
		ex("nil != a", "bool true", "string "),
		ex("nil == nil", "bool true"),
		ex("a == b", "bool <null>", "int <null>", "int <null>"),
		ex("a < nil", "bool <null>", "int 1"),
		ex("1 < a < 3", "bool true", "int 2"),
		ex("a == 9007199254740993.0", "bool true", "int 9007199254740993"),
		ex("a == b", "bool true", `json {"k": 1}`, `json {"k":1}`),
		ex(`a in ["x", "z"]`, "bool true", "string z"),
		ex(`a not in ["x", "z"]`, "bool true", "string "),
		ex(`a in ["x", "z"]`, "bool <null>", "string <null>"),
		ex("a in [1, 2, 3, 4, 5, 6, 7, 8, 9] && !(a in [0, 1, 2, 3, 4, 5, 6, 7, 8])", "bool true", "int 9"),
		ex(`a in ["a", "b", "c", "d", "e", "f", "g", "h", "i"]`, "bool true", "string e"),
		ex("a in []", "bool false", "int 1"),
		ex("a in [1.5, 2.0]", "bool true", "int 2"),
		ex("a in [1, nil]", "bool true", "int 1"),
		ex("a in [1, nil]", "bool <null>", "int 2"),
		ex("a in [nil, b]", "bool true", "int 2", "int 2"),
		ex("a in [0, 1 / a]", "bool true", "int 0"),
	)
}

func TestComparisonForTaps(t *testing.T) {
	fields := tuple.Fields{{Name: "n", Type: tuple.Int}, {Name: "at", Type: tuple.Time}, {Name: "price", Type: tuple.Decimal(5, 2)}}
	for source, want := range map[string]string{
		"n >= 3":                  fmt.Sprint(0, GreaterOrEqual, " 3"),
		"1 + 2 < n":               fmt.Sprint(0, Greater, " 3"),
		`at < date("2026-11-01")`: fmt.Sprint(1, Less, " 2026-11-01T00:00:00Z"),
		"price != 1.5":            fmt.Sprint(2, NotEqual, " 1.50"),
		"n < 2.5":                 "", "price == 1.005": "", "n == nil": "", "n < nil": "", "n + 1 > 2": "", "!(n > 2)": "", "n > price": "",
	} {
		got := ""
		if c, ok := compile(t, source, fields).Comparison(); ok {
			got = fmt.Sprint(c.Field, c.Relation, " "+string(text.Append(nil, c.Value, 0)))
			if c.Value.Type != fields[c.Field].Type {
				t.Errorf("%s: the value is a %s", source, c.Value.Type)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestThreeValuedLogic(t *testing.T) {
	const yes, no = "true", "false"
	fields, b := table(
		column(t, "bool", yes, yes, yes, no, no, no, null, null, null),
		column(t, "bool", yes, no, null, yes, no, null, yes, no, null),
	)
	for source, want := range map[string][]string{
		"a && b":        {yes, no, null, no, no, no, null, no, null},
		"a or b":        {yes, yes, yes, yes, no, null, yes, null, null},
		"not a":         {no, no, no, yes, yes, yes, null, null, null},
		"a ?? b":        {yes, yes, yes, no, no, no, yes, no, null},
		"a ? nil : b":   {null, null, null, yes, no, null, yes, no, null},
		"nil && b":      {null, no, null, null, no, null, null, no, null},
		"a ? b : false": {yes, no, null, no, no, no, no, no, no},
	} {
		p := compile(t, source, fields)
		if got := run(t, p, p.NewEvaluator(), b); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestLaterOperandsAreEvaluatedOnlyWhereNeeded(t *testing.T) {
	check(t,
		ex("a != 0 && 6 / a > 1", "bool false", "int 0"),
		ex("a == 0 || 6 / a > 1", "bool true", "int 0"),
		ex("a == 0 ? -1.0 : 6 / a", "float -1", "int 0"),
		ex("if a != 0 { 6 / a } else { 0 }", "float 0", "int 0"),
		ex("b ?? (6 / a)", "float 9.5", "int 0", "float 9.5"),
		ex(`a matches "^[0-9]+$" ? int(a) : 0`, "int 0", "string n/a"),
		ex(`a == "all" || date(a) > date("2026-01-01")`, "bool true", "string all"),
		ex("a == 0 || (b ? 6 / a : 7 / a) > 1", "bool true", "int 0", "bool true"),
		ex("b && 6 / a > 1", "bad: division by zero", "int 0", "bool <null>"),
		ex("(6 / a) ?? 1", "bad: division by zero", "int 0"),
	)
}

func TestAlternativesTakeACommonType(t *testing.T) {
	check(t,
		ex("a ?? 0", "float 0", "float <null>"),
		ex("a ?? 0.5", "float 2", "int 2"),
		ex("a ?? 0", "decimal(38,2) 0.00", "decimal(5,2) <null>"),
		ex("a ?? 0.125", "decimal(38,3) 1.500", "decimal(5,2) 1.5"),
		ex("a ?? b", "decimal(5,2) 1.50", "decimal(5,2) <null>", "decimal(5,2) 1.5"),
		ex("a ?? b", "time 2026-03-01T00:00:00Z", "time <null>", "date 2026-03-01"),
		ex("nil ?? a", "date 2026-03-01", "date 2026-03-01"),
		ex("a ? nil : 1", "int <null>", "bool true"),
	)
}
