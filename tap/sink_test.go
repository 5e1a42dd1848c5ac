package tap_test

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

// publishBatch returns the rows that the sink refused.
func publishBatch(t *testing.T, sink tap.Sink, fields tuple.Fields, b *tuple.Batch) (bad []int) {
	t.Helper()
	output, err := sink.Stage(t.Context(), tap.Staging{Fields: fields})
	must(t, err)
	w, err := output.NewWriter()
	must(t, err)
	var faults tuple.Faults
	must(t, errors.Join(w.Write(b, &faults), w.Seal(), w.Flush(t.Context()), output.Prepare(t.Context()), output.Commit(t.Context())))
	for _, fault := range faults.All() {
		bad = append(bad, fault.Row)
	}
	return bad
}

func TestWrongOptions(t *testing.T) {
	for words, sink := range map[string]*tap.FileTap{
		"needs a format":     byExtension("out/"),
		`no format for ".x"`: byExtension("out.x"),
		"end the path":       tap.Files("out.csv", typed(), tap.Partition("a")),
		"adds part files":    tap.Files("-", typed(), tap.Mode(tap.Append)),
		`mean "append"`:      tap.Files("out/", typed(), tap.Mode("apend")),
		`mean "gzip"`:        tap.Files("out/", typed(), tap.Compression("gzp")),
		"option partition":   tap.Files("out/", typed(), tap.Mode(tap.ReplacePartitions)),
		"not written":        tap.Files("out.csv.bz2", typed()),
		"twice":              tap.Files("out/", typed(), tap.Partition("a", "a")),
		"no scheme":          tap.Files("out/", nil),
		"no store for ftp":   tap.Files("ftp://host/a", typed()),
	} {
		wantError(t, sink.ValidateSink(), words)
	}
	wantError(t, byExtension("-").ValidateSource(), "standard input needs a format")
}

func TestPartitionValues(t *testing.T) {
	inFolder(t)
	keys := []string{"../up", "", "__HIVE_DEFAULT_PARTITION__", "\xff", strings.Repeat("/", 90), "ok", "ok"}
	fields := tuple.Fields{{Name: "_k", Type: tuple.String}, {Name: "v", Type: tuple.String}, {Name: "f", Type: tuple.Float}}
	b := &tuple.Batch{Len: len(keys), Columns: []*tuple.Column{
		{Type: tuple.String, Strings: keys},
		{Type: tuple.String, Strings: []string{"a", "b", "c", "d", "e", "f", "\xff"}},
		{Type: tuple.Float, Floats: []float64{math.Copysign(0, -1), math.NaN(), 1, 1, 1, 1.5, 1.5}},
	}}
	wantEqual(t, publishBatch(t, tap.Files("out/", jsonl.Scheme(), tap.Partition("_k", "f")), fields, b), 2, 3, 4, 6)
	wantRows(t, tap.Files("out", jsonl.Scheme()), `v,_k,f "a","../up","0" "b","","NaN" "f","ok","1.5"`)
	_, err := tap.Files("all/", typed(), tap.Partition("id", "note", "group")).Stage(t.Context(), taptest.Staging(1))
	wantError(t, err, "no field")
}

func TestForeignFilesAreNeverDeleted(t *testing.T) {
	inFolder(t, "theirs/part-00000.csv", "id,note,group\n7,a,b\n", "out/.gitkeep", "", "file", "")
	wantRefused(t, jobOf(tap.Files("theirs/", typed())), "part-00000.csv", "did not write")
	wantRefused(t, jobOf(tap.Files("theirs", typed())), "is a folder")
	wantRefused(t, jobOf(tap.Files("file/", typed())), "is a file")
	wantEqual(t, tree(t, "theirs"), "part-00000.csv")
	write(t, jobOf(tap.Files("theirs/", typed(), tap.Mode(tap.Append))), 1)
	wantEqual(t, ids(t, "theirs"), 1, 7)

	// One that arrives during the run is noticed too.
	sink := tap.Files("out/", typed(), tap.Partition("group"))
	write(t, jobOf(sink), 3, 4)
	output, err := sink.Stage(t.Context(), taptest.Staging(1))
	must(t, err)
	put(t, "out/group=north/mine.csv", "id,note\n8,x\n")
	wantError(t, output.Commit(t.Context()), "mine.csv")
	wantEqual(t, ids(t, "out"), 3, 4, 8)

	partly := jobOf(tap.Files("out/", typed(), tap.Partition("group"), tap.Mode(tap.ReplacePartitions)))
	wantRefused(t, partly, "mine.csv")
	write(t, partly, 7)
	wantEqual(t, ids(t, "out"), 3, 7, 8)
	wantEqual(t, tree(t, "out")[:1], ".gitkeep")
}

func TestAddedFilesMustFit(t *testing.T) {
	inFolder(t, "theirs/a.csv", "id,note,group,other\n")
	appendTo := func(path string, options ...tap.FileOption) *tap.FileTap {
		return tap.Files(path, typed(), append(options, tap.Mode(tap.Append))...)
	}
	wantRefused(t, jobOf(appendTo("theirs/")), "other", "must agree")
	write(t, jobOf(appendTo("out/")), 1)
	wantRefused(t, jobOf(appendTo("out/", tap.Partition("group"))), "partition")
	wantRefused(t, jobOf(tap.Files("out/", jsonl.Scheme(), tap.Mode(tap.Append))), "format csv")
	_, err := appendTo("out/").Stage(t.Context(), tap.Staging{Fields: taptest.Fields()[:2]})
	wantError(t, err, `"group" string`)
	wantEqual(t, ids(t, "out"), 1)
}

func TestOneFileIsOverwrittenAsTheShellDoes(t *testing.T) {
	inFolder(t, "real/private.csv", "old")
	must(t, os.Chmod("real/private.csv", 0o600))
	link(t, "real/private.csv", "link.csv")
	long := strings.Repeat("n", 251) + ".csv"
	job := jobOf(tap.Files("link.csv", typed()), tap.Files(long, typed()))
	write(t, job, 1)
	wantSkipped(t, job)
	wantEqual(t, ids(t, "real/private.csv"), ids(t, long)...)
	if runtime.GOOS != "windows" {
		if info, err := os.Stat("real/private.csv"); err != nil || info.Mode().Perm() != 0o600 {
			t.Fatal(info.Mode(), err)
		}
		write(t, jobOf(tap.Files(os.DevNull, typed())), 1)
	}
}

func TestFailedRunLeavesNothing(t *testing.T) {
	inFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	job := jobOf(tap.Files("new/b/", typed()), tap.Files("new/a.csv", typed()))
	tx, err := tap.Begin(ctx, job)
	must(t, err)
	for _, sink := range job.Sinks {
		output, err := tx.Stage(ctx, sink, taptest.Staging(1))
		must(t, err)
		must(t, taptest.Write(ctx, sink, output, taptest.Records(1, 5), 1))
	}
	wantRefused(t, jobOf(tap.Files("new/./a.csv", typed())), "locked", `"test"`)
	if cancel(); !errors.Is(tx.Commit(ctx), context.Canceled) {
		t.Fatal("a cancelled run was committed")
	}
	must(t, tx.Close())
	wantEqual(t, tree(t, "."))
}

// table is another kind of sink, which fails at one step.
type table struct {
	tap.Sink
	tap.Output
	failAt string
	steps  []string
}

func (s *table) step(name string) error {
	if s.steps = append(s.steps, name); name == s.failAt {
		return errInjected
	}
	return nil
}

func (s *table) Stage(ctx context.Context, staging tap.Staging) (_ tap.Output, err error) {
	s.Output, err = s.Sink.Stage(ctx, staging)
	return s, err
}

func (s *table) Prepare(context.Context) error { return s.step("prepare") }
func (s *table) Commit(context.Context) error  { return s.step("commit") }
func (s *table) Abort(context.Context) error   { return s.step("abort") }

func TestOtherSinksTakePart(t *testing.T) {
	for failAt, steps := range map[string]string{"prepare": "prepare abort", "commit": "prepare commit abort", "": "prepare commit"} {
		_, url := newHooked(t, "objects")
		other := &table{Sink: tap.Files(url+"/table", typed()), failAt: failAt}
		job := jobOf(tap.Files(url+"/a.csv", typed()), other)
		_, err := run(t.Context(), job, taptest.Records(1, 1))
		stale, _ := tap.Status(t.Context(), job)
		published := len(ids(t, url+"/a.csv")) > 0
		if strings.Join(other.steps, " ") != steps || (err == nil) != published || published != (failAt == "") || stale == "" {
			t.Fatalf("failing at %q: steps %v, error %v, published %v, stale %q", failAt, other.steps, err, published, stale)
		}
	}
}

func TestOverlaps(t *testing.T) {
	inFolder(t, "data/in.csv", "v\n1", "out.csv", "v\n2")
	link(t, "data", "alias")
	here, _ := os.Getwd()
	for pair, want := range map[string]bool{
		"data/in.csv ./data/../data/in.csv": true, "data/in.csv " + here + "/data/in.csv": true, "alias/in.csv data/": true,
		"data data/sub/": true, "data/*.csv data/out.csv": true, "*/*.csv new/": true, "**/x.csv alias/deep/x.csv": true,
		"data data2/": false, "data/*.csv data/out.tsv": false, "data/*.csv data/sub/": false, "data data/_out/": false,
		"- -": false, "test://a/x test://b/x": false, "test://a/x/* test://a/x/y": true,
	} {
		testStores.LoadOrStore("a", newObjects())
		testStores.LoadOrStore("b", newObjects())
		from, to, _ := strings.Cut(pair, " ")
		err := tap.CheckOverlaps([]tap.Source{byExtension(from)}, []tap.Sink{byExtension(to)})
		links, _ := tap.Links(t.Context(), []tap.Sink{byExtension(to)}, []tap.Source{byExtension(from)})
		feeds := len(links) > 0
		if _, got := errors.AsType[*tap.OverlapError](err); got != want || feeds != want {
			t.Errorf("source and sink %s: %v, and feeds is %v", pair, err, feeds)
		}
	}
	for pair, want := range map[string]bool{"a.csv ./a.csv": true, "o/ o/a.csv": true, "alias/x data/": true, "- -": true, "o/ o2/": false} {
		first, second, _ := strings.Cut(pair, " ")
		if err := tap.CheckOverlaps(nil, []tap.Sink{byExtension(first), byExtension(second)}); (err != nil) != want {
			t.Errorf("sinks %s: %v", pair, err)
		}
	}
	wantError(t, tap.CheckOverlaps([]tap.Source{byExtension("-"), byExtension("-")}, nil), "standard input")
	link(t, "../out.csv", "data/linked.csv")
	wantRefused(t, listed(t, jobOf(tap.Files("out.csv", csv.Scheme())), "data"), "overlaps")
}
