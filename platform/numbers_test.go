package platform_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	_ "github.com/weir/weir/tap/hdfs"
	_ "github.com/weir/weir/tap/s3"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/values"
)

// A batch of numbers has so many lines, of which each hundredth is a word.
const lineCount, wordCount = 20_000, lineCount / 100

type (
	line   struct{ Line string }
	number struct{ N, Rest int }
	total  struct{ Rest, Total int }
)

// numbers copies the numbers of some files, and sums them by their rest. Its parameters are those of a [trial].
var numbers = weir.Define("numbers", func(p weir.Params) ([]weir.Option, error) {
	parsed := weir.NewPipe("in").Each(op.MapWith(op.ThisWorker, func(w op.Worker, l line) (number, error) {
		w.Count("lines", 1)
		if l.Line == strconv.Itoa(lineCount/3) {
			strike(p, "map")
		}
		n, err := strconv.Atoi(l.Line)
		return number{n, n % 7}, err
	}))
	if p["checkpoint"] != "" {
		parsed = parsed.Checkpoint(p["checkpoint"])
	}
	sums := parsed.GroupBy("rest").Every(op.Sum("total", "n")).Each(op.Filter(func(t total) (bool, error) {
		if t.Rest == 3 {
			strike(p, "reduce")
		}
		return true, nil
	}))
	var reading, writing []tap.FileOption
	if p["incremental"] != "" {
		reading, writing = []tap.FileOption{tap.Incremental()}, []tap.FileOption{tap.Mode(tap.Append)}
	}
	options := []weir.Option{
		weir.Pure("1"), weir.Source("in", tap.Files(p["in"], lines.Scheme(), reading...)),
		weir.Sink(parsed.Each(op.Keep("n")), tap.Files(p["out"]+"/copy/", lines.Scheme(), writing...)),
	}
	if p["incremental"] == "" {
		options = append(options, weir.Sink(sums, tap.Files(p["out"]+"/sums.txt", lines.Scheme())))
	}
	if p["untrapped"] == "" {
		options = append(options, weir.Trap("*", tap.Files(p["out"]+"/bad.txt", lines.Scheme())))
	}
	return options, nil
})

// trial is a place for runs of numbers. It reads HDFS and writes S3 if dev/with has started those.
type trial struct {
	*testing.T
	connector platform.Connector
	params    weir.Params
}

func newTrial(t *testing.T, connector platform.Connector) *trial {
	folderIn := func(variable string) string {
		return cmp.Or(os.Getenv(variable), t.TempDir()) + "/" + rand.Text()
	}
	r := &trial{t, connector, weir.Params{"in": folderIn("WEIR_TEST_HDFS"), "out": folderIn("WEIR_TEST_S3"), "marks": t.TempDir()}}
	r.addBatch(0)
	return r
}

// addBatch writes its lines as two files, so that any store gives two tasks.
func (r *trial) addBatch(batch int) {
	s, path := r.open(r.params["in"])
	for first := batch * lineCount; first < (batch+1)*lineCount; first += lineCount / 2 {
		var text []byte
		for n := first; n < first+lineCount/2; n++ {
			if n%100 == 0 {
				text = append(text, "word "...)
			}
			text = fmt.Appendln(text, n)
		}
		if err := store.WriteFile(r.Context(), s, fmt.Sprintf("%s/%d.txt", path, first), text); err != nil {
			r.Fatal(err)
		}
	}
}

func (r *trial) open(name string) (s store.Store, path string) {
	at, err := store.Parse(name)
	if err == nil {
		s, err = at.Store(r.Context())
	}
	if err != nil {
		r.Fatal(err)
	}
	return s, at.Path
}

func (r *trial) bind(options ...weir.Option) *weir.Flow {
	flow, err := numbers.Bind(r.params, append([]weir.Option{weir.Platform(r.connector), weir.SplitSize(60 << 10)}, options...)...)
	if err != nil {
		r.Fatal(err)
	}
	return flow
}

func (r *trial) run(options ...weir.Option) weir.Stats {
	r.Helper()
	stats, err := r.bind(options...).Run(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	return stats
}

// linesOf returns those of an output, sorted.
func (r *trial) linesOf(name string) (all []string) {
	r.Helper()
	flow, err := weir.Connect(
		weir.Source("out", tap.Files(r.params["out"]+"/"+name, lines.Scheme())),
		weir.Sink(weir.NewPipe("out").Sort("line"), values.ToFunc(func(l line) error {
			all = append(all, l.Line)
			return nil
		})))
	if err == nil {
		_, err = flow.Run(r.Context())
	}
	if err != nil {
		r.Fatal(err)
	}
	return all
}

// checkOutputs checks that each line of so many batches is there exactly once, and that nothing temporary is.
func (r *trial) checkOutputs(batches int) {
	r.Helper()
	var copied, sums []string
	var totals [7]int
	for n := range batches * lineCount {
		if n%100 != 0 {
			copied, totals[n%7] = append(copied, strconv.Itoa(n)), totals[n%7]+n
		}
	}
	for rest, sum := range totals {
		sums = append(sums, fmt.Sprint(rest, "\t", sum))
	}
	if got := r.linesOf("copy/"); !slices.Equal(got, slices.Sorted(slices.Values(copied))) {
		r.Errorf("the copy has %d lines, which are not the %d numbers", len(got), len(copied))
	}
	if got := r.linesOf("bad.txt"); len(got) != batches*wordCount || len(slices.Compact(got)) != batches*wordCount {
		r.Errorf("the trap has %d lines, which are not the %d words", len(got), batches*wordCount)
	}
	if r.params["incremental"] == "" {
		if got := r.linesOf("sums.txt"); !slices.Equal(got, sums) {
			r.Errorf("the sums are %q, want %q", got, sums)
		}
	}
	r.checkNoFile(func(path string) bool { return strings.Contains(path, "scratch") || strings.Contains(path, "work") })
}

// checkNoFile checks the paths below the outputs' folder.
func (r *trial) checkNoFile(unwanted func(path string) bool) {
	r.Helper()
	s, root := r.open(r.params["out"])
	for folders := []string{root}; len(folders) > 0; folders = folders[1:] {
		listed, _ := s.List(r.Context(), folders[0]) // There may be no such folder.
		for _, info := range listed {
			if info.Kind == store.Folder {
				folders = append(folders, info.Path)
			} else if unwanted(strings.TrimPrefix(info.Path, root)) {
				r.Errorf("%s exists", info.Path)
			}
		}
	}
}

// checkCounts checks those of a run that read one batch.
func (r *trial) checkCounts(stats weir.Stats) {
	r.Helper()
	if stats.Read != lineCount || stats.Trapped != wordCount || stats.Counters["lines"] != lineCount ||
		stats.Sinks[0].Records != lineCount-wordCount || len(stats.Jobs) == 0 {
		r.Errorf("read %d, trapped %d, wrote %v and counted %v in the jobs %q", stats.Read, stats.Trapped, stats.Sinks, stats.Counters, stats.Jobs)
	}
}
