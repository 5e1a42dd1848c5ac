package flowfile

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weir/weir"
)

const locks = "lock,depth\nNörd,2\nsouth,5\n"

func enter(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("locks.csv", []byte(locks), 0o666); err != nil {
		t.Fatal(err)
	}
}

func bind(text string) (*weir.Flow, error) {
	file, err := Parse("flow.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return file.Bind(nil)
}

func wantMistake(t *testing.T, text string, line int, words string) {
	t.Helper()
	flow, err := bind(text)
	if err == nil {
		defer flow.Close()
		_, err = flow.Plan(t.Context())
	}
	mistake, is := errors.AsType[*weir.FlowError](err)
	if !is || mistake.Place.String() != fmt.Sprint("flow.yaml:", line) || !regexp.MustCompile(words).MatchString(err.Error()) {
		t.Errorf("%.400s\ngot %v\nwant line %d and %s", text, err, line, words)
	}
}

// withSteps makes a flow whose steps start on line 6.
func withSteps(steps string) string {
	return "params: {deep: 3}\nsources: {locks: {path: locks.csv, fields: {depth: int}}}\npipes:\n  out:\n    - from: locks\n    - " +
		strings.ReplaceAll(steps, "\n", "\n    ") + "\nsinks: {out: {path: out.csv}}\n"
}

func TestMistakesInSteps(t *testing.T) {
	enter(t)
	for _, c := range []struct {
		steps string
		line  int
		words string
	}{
		{"sortt: [lock]", 6, `unknown step "sortt": did you mean "sort"`},
		{"{}", 6, "step is empty"},
		{"limit 3", 6, "must have keys and values"},
		{"from: locks", 6, "first step"},
		{"limit: 3\n  sort: [lock]", 7, "two steps"},
		{"group:\n  by: [lock]", 7, "indent it further"},
		{"limit: -1", 6, "0 or more"},
		{"limit: 2.5", 6, "whole number"},
		{"keep: []", 6, "empty list"},
		{"keep: [[lock]]", 6, "single value"},
		{"keep: [lokc]", 6, `did you mean "lock"`},
		{"set:", 6, "at least one entry"},
		{"set:\n    a: depth\n    b: a + dpeth", 8, `did you mean "depth"`},
		{"set:\n    a: 1\n    a: 2", 8, "twice: the first is on line 7"},
		{`set: {a: ""}`, 6, `write '""'`},
		{"set: {a:1}", 6, "no value"},
		{"set: {day: 2026-03-01}", 6, `date\("2026-03-01"\)`},
		{"cast:\n    lock: string\n    depth: itn", 8, `did you mean "int"`},
		{"cast: {depth: {format: x}}", 6, `needs the key "type"`},
		{"parse: {field: lock}", 6, `needs the key "pattern"`},
		{"parse: {field:lock, pattern: x}", 6, "space after"},
		{"parse: {field: lock, pattern: '('}", 6, "missing closing"},
		{"group:\n    by: [lock]\n    aggregate:\n      n: count()\n      s: sum(lock)", 10, "sum"},
		{"group:\n    sort: [lock]\n    scan:\n      n: rank()\n      s: total(lock)", 10, "unknown aggregate"},
		{"group:\n    aggregate:\n      s: round(quantile(depth, 0.5), 1)", 8, "in a later set"},
		{"group:\n    by: lock, depth\n    aggregate:\n      n: count()", 6, `as in \[lock, depth\]`},
		{"sort: [lock desc]", 6, "-lock to descend"},
		{"group:\n    by: [lokc]\n    aggregate:\n      n: count()", 6, `did you mean "lock"`},
		{"group: {by: [lock], take: 1, window: {n: count()}}", 6, "both take and window"},
		{"group: {by: [lock], sort: [depth]}", 6, "needs one of"},
		{"group: {by: []}", 6, "needs one of"},
		{"sample: {fraction: 10}", 6, "from 0 to 1"},
		{"join:\n    by: [lock]\n    with: lokcs", 8, `did you mean "locks"`},
		{"join: {with: out, by: [lock]}", 6, "cycle: out reads out"},
		{"join: {with: locks, by: [lock], nulls: mach}", 6, `did you mean "match"`},
		{"filter: depth > ${deep}", 6, `write params\.deep`},
		{"filter: depth > params.depe", 6, `did you mean "deep"`},
		{"rename: {lock: '${depe}'}", 6, `did you mean "deep"`},
		{"rename: {lock: '${deep'}", 6, "never closed"},

		{"set: {a: round(depth, 2)}", 6, "cut .* comma.*quotes"},
		{"cast: {depth: decimal(10,2)}", 6, "cut .* comma.*quotes"},
		{"{filter: lock == \"a,b\"}", 6, "cut .* comma.*quotes"},
		{"tokenize: {field: lock, as: w, pattern: a,b}", 6, "comma.*quotes"},
		{"set: {a: depth > 1 ? 1 : 0}", 6, "quotes"},
		{"set:\n    a: 1\n    b: depth > 1 ? 1 : 0", 8, "quotes"},
		{"limit: 1\n- filter: \"a\" == lock", 7, "quotes"},
		{"filter: !(depth > 1)", 6, "leading !"},
		{"filter: ! (depth > 1)", 6, "leading !"},
		{"filter: &named ! (depth > 1)", 6, "leading !"},
		{"{set: {é: ! true}}", 6, "leading !"},
		{"filter: lock == \"no #1\"", 6, "comment.*quotes"},
		{"parse: {field: lock, pattern: \"\\d\"}", 6, "single quotes, where a backslash"},
	} {
		wantMistake(t, withSteps(c.steps), c.line, c.words)
	}
}

func TestMistakesInFiles(t *testing.T) {
	enter(t)
	const source, sink = "sources: {locks: {path: locks.csv}}\n", "sinks: {locks: {path: out.csv}}\n"
	for _, c := range []struct {
		text  string
		line  int
		words string
	}{
		{"", 1, "empty"},
		{"# nothing yet\n---\n", 1, "empty"},
		{locks, 1, "must have keys and values"},
		{source + sink + "---\n" + source, 4, "second YAML document"},
		{source, 1, `needs the key "sinks"`},
		{source + "sinks:\n", 2, "at least one sink"},
		{source + "sink: {}", 2, `did you mean "sinks"`},
		{source + sink + source, 3, "twice"},
		{source + "sinks:\n\tlocks: {path: out.csv}\n", 3, "spaces, not tabs"},
		{source + sink + "# caf\xe9\n", 3, "UTF-8"},
		{"```yaml\n" + source + sink + "```\n", 1, "Markdown"},
		{source + sink + "name: *nowhere\n", 3, "unknown anchor"},
		{source + sink + "x-a: &a [*a]\n", 3, "contains itself"},
		{source + sink + "x-a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), 3, "nested"},
		{source + "pipes:\n  locks: [{from: locks}]\n" + sink, 3, "both this pipe and the source on line 1"},
		{source + "pipes:\n  a: {from: locks}\n" + sink, 3, "list of steps"},
		{source + "pipes:\n  a: [{limit: 1}]\n" + sink, 3, "starts with from"},
		{source + "pipes:\n  a: [{from: []}]\n" + sink, 3, "needs the name"},
		{source + "pipes:\n  a: [{from: b}]\n  b: [{from: a}]\n" + sink, 4, "cycle: a reads b reads a"},
		{source + "pipes:\n  a: [{from: locks}]\n  b: [{from: a}]\n" + sink, 4, `"b" reaches no sink`},
		{"sources:\n  locks: {path: locks.csv}\n  spare: {path: locks.csv}\n" + sink, 3, `"spare" reaches no sink`},
		{source + "sinks:\n  lock: {path: out.csv}\n", 3, `did you mean "locks"`},
		{source + "sinks:\n  locks: {path: out/}\n", 3, "needs a format"},
		{source + "sinks:\n  locks: {path: out.xlsx}\n", 3, "needs a format"},
		{source + "sinks:\n  locks:\n    path: out.jsonl\n    spreadsheet: true\n", 5, `jsonl has no option "spreadsheet"`},
		{source + "sinks:\n  locks: {path: out.parquet, compression: rar}\n", 3, "unknown compression"},
		{source + "sinks:\n  locks: {path: ./locks.csv}\n", 3, "locks.csv"},
		{source + sink + "traps:\n  lokcs: {path: bad.jsonl}\n", 4, `did you mean "locks"`},
		{source + sink + "traps:\n  locks: {max: 3}\n", 4, `needs the key "path"`},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    delimeter: ;\n", 5, `did you mean "delimiter"`},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    comment: #\n", 5, "quotes"},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    format: cvs\n", 5, `did you mean "csv"`},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    header: maybe\n", 5, "true or false"},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    fields: [lock]\n", 5, "each name a type"},
		{sink + "sources:\n  locks:\n    path: locks.csv\n    incremental: yes please\n", 5, "true or false"},
		{sink + "sources:\n  locks: {path: locks.csv, encoding: klingon}\n", 3, "klingon"},
		{sink + "sources:\n  locks: {path: null}\n", 3, "cannot be null"},
		{source + sink + "params:\n  a: 1\n  b:\n", 5, "-p b=VALUE"},
		{source + sink + "params:\n  a: ${b}\n  b: ${a}\n", 5, "depends on itself"},
		{source + sink + "params:\n  a: {type: int, default: 1.5}\n", 4, `1\.5`},
	} {
		wantMistake(t, c.text, c.line, c.words)
	}
}

func TestLimits(t *testing.T) {
	aliases, params := "x-0: &a0 [x, x, x, x, x, x, x, x]\n", "params:\n  a0: xxxxxxxx\n"
	for i := range 30 {
		aliases += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
		params += fmt.Sprintf("  a%d: %s\n", i+1, strings.Repeat(fmt.Sprintf("${a%d}", i), 8))
	}
	wantMistake(t, aliases, 7, "aliases expand")
	wantMistake(t, params, 9, "parameters expand")
	wantMistake(t, strings.Repeat("#", maxFileSize+1), 1, "1 MB")
}

func TestAsPeopleSaveThem(t *testing.T) {
	enter(t)
	const plain = "sources:\n  locks: {path: locks.csv}\npipes:\n  out:\n    - from: locks\n    - filter: |\n        lock ==\n        \"Nörd\"\nsinks:\n  out:\n    path: out.csv\n"
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(plain)
		return encoded
	}
	for name, text := range map[string]string{
		"plain":             plain,
		"byte-order mark":   "\ufeff" + plain,
		"CRLF":              strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16LE":          utf16(unicode.LittleEndian),
		"UTF-16BE":          utf16(unicode.BigEndian),
		"no last line end":  strings.TrimSpace(plain),
		"tabs after colons": strings.ReplaceAll(plain, ": ", ":\t"),
		"document marks":    "---\n" + plain + "---\n",
		"empty sections":    plain + "params:\ntraps:\n",
		"merge keys":        "x-a: &a {path: a.csv, header: true}\nx-b: &b {header: false}\n" + plain + "    <<: [*a, *b]\n",
		"JSON": `{"sources": {"locks": {"path": "locks.csv"}}, "sinks": {"out": {"path": "out.csv"}},` +
			"\n\t" + `"pipes": {"out": [{"from": "locks"}, {"filter": "lock == \"N\u00f6rd\""}]}}`,
	} {
		_ = os.Remove("out.csv")
		flow, err := bind(text)
		if err == nil {
			_, err = flow.Run(t.Context())
		}
		if got, _ := os.ReadFile("out.csv"); err != nil || string(got) != "lock,depth\nNörd,2\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"7": 7, "7B": 7, "2k": 2048, "64 MB": 64 << 20, "1.5GiB": 3 << 29, "1tb": 1 << 40,
		"": 0, "MB": 0, "0": 0, "-1MB": 0, "0.5B": 0, "1iB": 0, "1MM": 0, "1e30": 0, "NaN": 0, "1,5GB": 0,
	} {
		if got, err := ParseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("ParseSize(%q) = %d, %v, want %d", text, got, err, want)
		}
	}
}
