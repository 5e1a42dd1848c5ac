//go:build unix

package weir_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
)

// BenchmarkClosureBesideParse counts a log's requests by address in both ways, in turn, and reports how many times
// the processor time and the elapsed time of parse the closure takes.
func BenchmarkClosureBesideParse(b *testing.B) {
	type request struct{ Line string }
	type address struct{ IP string }
	folder := b.TempDir()
	log := generateLog(b, filepath.Join(folder, "access.log"), 3_000_000)
	ways := []op.Function{
		op.Parse("line", `^(?P<ip>[^ ]*)`),
		op.Map(func(r request) (address, error) {
			ip, _, _ := strings.Cut(r.Line, " ")
			return address{ip}, nil
		}),
	}
	var spent, elapsed [2]float64
	for b.Loop() {
		for i, way := range ways {
			hits := weir.NewPipe("log").Each(way).GroupBy("ip").Every(op.Count("hits"))
			before := processorTime(b)
			stats, err := runOptions(b, weir.Force(true),
				weir.Source("log", tap.Files(log, lines.Scheme())), weir.Sink(hits, tap.Files(filepath.Join(folder, "hits.csv"), csv.Scheme())))
			if err != nil {
				b.Fatal(err)
			}
			spent[i], elapsed[i] = spent[i]+(processorTime(b)-before).Seconds(), elapsed[i]+stats.Seconds
		}
	}
	b.ReportMetric(spent[0]/float64(b.N), "parse-cpu-s")
	b.ReportMetric(spent[1]/float64(b.N), "closure-cpu-s")
	b.ReportMetric(spent[1]/spent[0], "cpu-ratio")
	b.ReportMetric(elapsed[1]/elapsed[0], "elapsed-ratio")
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// generateLog writes lines of about 165 bytes, from addresses of which a few are common.
func generateLog(b *testing.B, path string, count int) string {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(5, 6))
	visitors := rand.NewZipf(random, 1.1, 20, 200_000)
	for range count {
		ip := uint32(visitors.Uint64()) * 2654435761
		fmt.Fprintf(w, "%d.%d.%d.%d - - [01/Mar/2026:01:00:00 +0100] \"GET /pages/%x HTTP/1.1\" 200 %d \"-\" \"%s\"\n",
			byte(ip>>24), byte(ip>>16), byte(ip>>8), byte(ip), random.Uint32(), random.IntN(50_000), strings.Repeat("agent ", random.IntN(24)))
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return path
}
