package hbase

import (
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

func TestMain(m *testing.M) {
	weir.ServeIfWorker()
	m.Run()
}

func freshURL(t *testing.T) string {
	if os.Getenv("WEIR_TEST_HBASE") == "" {
		t.Skip("needs dev/with hbase")
	}
	return os.Getenv("WEIR_TEST_HBASE") + "/t" + rand.Text()[:10]
}

func freshPath(t *testing.T) string { return "path: '" + freshURL(t) + "'" }

func TestConformance(t *testing.T) {
	freshURL(t)
	fresh := func(t *testing.T) *Table {
		table := &Table{URL: freshURL(t), Key: "id", Family: "f", PageSize: 7, Mode: tap.Append, Create: &Create{Splits: []string{"11", "5"}}}
		for _, f := range taptest.Fields() {
			table.Fields = append(table.Fields, tuple.Declare(f.Name, f.Type))
		}
		return table
	}
	taptest.Source(t, func(t *testing.T, records []taptest.Record) tap.Source {
		table := fresh(t)
		Must(t, taptest.Publish(t.Context(), table, records))
		return table
	})
	taptest.Sink(t, func(t *testing.T) taptest.Subject {
		table := fresh(t)
		return taptest.Subject{Sink: table, Source: table, Appends: true, Direct: true}
	})
}

func TestEveryTypeComesBack(t *testing.T) {
	const fields = `{s: string, i: int, f: float, d: "decimal(9,2)", b: bool, day: date, at: time, raw: bytes, "g:j": json}`
	records := []string{
		`{"key":"a","s":"größe","i":-1,"f":0.1,"d":1.50,"b":true,"day":"2026-03-01","at":"2026-03-01T09:30:00.000001Z","raw":"AP8=","g:j":{"x":[1]}}`,
		`{"key":"b","s":"","i":0,"f":null,"d":null,"b":false,"day":null,"at":null,"raw":null,"g:j":null}`,
	}
	for binary, stored := range map[string]string{"[]": "LTE=", "[i, f, b]": "//////////8="} {
		path := freshPath(t)
		table := path + ", family: f, binary: " + binary
		Flow{Input: strings.Join(records, "\n"), Steps: "{cast: " + fields + "}", Sink: table + ", mode: append, create: true"}.Run(t)
		WantLines(t, Flow{Source: table + ", fields: " + fields}.Run(t).Records, records...)
		cells := Flow{Source: path + ", fields: {value: bytes}", Steps: `{filter: 'key == "a" && qualifier == "i" && timestamp > 0'}, {drop: timestamp}`}
		WantLines(t, cells.Run(t).Records, `{"key":"a","family":"f","qualifier":"i","value":"`+stored+`"}`)
	}
}

func TestWhatASinkDoesToARow(t *testing.T) {
	path := freshPath(t)
	table := path + ", family: f"
	source := table + ", fields: {a: int, b: int}"
	write := func(input, options string) Result {
		return Flow{Input: input, Sink: table + ", mode: append, create: true" + options, Trap: true}.Run(t)
	}
	write(`{"key":"k","a":1,"b":1}`, "")
	write(`{"key":"k","a":2,"b":null}`, ", nulls: skip")
	WantLines(t, Flow{Source: source}.Run(t).Records, `{"key":"k","a":2,"b":1}`)
	trapped := write(`{"key":"k","a":null,"b":3}`+"\n"+`{"key":null,"a":1}`+"\n"+`{"key":"k"}`, ", rate: 100").Trapped
	WantLines(t, Flow{Source: source}.Run(t).Records, `{"key":"k","a":null,"b":3}`)
	WantLines(t, Flow{Source: source, Steps: "{keep: a}"}.Run(t).Records, `{"a":null}`)
	if all := strings.Join(trapped, "\n"); len(trapped) != 2 || !strings.Contains(all, "a row key must") || !strings.Contains(all, "every field but the key") {
		t.Errorf("trapped %s", all)
	}

	write(`{"key":"l","a":"x"}`, "")
	_, err := Flow{Source: source}.Try(t)
	WantError(t, err, "hbase://", `"x"`, `"a"`)
	_, err = Flow{Input: `{"key":"k","a":1}`, Sink: path + ", family: other, mode: append"}.Try(t)
	WantError(t, err, "hbase://", "NoSuchColumnFamily")
	_, err = Flow{Source: path + ", fields: {'other:a': int}"}.Try(t)
	WantError(t, err, "hbase://", "NoSuchColumnFamily")
	_, err = Flow{Source: freshPath(t)}.Try(t)
	WantError(t, err, "no such table")
	_, err = Flow{Source: path + ", znode: /other"}.Try(t)
	WantError(t, err, "set znode")
}

func TestOneRecordOfAKeyWinsWhole(t *testing.T) {
	check := func(t *testing.T, options ...weir.Option) {
		table := freshPath(t) + ", key: id, family: f"
		WantRivalsWhole(t, table+", create: true", table+", fields: {a: int, b: int, c: int}", 20_000, options...)
	}
	check(t)
	OnClusters(t, func(t *testing.T, cluster weir.Option) { check(t, cluster) })
}

func TestAFilterOnTheKeyReadsOnlyThoseRows(t *testing.T) {
	var input strings.Builder
	for _, key := range []string{"a", "b", `b\u0000`, "c", "d", "e"} {
		fmt.Fprintf(&input, `{"key":"%s","n":1}`+"\n", key)
	}
	table := freshPath(t) + ", family: f"
	Flow{Input: input.String(), Sink: table + ", mode: append, create: {splits: [b, d]}"}.Run(t)
	for filter, want := range map[string]int{
		`key == "b"`: 1, `key in ["e", "a", "a", "x", ""]`: 2, `key > "b" && key <= "d"`: 3, `key >= "b" && key < "b"`: 0, `key < "b"`: 1,
		`key in ["a", "d"] && key > "c"`: 1, `n == 1`: 6,
	} {
		got := Flow{Source: table + ", pageSize: 1, fields: {n: int}", Steps: "{filter: '" + filter + "'}"}.Run(t)
		if len(got.Records) != want || got.Stats.Read != int64(want) {
			t.Errorf("%s read %d and kept %d, want %d", filter, got.Stats.Read, len(got.Records), want)
		}
	}
}

func TestNamespaces(t *testing.T) {
	server, name := path.Split(freshURL(t))
	Flow{Input: `{"key":"k","f:a":"x"}`, Sink: "path: '" + server + "default:" + name + "', mode: append, create: true"}.Run(t)
	WantLines(t, Flow{Source: "path: '" + server + name + "'", Steps: "{keep: value}"}.Run(t).Records, `{"value":"x"}`)
	WantLines(t, Flow{Source: "path: '" + server + "hbase:namespace'", Steps: "{keep: key}"}.Run(t).Records, `{"key":"default"}`, `{"key":"hbase"}`)
}

func TestMistakesAreFoundWithoutAServer(t *testing.T) {
	const path = "path: 'hbase://127.0.0.1:1/users'"
	for flow, want := range map[Flow]string{
		{Source: path + ", fields: {age: int}"}:                             "needs a column family",
		{Source: path + ", family: f"}:                                      "a field beside the key",
		{Source: path + ", family: f, fields: {a: int, 'f:a': int}"}:        "two fields are the column f:a",
		{Source: path + ", family: f, fields: {a: date}, binary: a"}:        "binary is for ints",
		{Source: "path: 'hbase://127.0.0.1:1/a/b'"}:                         "hbase://HOST:PORT/TABLE",
		{Input: `{"key":1,"a":1}`, Sink: path + ", family: f"}:              "only mode: append",
		{Input: `{"id":1,"a":1}`, Sink: path + ", family: f, mode: append"}: "set key",
	} {
		_, err := flow.Try(t)
		WantError(t, err, "flow.yaml:", want)
	}
}

func TestAListingWithAHoleOrAnOverlapIsRefused(t *testing.T) {
	at := func(start, end string) region { return region{Keys: keys{start, end}, Server: "s:1"} }
	whole := []region{at("", "b"), at("b", "d"), at("d", "")}
	Must(t, checkCover(whole))
	for i := range whole {
		WantError(t, checkCover(slices.Delete(slices.Clone(whole), i, i+1)), "from the key")
		WantError(t, checkCover(slices.Insert(slices.Clone(whole), i, whole[i])), "from the key")
	}
}
