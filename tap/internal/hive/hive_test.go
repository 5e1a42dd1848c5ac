package hive

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]Pair{
		"k=a%2fb%3D": {Key: "k", Value: "a/b="}, "k=9%": {Key: "k", Value: "9%"}, "k=%+1%zz+": {Key: "k", Value: "%+1%zz+"},
		"k=": {Key: "k"}, "k=a=b": {Key: "k", Value: "a=b"}, "%5Fk=" + null: {Key: "_k", Null: true}, "plain": {}, "=v": {},
	} {
		if got, ok := Parse(name); got != want || ok != (want.Key != "") {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", name, got, ok, want)
		}
	}
}

// FuzzNames checks that any pair makes one visible folder that reads back the same, and that any name can be read.
func FuzzNames(f *testing.F) {
	f.Add("k", "a/b%2F", false)
	f.Add("._=", "..", false)
	f.Add("k", null, false)
	f.Add("k=%4", "", true)
	f.Fuzz(func(t *testing.T, key, value string, isNull bool) {
		Parse(key + value)
		pair := Pair{Key: key, Value: value}
		if isNull {
			pair = Pair{Key: key, Null: true}
		}
		name, err := AppendName(nil, pair)
		if err != nil || key == "" {
			return
		}
		if got, _ := Parse(string(name)); got != pair || strings.ContainsAny(string(name), "/\\:\x00") || name[0] == '.' || name[0] == '_' {
			t.Fatalf("%+v is named %q, which reads as %+v", pair, name, got)
		}
	})
}
