package parquet

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/tap"
)

// awkward has the values that folder names and CSV must escape.
var (
	awkwardFields = []string{"id int", "note string", "price decimal(9,2)", "ratio float", "paid bool", "day date", "at time", "shop string"}
	awkwardRows   = []string{
		"1|plain|1.50|0.1|true|2026-03-01|2026-03-01T09:30:00.25Z|north",
		"2|a, \"b\"\nc|-0.01|NaN|false|0001-01-01|1969-12-31T23:59:59Z|a/b=c 100%",
		"3||∅|-Inf|∅|∅|∅|∅",
		"4|∅|9999999.99|1e+21|true|9999-12-31|2026-03-01T00:00:00Z|größe?",
		"5| padded |0.00|3|false|2026-03-01|2026-03-01T09:30:00Z|north",
	}
)

func copyFlow(t *testing.T, from, to *tap.FileTap) {
	t.Helper()
	flow, err := weir.Connect(weir.Source("in", from), weir.Sink(weir.NewPipe("in"), to))
	if err == nil {
		_, err = flow.Run(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDuckDBReadsOurOutputs(t *testing.T) {
	const types = "allow_quoted_nulls = false, types = {price: 'DECIMAL(9,2)', ratio: 'DOUBLE', 'at': 'TIMESTAMPTZ', day: 'DATE'}"
	in := tap.Files(writeFile(t, table(t, awkwardFields, awkwardRows)), Scheme())
	for name, c := range map[string]struct {
		path   string
		scheme scheme.Scheme
		read   string
		split  []string
	}{
		"CSV":                 {"out.csv", csv.Scheme(), "read_csv('%s', " + types + ")", nil},
		"compressed CSV":      {"out.csv.gz", csv.Scheme(), "read_csv('%s', " + types + ")", nil},
		"partitioned CSV":     {"out/", csv.Scheme(), "read_csv('%s*/*.csv', " + types + ")", []string{"shop"}},
		"partitioned Parquet": {"out/", Scheme(), "'%s*/*.parquet'", []string{"shop"}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.ToSlash(t.TempDir()) + "/" + c.path
			copyFlow(t, in, tap.Files(path, c.scheme, tap.Partition(c.split...)))
			got := parsePeerTable(t, peers(t, "query", "FROM "+fmt.Sprintf(c.read, path)+" ORDER BY id"))
			typedtest.WantRows(t, got.Rows, awkwardRows...)
		})
	}
}

func TestReadsDuckDBsPartitionedFolder(t *testing.T) {
	folder, out := filepath.Join(t.TempDir(), "parts"), filepath.Join(t.TempDir(), "out.parquet")
	peers(t, "run", fmt.Sprintf("COPY (FROM '%s') TO '%s' (FORMAT parquet, PARTITION_BY shop)", writeFile(t, table(t, awkwardFields, awkwardRows)), folder))
	copyFlow(t, tap.Files(folder, Scheme()), tap.Files(out, Scheme()))
	typedtest.WantRows(t, slices.Sorted(slices.Values(read(t, Options{}, scheme.Request{}, readFile(t, out)).Rows)), awkwardRows...)
}
