package jsonl_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

var probes = []tuple.Declaration{
	{Name: "a", Type: tuple.JSON}, {Name: "b", Type: tuple.String}, {Name: "a key of more than 16 bytes", Type: tuple.JSON},
	{Name: "ab", Type: tuple.JSON, Path: "a.b"}, {Name: "c1a", Type: tuple.String, Path: "c.1.a"},
}

// lookUp shows a declared value as schemetest.Rows does, using only the standard library.
func lookUp(value json.RawMessage, d tuple.Declaration) string {
	path := []string{d.Name}
	if d.Path != "" {
		path = strings.Split(d.Path, ".")
	}
	for _, key := range path {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if index, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &array) == nil && index < len(array) {
			value = array[index]
		} else if json.Unmarshal(value, &object) != nil || object[key] == nil {
			return "null"
		} else {
			value = object[key]
		}
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, value); err != nil || d.Type == tuple.JSON || compact.String() == "null" {
		return compact.String()
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = compact.String()
	}
	return strconv.Quote(text)
}

func compare(t *testing.T, body string, splitSize uint8) {
	if strings.Count(body, "[")+strings.Count(body, "{") > 1000 {
		t.Skip("may be too deep")
	}
	content := "\n" + body // so that it has no byte-order mark, and LF ends its lines
	var want []string
	var wantBad []int64
	for i, line := range strings.Split(content, "\n") {
		switch trimmed := strings.Trim(line, " \t\r"); {
		case trimmed == "":
		case !json.Valid([]byte(line)) || trimmed[0] != '{' || !utf8.ValidString(line):
			wantBad = append(wantBad, int64(i+1))
		default:
			var values []string
			for _, d := range probes {
				values = append(values, lookUp([]byte(line), d))
			}
			want = append(want, strings.Join(values, " "))
		}
	}
	file, how := schemetest.File("in.jsonl", []byte(content)), schemetest.Reading{SplitSize: int64(splitSize), BatchSize: 3}
	for _, declared := range [][]tuple.Declaration{probes, nil} {
		got, err := schemetest.Read(t.Context(), jsonl.Scheme(jsonl.Options{Fields: declared}), how, file)
		if err != nil {
			t.Fatal(err)
		}
		var bad []int64
		for _, rejected := range got.Rejected {
			bad = append(bad, rejected.Place.Line)
		}
		// Inferred types fit every value, so they make no record bad.
		if !slices.Equal(bad, wantBad) || declared != nil && !slices.Equal(got.Rows, want) {
			t.Fatalf("%s\n got %q and bad lines %v\nwant %q and %v", content, got.Rows, got.Rejected, want, wantBad)
		}
	}
}

func randomValue(random *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	space := func() string { return pick("", "", "", "", "", " ", "\t ") }
	kind := random.IntN(4)
	if depth > 0 && (kind > 1 || depth > 3) {
		return pick(`1`, `0`, `-12`, `1234567890123`, `1.5`, `2e-3`, `true`, `false`, `null`, `""`, `"x"`, `"é longer than a word"`, `"\"\u00e9\\"`, `"\ud83d"`)
	}
	parts := make([]string, random.IntN(5))
	for i := range parts {
		if parts[i] = space() + randomValue(random, depth+1) + space(); depth == 0 || kind == 0 {
			key := pick("a", "b", "c", "1", `\u0061`, "a key of more than 16 bytes", "a key of more than 16 bits")
			parts[i] = fmt.Sprintf(`%s"%s"%s:%s`, space(), key, space(), parts[i])
		}
	}
	if depth == 0 || kind == 0 {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// randomLines repeats each line with one byte changed, to try the scanner where it expects to know what comes.
func randomLines(random *rand.Rand, n int) string {
	var lines []string
	for range n {
		line := randomValue(random, 0)
		const damage = "\",:{}[] 0.e-\\\x00\xff"
		at := random.IntN(len(line))
		lines = append(lines, line, line[:at]+string([]byte{damage[random.IntN(len(damage))]})+line[at+random.IntN(2):])
	}
	return strings.Join(lines, "\n")
}

func TestAgreesWithStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		compare(t, randomLines(random, 12), uint8(i%2*i))
	}
}

func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 20 {
		f.Add(randomLines(random, 2), uint8(i%2*i))
	}
	f.Fuzz(compare)
}
