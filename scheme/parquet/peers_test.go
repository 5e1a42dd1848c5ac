package parquet

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
	"github.com/weir/weir/tuple"
)

// peerTable is how testdata/peers.py shows records.
type peerTable struct{ Fields, Rows []string }

func peers(t *testing.T, args ...string) []byte {
	t.Helper()
	python := os.Getenv("WEIR_TEST_PYTHON")
	if python == "" {
		t.Skip("skipped: needs DuckDB and pyarrow; run it under dev/with peers")
	}
	var complaints strings.Builder
	command := exec.Command(python, append([]string{"testdata/peers.py"}, args...)...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("peers.py %q: %v\n%s", args, err, &complaints)
	}
	return output
}

func parsePeerTable(t *testing.T, content []byte) (table peerTable) {
	t.Helper()
	if err := json.Unmarshal(content, &table); err != nil {
		t.Fatal(err)
	}
	return table
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.parquet")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadsWhatPeersWrite(t *testing.T) {
	folder := t.TempDir()
	peers(t, "write", folder)
	checkPeerFiles(t, folder)
}

func TestReadsSamplesFromPeers(t *testing.T) { checkPeerFiles(t, samples) }

// samples is the output of "peers.py samples".
const samples = "testdata/samples"

func filesIn(t testing.TB, folder string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*.parquet"))
	if len(paths) == 0 {
		t.Fatalf("%s has no Parquet files", folder)
	}
	return paths
}

func checkPeerFiles(t *testing.T, folder string) {
	for _, path := range filesIn(t, folder) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := parsePeerTable(t, readFile(t, strings.TrimSuffix(path, "parquet")+"json"))
			for _, batchSize := range []int{5, tuple.BatchSize} {
				got := read(t, Options{}, scheme.Request{BatchSize: batchSize}, readFile(t, path))
				typedtest.WantRows(t, got.Rejects)
				typedtest.WantRows(t, []string{got.Fields.String()}, typedtest.Fields(t, want.Fields...).String())
				typedtest.WantRows(t, got.Rows, want.Rows...)
			}
		})
	}
}

func TestPeersReadWhatWeWrite(t *testing.T) {
	types := map[string]string{
		"duckdb": "s VARCHAR, i BIGINT, f DOUBLE, small DECIMAL(9,2), medium DECIMAL(18,0), large DECIMAL(38,10), " +
			"b BOOLEAN, d DATE, t TIMESTAMP WITH TIME ZONE, raw BLOB, j JSON",
		"pyarrow": "s string, i int64, f double, small decimal128(9, 2), medium decimal128(18, 0), large decimal128(38, 10), " +
			"b bool, d date32[day], t timestamp[us, tz=UTC], raw binary, j extension<arrow.json>",
	}
	fields := typedtest.Fields(t, everyType...)
	mixed := []*tuple.Batch{
		sample(fields, 1, 700, 1<<30, 0.2), nil, sample(fields, 2, 700, 20, 0), nil, sample(fields, 3, 9, 1, 0), nil, sample(fields, 4, 9, 1, 1),
	}
	check := func(name string, options Options, batches ...*tuple.Batch) {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, write(t, options, fields, batches...))
			for tool, want := range types {
				got := parsePeerTable(t, peers(t, "read", tool, path))
				typedtest.WantRows(t, []string{strings.Join(got.Fields, ", ")}, want)
				typedtest.WantRows(t, got.Rows, rowsOf(batches)...)
			}
		})
	}
	for compression := range compressions {
		check(compression, Options{Compression: compression}, mixed...)
	}
	check("no records", Options{})
	if os.Getenv("WEIR_TEST_PYTHON") != "" {
		check("dictionary that fills", Options{}, sample(fields, 5, pageRows, 100, 0.1), sample(fields, 6, 6*pageRows, 1<<30, 0))
	}
}

// DuckDB trusts our statistics, so wrong ones would lose it records.
func TestDuckDBFiltersByOurStatistics(t *testing.T) {
	path := writeFile(t, table(t, []string{"f float", "s string", "m decimal(38,0)"},
		[]string{"1|a|-1", "NaN|é|1"}, []string{"-0||-5", "0|b|∅"}, []string{"∅|" + strings.Repeat("z", 300) + "|7"}))
	for condition, want := range map[string]string{
		"f > 5": "1", "f = 0": "2", "f IS NULL": "1", "s > 'y'": "2", "s = ''": "1", "m < 0": "2", "m > 0": "2",
	} {
		got := parsePeerTable(t, peers(t, "query", "SELECT count(*) FROM '"+path+"' WHERE "+condition))
		if got.Rows[0] != want {
			t.Errorf("%s: DuckDB counts %s, want %s", condition, got.Rows[0], want)
		}
	}
}

func rowsOf(batches []*tuple.Batch) (rows []string) {
	for _, b := range batches {
		if b != nil {
			rows = append(rows, typedtest.Rows(b)...)
		}
	}
	return rows
}
