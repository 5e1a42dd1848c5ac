//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestMain(m *testing.M) {
	serveLibraryRun()
	m.Run()
}

func smallBench(t *testing.T) bench {
	b := bench{duckdb: os.Getenv("WEIR_TEST_DUCKDB"), data: t.TempDir(), scratch: t.TempDir(), scale: 0.005, seed: 2, runs: 1}
	if b.duckdb == "" {
		t.Skip("needs DuckDB: run under dev/with duckdb")
	}
	return b
}

func TestEveryWorkloadGivesDuckDBsAnswer(t *testing.T) {
	if err := smallBench(t).run(io.Discard, nil); err != nil {
		t.Fatal(err)
	}
}

func TestCompareFindsDifferences(t *testing.T) {
	b := smallBench(t)
	folder := func(content string) string {
		path := t.TempDir()
		if err := os.WriteFile(filepath.Join(path, "result.csv"), []byte("k,v\n"+content), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	expected := folder("a,1.5\nb,\n")
	for _, c := range []struct {
		actual        string
		ordered, same bool
	}{
		{"b,\na,1.5000000000001\n", false, true},
		{"b,\na,1.5\n", true, false},
		{"a,1.5\n", false, false},
		{"a,1.51\nb,\n", false, false},
		{"a,1.5\nb,0\n", false, false},
	} {
		if err := b.compare(expected, folder(c.actual), c.ordered); (err == nil) != c.same {
			t.Errorf("%q, ordered %v: %v", c.actual, c.ordered, err)
		}
	}
}
