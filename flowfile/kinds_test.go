package flowfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
)

type memo struct{ Text string }

var memos []memo

func init() {
	tap.Register("echo", tap.Kind{Source: func(url string, o tap.Options) tap.Source {
		nested, given := o.Nested("more")
		return values.From([]memo{{fmt.Sprintln(url, o.Text("text"), o.Choice("side", "left", "right"), o.Bool("flag"),
			o.Count("count"), o.Declarations("fields"), given, nested.List("list"))}})
	}})
	tap.Register("memo", tap.Kind{Sink: func(string, tap.Options) tap.Sink { return values.To(&memos) }})
}

func runWithKinds(t *testing.T, source, rest string) error {
	t.Helper()
	file, err := flowfile.Parse("f.yaml", []byte("params: {n: 7}\nsources:\n  a: "+source+"\nsinks:\n  b: {path: 'memo://', from: a}\n"+rest))
	if err != nil {
		t.Fatal(err)
	}
	flow, err := file.Bind(nil)
	if err == nil {
		_, err = flow.Run(t.Context())
	}
	return err
}

func TestRegisteredKindGetsItsOptions(t *testing.T) {
	err := runWithKinds(t, `{path: 'ECHO://h/${n}', text: 007, side: left, flag: yes, count: '${n}', fields: {id: int}, more: {list: [x, y]}}`, "")
	if want := []memo{{"ECHO://h/7 007 left true 7 [\"id\" int] true [x y]\n"}}; err != nil || !slices.Equal(memos, want) {
		t.Fatalf("got %q and %v, want %q", memos, err, want)
	}
}

func TestMistakesInARegisteredKind(t *testing.T) {
	for _, c := range []struct{ source, rest, want string }{
		{source: `{path: 'echo://h', coutn: 1}`, want: `"count"`},
		{source: `{path: 'echo://h', format: csv}`, want: `option of this source "format"`},
		{source: `{path: 'echo://h', more: {lsit: 1}}`, want: `unknown key "lsit"`},
		{source: `{path: 'echo://h', count: -1}`, want: `f.yaml:3: "count" must be a whole number`},
		{source: `{path: [a.csv, 'echo://h']}`, want: "cannot be in a list"},
		{source: `{path: 'memo://me:secret@h'}`, want: "f.yaml:3: memo://h cannot be a source"},
		{source: `{path: 'echo://h'}`, rest: "traps: {a: {path: 'memo://'}}", want: "f.yaml:6: a trap is a file"},
	} {
		if err := runWithKinds(t, c.source, c.rest); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %s", c.source, err, c.want)
		}
	}
}
