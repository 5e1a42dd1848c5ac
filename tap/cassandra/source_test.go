package cassandra_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	. "github.com/weir/weir/internal/tabletest"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/cassandra"
	"github.com/weir/weir/tap/taptest"
)

func TestConformance(t *testing.T) {
	fresh := func(t *testing.T) *cassandra.Table {
		return &cassandra.Table{URL: keyspace(t) + "/" + freshName(), Mode: tap.Append, Create: &cassandra.Create{Key: []string{"id"}}}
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

func TestEachRowComesOnce(t *testing.T) {
	url := large(t, keyspace(t))
	for _, size := range []int64{0, int64(*Rows) / 4, 10 * int64(*Rows), 1 << 40} {
		t.Run(fmt.Sprint("splits of ", size), func(t *testing.T) {
			var options []weir.Option
			if size > 0 {
				options = append(options, weir.SplitSize(size))
			}
			WantEachOnce(t, &cassandra.Table{URL: url, PageSize: *Rows/100 + 7}, nil, options...)
		})
	}
}

func TestOnClusters(t *testing.T) {
	source := fmt.Sprintf("path: '%s'", large(t, keyspace(t)))
	OnClusters(t, func(t *testing.T, cluster weir.Option) {
		WantEachOnceOn(t, source, cluster, weir.SplitSize(16*int64(*Rows)))
		copied := pathOf(t, freshName())
		Flow{Source: source, Steps: "{filter: 'part in [1, 2, 3]'}, {keep: [id, note]}", Sink: copied + ", mode: append, create: {key: id}"}.Run(t, cluster)
		WantLines(t, Flow{Source: copied, Steps: "{keep: [id]}"}.Run(t).Records, `{"id":1}`, `{"id":2}`, `{"id":3}`)
	})
}

func TestAFilterOnThePartitionKeyReadsOnlyThosePartitions(t *testing.T) {
	statements := []string{"INSERT INTO $ (shop, day, owner) VALUES ('new', 1, 'only static')"}
	for i := range 12 {
		statements = append(statements, fmt.Sprintf("INSERT INTO $ (shop, day, n) VALUES ('%s', %d, %d)", []string{"", "b"}[i%2], i%3, i))
	}
	_, path := newTable(t, "shop text, day smallint, n int, owner text static, note text, PRIMARY KEY ((shop, day), n)", statements...)
	for _, c := range []struct {
		filter     string
		read, kept int64
	}{
		{`shop == "b" && day == 1`, 2, 2},
		{`shop == "" && 1 == day && n > 5`, 2, 1},
		{`shop in ["b", "b", "x"] && (day == 0 || day == 2 || day == 70000)`, 4, 4},
		{`shop == "b" && day == 70000`, 0, 0},
		{`shop == "new" && day == 1 && note == nil`, 1, 1},
		{`shop == "b"`, 13, 6},
		{`shop == "b" && (day == 1 || n == 3)`, 13, 3},
		{`shop == "b" && day not in [1]`, 13, 4},
		{`note == nil`, 13, 13},
		{`true`, 13, 13},
	} {
		got := Flow{Source: path, Steps: "{filter: '" + c.filter + "'}, {group: {by: [], aggregate: {n: count()}}}"}.Run(t)
		if want := fmt.Sprintf(`{"n":%d}`, c.kept); got.Stats.Read != c.read || got.Records[0] != want {
			t.Errorf("%s read %d and kept %s, want %d and %s", c.filter, got.Stats.Read, got.Records, c.read, want)
		}
	}
}

func TestWhatIsAbsentIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		pathOf(t, "redy"): `did you mean "ready"`,
		fmt.Sprintf("path: '%sd/ready'", keyspace(t)): `did you mean "weir"`,
		pathOf(t, "ready") + ", datacenter: moon":     `no replicas in the datacenter "moon"`,
	} {
		_, err := Flow{Source: source}.Try(t)
		WantError(t, err, keyspace(t), want)
	}
}

func TestTheExample(t *testing.T) {
	out := t.TempDir()
	params := map[string]string{"keyspace": keyspace(t), "out": out}
	t.Chdir("../../examples/cassandra")
	// They are given in the wrong order, and run twice, as no table is up to date.
	for range 2 {
		cascade, err := flowfile.Cascade([]string{"revenue.yaml", "load.yaml"}, params)
		Must(t, err)
		stats, err := cascade.Run(t.Context())
		Must(t, err)
		if slices.ContainsFunc(stats.Flows, func(s weir.Stats) bool { return s.Status != weir.Done }) {
			t.Errorf("not all flows ran: %+v", stats.Flows)
		}
	}
	got, err := os.ReadFile(filepath.Join(out, "revenue.csv"))
	Must(t, err)
	WantLines(t, strings.Fields(string(got)), "country,orders,revenue", "NO,3,164.40", "PT,2,59.99", "KE,1,12.00")
}
