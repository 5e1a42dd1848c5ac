package cql

import (
	"bytes"
	"encoding/hex"
	"encoding/json/jsontext"
	"testing"
	"unicode/utf8"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var users = map[string]UserType{
	`a "b"`: {Names: []string{"x", "Y"}, Types: []string{"int", "frozen<list<text>>"}},
	"loop":  {Names: []string{"x"}, Types: []string{"loop"}},
}

// spellings are values as the protocol has them, and as text.
var spellings = []struct{ cqlType, data, text string }{
	{"varint", "00", "0"},
	{"varint", "0080", "128"},
	{"varint", "80", "-128"},
	{"varint", "ff7f", "-129"},
	{"varint", "ff0000000000000000", "-18446744073709551616"},
	{"decimal", "00000002fb", "-0.05"},
	{"decimal", "0000000264", "1.00"},
	{"decimal", "8000000001", "1e2147483648"},
	{"duration", "000000", "0s"},
	{"duration", "1a02f077359400", "1y1mo1d1s"},
	{"duration", "0000fffffffffffffffffd", "-2562047h47m16s854ms775us807ns"},
	{"time", "000000003b9aca01", "00:00:01.000000001"},
	{"date", "7fffffff", "1969-12-31"},
	{"inet", "7f000001", "127.0.0.1"},
	{"uuid", "123e4567e89b42d3a456426614174000", "123e4567-e89b-42d3-a456-426614174000"},
	{"'org.example.Custom'", "01", "AQ=="},
	{`frozen<"a ""b""">`, "0000000400000007", `{"x":7,"Y":null}`},
	{"map<int, boolean>", "0000000100000004000000010000000101", `{"1":true}`},
	{"vector<vector<int, 1>, 2>", "0000000100000002", `[[1],[2]]`},
	{"tuple<text, text>", "00000000ffffffff", `["",null]`},
}

func decoded(t Type, data []byte) (*tuple.Column, error) {
	out := oneRow(t.Field())
	return out, new(Decoder).Decode(&t, data, out, 0)
}

func TestSpellings(t *testing.T) {
	for _, c := range spellings {
		data, _ := hex.DecodeString(c.data)
		parsed, err := Parse(c.cqlType, users)
		if err != nil {
			t.Fatal(err)
		}
		out, err := decoded(parsed, data)
		if got := string(text.Append(nil, out, 0)); err != nil || got != c.text {
			t.Errorf("the %s %s reads as %s and %v, want %s", c.cqlType, c.data, got, err, c.text)
		}
		if got, err := Encode(nil, &parsed, out, 0); err != nil || !parsed.IsNested() && !bytes.Equal(got, data) {
			t.Errorf("the %s %s is written as %x and %v, want %s", c.cqlType, c.text, got, err, c.data)
		}
	}
}

func TestWrongSpellingsAreRefused(t *testing.T) {
	for kind, all := range map[Kind][]string{
		VarInt: {"", "1.5", "1e3", "0x10", "1_0"}, Decimal: {".", "1e", ".-5", "1.2.3", "NaN", "1e9999999999"},
		Duration: {"", "-", "1s1h", "5", "2147483648d"}, Time: {"24:00:00", "1:2", "01:02:03.0000000001"}, Inet: {"fe80::1%eth0", "host"},
	} {
		for _, s := range all {
			if data, err := appendSpelt(nil, kind, s); err == nil {
				t.Errorf("%q is taken as the %s %x", s, kind, data)
			}
		}
	}
	for _, s := range []string{"loop", "nothing", "list", "list<int", "map<int>", "vector<int, 0>", "int<int>", "int x"} {
		if _, err := Parse(s, users); err == nil {
			t.Errorf("%q is taken as a type", s)
		}
	}
}

// FuzzValues takes its bytes as the protocol's, and then as a value of ours.
func FuzzValues(f *testing.F) {
	for _, c := range spellings {
		data, _ := hex.DecodeString(c.data)
		f.Add(c.cqlType, data)
		f.Add(c.cqlType, []byte(c.text))
	}
	f.Fuzz(func(t *testing.T, cqlType string, data []byte) {
		parsed, err := Parse(cqlType, users)
		if err != nil || parsed.Length > 1000 {
			return
		}
		out, err := decoded(parsed, data)
		if err == nil && parsed.IsNested() && !out.IsNull(0) && !jsontext.Value(out.Strings[0]).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Errorf("%s is not JSON", out.Strings[0])
		}
		if parsed.IsNested() {
			if data, err = jsonscan.AppendCompact(nil, string(data)); err != nil {
				return
			}
		}
		if parsed.Field().Storage() != tuple.InStrings || !utf8.Valid(data) {
			return
		}
		in := oneRow(parsed.Field())
		in.Strings[0] = string(data)
		first, err := Encode(nil, &parsed, in, 0)
		if err != nil || parsed.IsNested() {
			return
		}
		out, _ = decoded(parsed, append([]byte{}, first...))
		if second, err := Encode(nil, &parsed, out, 0); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%q is %x, which comes back as %x and %v", data, first, second, err)
		}
	})
}
