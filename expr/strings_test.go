package expr

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/weir/weir/tuple"
)

func TestStrings(t *testing.T) {
	check(t,
		ex(`a + "!" + a`, "string é!é", "string é"),
		ex(`a + nil`, "string <null>", "string x"),
		ex(`a contains "fé" && a startsWith "Ca" && a endsWith "é"`, "bool true", "string Café"),
		ex(`a not contains "x"`, "bool true", "string Café"),
		ex("len(a)", "int 4", "string 日本語🙂"),
		ex("len(a)", "int 2", "bytes w6k="),
		ex("lower(a)", "string café αβγ", "string CafÉ ΑΒΓ"),
		ex("upper(a)", "string CAFÉ\xff Ⱥ", "string Café\xff ⱥ"),
		ex("upper(a)", "string <null>", "string <null>"),
		ex("trim(a)", "string a b", "string \t a b\u00a0\n"),
		ex(`replace(a, ".", "--")`, "string v1--0--", "string v1.0."),
		ex(`replace(a, "", "-")`, "string abc", "string abc"),
		ex("substring(a, 1, 3)", "string 本語", "string 日本語🙂"),
		ex("substring(a, 2)", "string 語🙂", "string 日本語🙂"),
		ex("substring(a, b, c)", "string abc", "string abc", leastInt, greatestInt),
		ex("substring(a, 2, 1) + substring(a, 7, 9)", "string ", "string abc"),
		ex(`split(a, ",")`, `json ["a","","\"b\""]`, `string a,,"b"`),
		ex(`split(a, ",")`, `json [""]`, "string "),
		ex(`split(a, "")`, `json ["é","x"]`, "string éx"),
		ex("sha256(a)", "string 73473dcc12b763085904a5279d048c4d5b3b008c46f1f32443b99de04aa83a14", "string Café"),
	)
}

func TestPatterns(t *testing.T) {
	check(t,
		ex(`a matches "^.{4}$"`, "bool true", "string Café"),
		ex("a matches `\\d`", "bool false", "string Café"),
		ex("a matches b", "bool true", "string Café", "string (?i)É"),
		ex("a matches b", "bool <null>", "string Café", "string <null>"),
		ex("a matches b", "bad: missing closing )", "string Café", "string ("),
		ex(`replaceRegex(a, "[0-9]+", "#")`, "string v#.#.#", "string v1.0.22"),
		ex("replaceRegex(a, `(\\w+) (?P<last>\\w+)`, `$last, $1`)", "string Lee, Sam", "string Sam Lee"),
	)
}

func TestLetterCaseAgreesWithTheStandardLibrary(t *testing.T) {
	var values []string
	for length := range 36 {
		for at := range length + 1 {
			for _, odd := range []string{"", "@", "A", "Z", "[", "`", "a", "z", "{", "\x7f", "É", "é"} {
				values = append(values, strings.Repeat("7", at)+odd+strings.Repeat("7", length-at))
			}
		}
	}
	fields, b := table(column(t, "string", values...))
	for source, want := range map[string]func(string) string{"lower(a)": strings.ToLower, "upper(a)": strings.ToUpper} {
		p := compile(t, source, fields)
		for row, got := range run(t, p, p.NewEvaluator(), b) {
			if got != want(values[row]) {
				t.Errorf("%s of %q is %q", source, values[row], got)
			}
		}
	}
}

func TestLowerDoesNotCopyWhatItDoesNotChange(t *testing.T) {
	fields, b := table(column(t, "string", "plain words"))
	out := compile(t, "lower(a)", fields).NewEvaluator().Eval(b, &tuple.Faults{})
	if unsafe.StringData(out.Strings[0]) != unsafe.StringData(b.Columns[0].Strings[0]) {
		t.Error("the string was copied")
	}
}

func TestJSON(t *testing.T) {
	const event = `json {"user": {"id": 9007199254740993, "full name": "Zo\u00eb", "left": null}, "tags": ["a", [1, 2], true]}`
	check(t,
		ex("a.user.id", "json 9007199254740993", event),
		ex("int(a?.user?.id)", "int 9007199254740993", event),
		ex(`string(a.user["full name"])`, "string Zoë", event),
		ex("string(a.tags)", `string ["a",[1,2],true]`, event),
		ex("a.tags[1][0]", "json 1", event),
		ex("bool(a.tags[-1])", "bool true", event),
		ex("a.tags[b]", `json "a"`, event, "int -3"),
		ex("a.tags[-4] ?? a.tags[3] ?? a.user.left ?? a.none.deeper ?? a[0] ?? a.tags.key", "json <null>", event),
		ex("int(a.tags[0])", `bad: int(a.tags[0]): "a" is not an int`, event),
		ex("int(a)", "int 12", `json "12"`),
		ex("int(a)", "int 1000", "json 1.0e3"),
	)
}
