// Package tabletest has what the tests of tables on real servers have in common.
package tabletest

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/internal/engine/enginetest"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
)

// Rows is the size of a suite's large table.
var Rows = flag.Int("rows", 10_000, "how many rows the large table has")

// Must fails the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails the test unless err says all of some things.
func WantError(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

// Flow is a flow file with one source, a, one pipe, b, and one sink. Each is YAML on one line.
type Flow struct {
	// Source is the keys of a source. If it is "", Input is read as JSON Lines.
	Source, Input string
	Steps         string
	// Sink is the keys of a sink. If it is "", the records are returned.
	Sink string
	Trap bool
}

// Result has a flow's records and those of its trap, as sorted lines of JSON.
type Result struct {
	Records, Trapped []string
	Stats            weir.Stats
}

// Try runs the flow.
func (f Flow) Try(t testing.TB, options ...weir.Option) (r Result, err error) {
	folder := filepath.ToSlash(t.TempDir())
	if f.Source == "" {
		f.Source = fmt.Sprintf("path: '%s/in.jsonl'", folder)
		Must(t, os.WriteFile(folder+"/in.jsonl", []byte(f.Input), 0o600))
	}
	if f.Sink == "" {
		f.Sink = fmt.Sprintf("path: '%s/out.jsonl'", folder)
	}
	text := fmt.Sprintf("sources: {a: {%s}}\npipes: {b: [{from: a}, %s]}\nsinks: {b: {%s}}\n", f.Source, f.Steps, f.Sink)
	if f.Trap {
		text += fmt.Sprintf("traps: {'*': {path: '%s/trap.jsonl', max: 100%%}}", folder)
	}
	file, err := flowfile.Parse("flow.yaml", []byte(text))
	if err != nil {
		return r, err
	}
	flow, err := file.Bind(nil, append(options, weir.Properties(map[string]string{"weir.scratch": folder + "/scratch"}))...)
	if err == nil {
		r.Stats, err = flow.Run(t.Context())
	}
	r.Records, r.Trapped = sortedLines(folder+"/out.jsonl"), sortedLines(folder+"/trap.jsonl")
	return r, err
}

// Run is Try for a flow that must succeed.
func (f Flow) Run(t testing.TB, options ...weir.Option) Result {
	t.Helper()
	r, err := f.Try(t, options...)
	Must(t, err)
	return r
}

func sortedLines(path string) []string {
	content, _ := os.ReadFile(path)
	return slices.Sorted(strings.FieldsFuncSeq(string(content), func(r rune) bool { return r == '\n' }))
}

// WantLines fails the test unless it got those lines.
func WantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// OnClusters runs a test on each cluster that dev/with has started, or else on worker processes with no JVM.
// The package's TestMain must call weir.ServeIfWorker.
func OnClusters(t *testing.T, test func(t *testing.T, cluster weir.Option)) {
	standIn := spark.Connector()
	standIn.Cluster = enginetest.Processes
	connectors := slices.DeleteFunc([]platform.Connector{spark.Connector(), hadoop.Connector(), tez.Connector()}, func(c platform.Connector) bool {
		return os.Getenv("WEIR_TEST_"+strings.ToUpper(c.Name)) == ""
	})
	if len(connectors) == 0 {
		t.Run("processes", func(t *testing.T) { test(t, weir.Platform(standIn)) })
	}
	for _, connector := range connectors {
		t.Run(connector.Name, func(t *testing.T) { test(t, weir.Platform(connector)) })
	}
}

// Row is a record of the large table. A fifth of them have one Part.
type Row struct {
	Part  int64   `weir:"part"`
	ID    int64   `weir:"id"`
	Note  string  `weir:"note"`
	Price float64 `weir:"price"`
}

func rowOf(id int64) Row {
	r := Row{Part: id, ID: id, Note: fmt.Sprint("the note of row ", id), Price: float64(id) / 4}
	if id%5 == 0 {
		r.Part = 0
	}
	return r
}

func run(t testing.TB, from tap.Source, to tap.Sink, options ...weir.Option) {
	t.Helper()
	flow, err := weir.Bind(append(options, weir.Source("rows", from), weir.Sink(weir.NewPipe("rows"), to))...)
	Must(t, err)
	_, err = flow.Run(t.Context())
	Must(t, err)
}

// Fill writes the large table.
func Fill(t testing.TB, sink tap.Sink) {
	t.Helper()
	run(t, values.FromSeq(func(yield func(Row) bool) {
		for id := int64(0); id < int64(*Rows) && yield(rowOf(id)); id++ {
		}
	}), sink)
}

// WantEachOnce reads the large table. midway, if it is set, is called after a third of the rows, while reading waits.
func WantEachOnce(t testing.TB, source tap.Source, midway func(), options ...weir.Option) {
	t.Helper()
	var mutex sync.Mutex
	seen, count := make([]bool, *Rows), 0
	run(t, source, values.ToFunc(func(r Row) error {
		mutex.Lock()
		defer mutex.Unlock()
		if r != rowOf(r.ID) || seen[r.ID] {
			return fmt.Errorf("%+v is wrong, or came twice", r)
		}
		if seen[r.ID], count = true, count+1; count == *Rows/3 && midway != nil {
			midway()
		}
		return nil
	}), options...)
	if count != *Rows {
		t.Fatalf("%d of %d rows came, and not %d", count, *Rows, slices.Index(seen, false))
	}
}

// WantEachOnceOn is WantEachOnce for a cluster, and a source's keys in a flow file.
func WantEachOnceOn(t testing.TB, source string, options ...weir.Option) {
	t.Helper()
	got := Flow{Source: source, Steps: `{filter: 'note == "the note of row " + string(id)'},` +
		`{group: {by: [], aggregate: {rows: count(), ids: countDistinct(id), most: max(id)}}}`}.Run(t, options...)
	WantLines(t, got.Records, fmt.Sprintf(`{"rows":%d,"ids":%[1]d,"most":%d}`, *Rows, *Rows-1))
}

// WantRivalsWhole writes two records for each of so many keys, and checks that each row is one of its two. The table has
// the key id, and the ints a, b and c. Rivals are side by side, or far apart, and differ in their nulls or do not.
func WantRivalsWhole(t testing.TB, sink, source string, keys int, options ...weir.Option) {
	t.Helper()
	var near, far strings.Builder
	for id := range keys {
		const record = `{"id":%d,"a":%d,"b":%d,"c":%s}` + "\n"
		fmt.Fprintf(&near, record, id, id, -id-1, "1")
		fmt.Fprintf([]io.Writer{&near, &far}[id%2], record, id, -id-1, id, []string{"2", "null"}[id/2%2])
	}
	Flow{Input: near.String() + far.String(), Sink: sink + ", mode: append"}.Run(t, options...)
	got := Flow{Source: source, Steps: `{filter: 'a + b == -1 && (a >= 0) == ((c ?? 2) == 1)'}, {group: {by: [], aggregate: {whole: count()}}}`}.Run(t)
	WantLines(t, got.Records, fmt.Sprintf(`{"whole":%d}`, keys))
}
