package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDepthIsLimited(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	if _, err := AppendCompact(nil, nested(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := AppendCompact(nil, nested(MaxDepth+1)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("past the limit: got %v", err)
	}
}

func TestPartsAllocateNothing(t *testing.T) {
	const value = `{"\u0061":[1,{"b":"\n"},3],"c":null}`
	elements, text := make([]string, 0, 8), make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		array, _ := Member(value, "a")
		elements, _ = AppendElements(elements[:0], array)
		text, _ = AppendCompact(text[:0], value)
	})
	if allocations != 0 || len(elements) != 3 {
		t.Errorf("got %v allocations and the elements %q", allocations, elements)
	}
}

func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		``, ` 1 `, `-`, `-0`, `01`, `1.`, `1.e1`, `1e`, `-1.5E+10`, `nul`, `true false`, `[]`, `[ ]`, `[1,]`, `[,1]`, `{}`,
		`{"a" : [1, "x y", {"b": null}] , "a":2, "\u0062":[[]]}`, `{"a":1,}`, `{a:1}`, "\"tab\there, in a long string\"",
		`{"a":"a","ab":["a",","],"ba" : 1,",":":",":":2,"a":[3],"]":"x"}`, `{"a,":":1","a":null}`, `[{"a":"}"},{"b":[1]} ,{},{"c":{}},{"\"}":1}]`,
		`"\ud83d\ude00 \ud83d \ude00\ud83d\u0041 \"\\\/\b\f\n\r\t"`, `"\x"`, `"\u+123"`, "\"\xff\"", `"é! # in a long string"`,
		`{"long":"` + strings.Repeat("x,]", 50) + `","a":[` + strings.Repeat(`{"a":[1,2]},`, 20) + `0],"b":{"a":1}}`,
		`[` + strings.Repeat(`{"a":[1,2]},`, 20) + `"\n", 1]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		got, err := AppendCompact(nil, src)
		if errors.Is(err, ErrTooDeep) {
			return
		}
		var want bytes.Buffer
		if valid := json.Compact(&want, []byte(src)) == nil && utf8.ValidString(src); valid != (err == nil) {
			t.Fatalf("%q: valid is %v, but the error is %v", src, valid, err)
		}
		if err != nil {
			return
		}
		if string(got) != want.String() {
			t.Fatalf("%q: got %q, want %q", src, got, &want)
		}
		checkParts(t, string(got))
		checkParts(t, strings.TrimSpace(src))
	})
}

func checkParts(t *testing.T, value string) {
	var text string
	if json.Unmarshal([]byte(value), &text) == nil && value != "null" {
		if got := string(AppendUnquoted(nil, value)); got != text {
			t.Fatalf("%s: got the text %q, want %q", value, got, text)
		}
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(value), &members) // Any other value has no members.
	members = withAbsentKeys(members)
	for key, want := range members {
		if got, found := Member(value, key); got != string(want) || found != (want != nil) {
			t.Fatalf("%s: got %q for the key %q, want %q", value, got, key, want)
		}
	}
	var elements []json.RawMessage
	_ = json.Unmarshal([]byte(value), &elements)
	all, isArray := AppendElements(nil, value)
	if _, beyond := Element(value, len(all)); beyond || isArray != (elements != nil) || len(all) != len(elements) {
		t.Fatalf("%s: got the elements %q", value, all)
	}
	for i, want := range elements {
		if got, _ := Element(value, i); got != string(want) || all[i] != got {
			t.Fatalf("%s: got %q and %q at %d, want %q", value, got, all[i], i, want)
		}
	}
}

func withAbsentKeys(members map[string]json.RawMessage) map[string]json.RawMessage {
	if members == nil {
		members = map[string]json.RawMessage{}
	}
	for _, key := range []string{"\xff", "a", ",", ":", " ", `a":"a`} {
		if _, has := members[key]; !has {
			members[key] = nil
		}
	}
	return members
}
