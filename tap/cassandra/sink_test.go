package cassandra_test

import (
	"slices"
	"testing"

	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

func TestWhatASinkDoesToARow(t *testing.T) {
	name, path := newTable(t, "id int PRIMARY KEY, a int, b int, other text, tags set<int>",
		"INSERT INTO $ (id, a, b, other, tags) VALUES (1, 1, 1, 'kept', {1})")
	write := func(input, options string) []string {
		Flow{Input: input, Sink: path + ", mode: append" + options}.Run(t)
		return Flow{Source: path}.Run(t).Records
	}
	WantLines(t, write(`{"id":1,"a":2,"b":null,"tags":null}`, ", nulls: skip"), `{"id":1,"a":2,"b":1,"other":"kept","tags":[1]}`)
	WantLines(t, write(`{"id":1,"a":0,"b":null,"tags":null}`, ", ttl: 5000, rate: 5"), `{"id":1,"a":0,"b":null,"other":"kept","tags":null}`)
	if ttl := texts(t, "SELECT CAST(TTL(a) AS text) FROM "+name)[0]; len(ttl) != len("5000") {
		t.Errorf("the value lives for %q seconds", ttl)
	}

	for input, want := range map[string]string{
		`{"id":1,"othre":""}`: `did you mean "other"`,
		`{"a":1}`:             `no field "id"`,
	} {
		_, err := Flow{Input: input, Sink: path + ", mode: append"}.Try(t)
		WantError(t, err, name, want)
	}
	_, err := Flow{Input: `{"id":1,"a":1}`, Sink: path + ", mode: append, create: {key: [id, a]}"}.Try(t)
	WantError(t, err, `exists with the primary key ("id")`)
	_, err = Flow{Input: `{"id":1}`, Sink: pathOf(t, "absent") + ", mode: append"}.Try(t)
	WantError(t, err, "create: {key")
}

func TestOneRecordOfAKeyWinsWhole(t *testing.T) {
	name, path := newTable(t, "id int PRIMARY KEY, a int, b int, c int")
	WantRivalsWhole(t, path, path, 3000)
	// A tie is too rare to wait for, but of so many stamps that were spread by content, dozens would be equal.
	stamps := slices.Sorted(slices.Values(texts(t, "SELECT CAST(WRITETIME(a) AS text) FROM "+name)))
	if distinct := len(slices.Compact(stamps)); distinct != 3000 {
		t.Errorf("3000 rows have %d timestamps", distinct)
	}
}

func TestCountersAreReadButNotWritten(t *testing.T) {
	_, path := newTable(t, "id int PRIMARY KEY, n counter", "UPDATE $ SET n = n + 0 WHERE id = 1")
	WantLines(t, Flow{Source: path}.Run(t).Records, `{"id":1,"n":0}`)
	_, err := Flow{Input: `{"id":1,"n":1}`, Sink: path + ", mode: append"}.Try(t)
	WantError(t, err, "count twice")
}

func TestAttemptsMayRepeat(t *testing.T) {
	name, path := newTable(t, "id bigint PRIMARY KEY, items list<int>, tags set<int>")
	sink := &cassandra.Table{URL: keyspace(t) + "/" + name, Mode: tap.Append}
	// attempts exports one output, and returns a function that writes a record in a new attempt at it.
	attempts := func(field string) func() {
		staging := tap.Staging{Fields: tuple.Fields{{Name: "id", Type: tuple.Int}, {Name: field, Type: tuple.JSON}}, Workers: 1}
		output, err := sink.Stage(t.Context(), staging)
		Must(t, err)
		exported, err := output.(tap.PortableOutput).Export(t.Context(), store.Location{})
		Must(t, err)
		Must(t, output.Prepare(t.Context()))
		Must(t, output.Commit(t.Context()))
		return func() {
			attempt, err := sink.Attempt(t.Context(), exported, staging, "a")
			Must(t, err)
			defer attempt.Abandon()
			w, err := attempt.NewWriter()
			Must(t, err)
			b := tuple.NewBatch(staging.Fields, nil)
			b.Reset(1)
			b.Columns[0].Ints[0], b.Columns[1].Strings[0] = 1, "[1,2]"
			Must(t, w.Write(b, new(tuple.Faults)))
			Must(t, w.Seal())
			Must(t, w.Flush(t.Context()))
		}
	}
	list, set := attempts("items"), attempts("tags")
	list()
	list()
	set()
	WantLines(t, Flow{Source: path}.Run(t).Records, `{"id":1,"items":[1,2],"tags":[1,2]}`)

	Flow{Input: `{"id":1,"tags":[3]}`, Sink: path + ", mode: append"}.Run(t)
	set() // It has outlived its run, and must not undo the next.
	WantLines(t, Flow{Source: path}.Run(t).Records, `{"id":1,"items":[1,2],"tags":[3]}`)
}

func TestNamesStayNames(t *testing.T) {
	path := pathOf(t, "Odd"+freshName())
	record := `{"select":1,"a \"b\", c) --":"x","When":true}`
	Flow{Input: record, Sink: path + `, mode: append, create: {key: [select], clustering: ['-a "b", c) --']}`}.Run(t)
	WantLines(t, Flow{Source: path}.Run(t).Records, record)
}
