//go:build unix

// Command bench times weir beside DuckDB on the same files, checks each answer, and prints the table of
// docs/performance.md:
//
//	dev/with duckdb -- go run ./bench [WORKLOAD...]
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
)

func main() {
	serveLibraryRun()
	cache, _ := os.UserCacheDir()
	b := bench{duckdb: os.Getenv("WEIR_TEST_DUCKDB")}
	flag.Float64Var(&b.scale, "scale", 1, "the size of the data, where 1 is about 2 GB")
	flag.IntVar(&b.seed, "seed", 1, "chooses the data")
	flag.IntVar(&b.runs, "runs", 3, "how many runs of each tool to take the best of")
	flag.StringVar(&b.data, "data", "", "the `folder` for the input, which is kept (default: in the user's cache)")
	flag.StringVar(&b.scratch, "scratch", "", "the `folder` for the output, best in memory (default: the system's temporary one)")
	flag.Parse()
	if b.data == "" {
		b.data = filepath.Join(cache, "weir-dev", fmt.Sprintf("bench-%g-%d", b.scale, b.seed))
	}
	if err := b.run(os.Stdout, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b bench) run(table io.Writer, names []string) (err error) {
	if b.duckdb == "" {
		return errors.New("run this under dev/with duckdb, or set WEIR_TEST_DUCKDB to DuckDB's command")
	}
	if b.scratch, err = os.MkdirTemp(b.scratch, "weir-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.prepare(); err != nil {
		return err
	}
	if len(names) == 0 {
		names = workloadNames()
	}
	fmt.Fprintln(table, "| Workload | | DuckDB | weir | From Go | Ratio |\n|---|---|--:|--:|--:|--:|")
	logSum := 0.0
	for _, name := range names {
		r, err := b.race(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		ratio := r.duckdb.seconds / r.weir.seconds
		logSum += math.Log(ratio)
		fmt.Fprintf(table, "| `%s` | %s | %s | %s | %.2f s | %.1f |\n", name, r.about, r.duckdb, r.weir, r.library.seconds, ratio)
	}
	fmt.Fprintf(table, "| Geometric mean | | | | | **%.1f** |\n", math.Exp(logSum/float64(len(names))))
	return nil
}
