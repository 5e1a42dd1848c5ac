package tap_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// follower runs a job that appends the folder "in", and shows what each run is given.
type follower struct {
	t      *testing.T
	url    string
	job    tap.Job
	source tap.Source
	// places puts each record's file and line before it.
	places bool
	fields tuple.Fields
	// beforeReading is called once a run has decided what to take.
	beforeReading func()
	got           []string
}

func newFollower(t *testing.T, s scheme.Scheme, files ...string) *follower {
	f := &follower{t: t, url: quickFolder(t, files...), source: tap.Files("in", s, tap.Incremental())}
	f.job = jobOf(tap.Files(f.url+"/out/", typed(), tap.Mode(tap.Append)))
	return f
}

func (f *follower) run() (skipped bool, err error) {
	ctx, job := f.t.Context(), f.job
	listing, err := f.source.List(ctx, tap.Query{})
	if err != nil {
		return false, err
	}
	f.got, job.Listings = nil, append([]tap.Listing{listing}, job.Listings...)
	return runWith(ctx, job, func() (records, error) {
		if f.beforeReading != nil {
			f.beforeReading()
		}
		return nil, f.read(ctx, listing)
	})
}

func (f *follower) read(ctx context.Context, listing tap.Listing) error {
	input, err := listing.Open(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	f.fields = input.Fields()
	splits, err := input.Splits(ctx, scheme.Request{Used: slices.Repeat([]bool{true}, len(f.fields)), BatchSize: 2})
	if err != nil {
		return err
	}
	for err == nil {
		var split scheme.Split
		if split, err = splits.Next(ctx); err == nil {
			err = split.Read(ctx, f)
		}
	}
	if err == io.EOF {
		err = nil
	}
	return errors.Join(err, splits.Close())
}

func (f *follower) Batch(b *tuple.Batch) error {
	for row := range b.Len {
		var values []string
		if f.places {
			values = append(values, path.Base(b.Locate(row).String()))
		}
		for _, c := range b.Columns {
			if values = append(values, "null"); !c.IsNull(row) {
				values[len(values)-1] = string(text.Append(nil, c, row))
			}
		}
		f.got = append(f.got, strings.Join(values, " "))
	}
	return nil
}

func (f *follower) Reject(place tuple.Place, raw string, _ error) error {
	f.got = append(f.got, fmt.Sprintf("%s bad %s", path.Base(place.String()), raw))
	return nil
}

func (f *follower) Count(string, int64) {}

// takes runs the job, which must be given just those records, and then be up to date.
func (f *follower) takes(want ...string) {
	f.t.Helper()
	_, err := f.run()
	must(f.t, err)
	wantEqual(f.t, slices.Sorted(slices.Values(f.got)), slices.Sorted(slices.Values(want))...)
	if skipped, err := f.run(); !skipped || err != nil {
		f.t.Fatalf("the next run was given %q, %v", f.got, err)
	}
}

func (f *follower) fails(words ...string) {
	f.t.Helper()
	_, err := f.run()
	wantError(f.t, err, words...)
}

func add(t testing.TB, name, content string) {
	t.Helper()
	w, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	must(t, err)
	_, err = w.WriteString(content)
	must(t, errors.Join(err, w.Close()))
}

func contentOf(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

// age makes files over a minute old, each time by another amount.
func age(t *testing.T, names ...string) {
	for _, name := range names {
		setTime(t, name, time.Now().Add(-time.Hour))
	}
}

// play follows a script, in which a line is a command and its words, and "|" ends a line of a file.
func (f *follower) play(script string) {
	t := f.t
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(script, "; ", "\n"))) {
		t.Log(strings.TrimSpace(line))
		words := strings.Fields(line)
		name := func(i int) string { return "in/" + words[i] }
		content := strings.ReplaceAll(strings.Join(words[min(2, len(words)):], " "), "|", "\n")
		switch words[0] {
		case "put":
			put(t, name(1), content)
		case "add":
			add(t, name(1), content)
		case "mv":
			must(t, os.Rename(name(1), name(2)))
		case "cp":
			put(t, name(2), contentOf(t, name(1)))
		case "rm":
			must(t, os.Remove(name(1)))
		case "ln":
			link(t, words[1], name(2))
		case "age":
			age(t, name(1))
		case "pack":
			put(t, name(1)+".gz", gzipped(contentOf(t, name(1))))
		case "halfpack":
			packed := gzipped(contentOf(t, name(1)))
			put(t, name(1)+".gz", packed[:len(packed)-9])
		case "takes":
			f.takes(words[1:]...)
		case "fails":
			f.fails(words[1:]...)
		default:
			t.Fatalf("unknown command %q", words[0])
		}
	}
}

func TestIncrementalFollowsFiles(t *testing.T) {
	for name, script := range map[string]string{
		"growth and new files": `put log a|; takes a; add log b|; put more c|; takes b c; age log; takes`,
		"rename":               `put log a|; takes a; add log b|; mv log log.1; put log c|; takes b c; add log.1 d|; takes d`,
		"copytruncate":         `put log a|; takes a; add log b|; cp log log.1; put log c|d|e|; takes b c d e`,
		"compression":          `put log a|; takes a; add log b|; pack log; mv log.gz log.1.gz; put log; takes b; add log c|; takes c`,
		"delayed compression": `put log a|; takes a; mv log log.1; put log b|; takes b; add log.1 c|
			pack log.1; rm log.1; mv log.1.gz log.2.gz; mv log log.1; put log d|; takes c d`,
		"the oldest is dropped":       `put log.1 a|; put log b|; takes a b; mv log log.1; put log c|; takes c`,
		"dropped for an unseen one":   `put log.1 a|; put log; takes a; add log b|; cp log log.1; put log; age log; takes b`,
		"two rotations":               `put log.1 a|; put log b|; takes a b; mv log log.2; put log.1 c|; put log d|; takes c d`,
		"between copy and truncation": `put log a|; takes a; add log b|; cp log log.1; takes b; put log c|; takes c`,
		"written to after the copy":   `put log a|; takes a; cp log log.1; add log b|; takes b; put log c|; takes c`,
		"half copied":                 `put log a|b|; takes a b; put log.1 a|; takes; add log.1 b|; put log c|; takes c`,
		"copied with a line waiting":  `put log a|b; takes a; cp log log.1; takes; add log c|; takes bc; put log; age log.1; takes`,
		"while it is compressed":      `put log.1 a|; takes a; halfpack log.1; takes; pack log.1; takes; rm log.1; takes`,
		"compressed before any run":   `put log.1 a|; pack log.1; takes a; rm log.1; takes`,
		"unpacked again":              `put log.1 a|; pack log.1; rm log.1; takes a; put log.1 a|; takes; rm log.1.gz; takes`,
		"the same start":              `put log a|; takes a; mv log log.1; put log a|b|; takes a b`,
		"the same as a dropped one":   `put log.1 a|; put log b|; takes a b; mv log log.1; put log a|c|; takes a c`,
		"the same in two files":       `put x a|; put y a|; takes a a; add y b|; put z c|; takes b c`,
		"a copy of an unchanged file": `put x a|; age x; takes a; cp x y; takes a`,
		"a copy of one that grows":    `put x a|; takes a; cp x y; add x b|; takes b`,
		"names swapped":               `put x a|; put y b|; takes a b; mv x z; mv y x; mv z y; add x c|; takes c`,
		"replaced by a longer one":    `put x a|; takes a; put y a|b|; mv y x; takes b`,
		"away and back":               `put x a|; put y b|; takes a b; mv x .x; takes; add .x c|; mv .x z; takes c`,
		"a name used again":           `put x a|; put y b|; takes a b; rm x; takes; put x c|; takes c`,
		"empty files":                 `put x; put y; takes; rm x; put y a|; put z b|; takes a b`,
		"a link to the log":           `put x a|; ln x current; takes a; rm current; put y b|; ln y current; takes b`,
		"an unended line waits":       `put log a|b; takes a; add log c|d; takes bc; age log; takes d`,
		"and may be rewritten":        `put log a|b; takes a; put log a|c|; takes c`,
		"and is ended late":           `put log a; age log; takes a; add log |; takes; add log b; age log; takes b; add log |c|; takes c`,
		"or goes on late":             `put log a; age log; takes a; add log b|; takes b`,
		"waits in an archive too":     `put x a|b; pack x; rm x; takes a; age x.gz; takes b`,
		"rewritten":                   `put log a|b|; takes a b; put log a|c|d|; fails in/log rewritten; mv log other; takes a c d`,
		"truncated":                   `put log a|; takes a; put log; fails in/log rewritten; put log.1 a|b|; takes b`,
		"a rotation is edited":        `put log.1 a|b|; put log c|; takes a b c; put log.1 b|; fails in/log.1 rewritten`,
	} {
		t.Run(name, func(t *testing.T) { newFollower(t, lines.Scheme()).play(script) })
	}
}

func TestIncrementalWaitsToSeeWhetherACopyIsTruncated(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "a\n", "in/log.1", "a\n")
	setTime(t, "in/log.1", time.Now().Add(-1900*time.Millisecond))
	f.takes("a", "a")
}

func TestIncrementalKeepsLinesAndOffsets(t *testing.T) {
	f := newFollower(t, lines.Scheme(lines.Options{Offset: "at"}), "in/log", "\uFEFFa\r\nb")
	f.places = true
	age(t, "in/log")
	f.takes("log:1 3 a", "log:2 6 b")
	add(t, "in/log", "\r\nc\r\n")
	f.takes("log:3 9 c")
	f.play("add log d|; pack log; rm log")
	f.takes("log.gz:4 12 d")
}

func TestIncrementalDecodes(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "\xff\xfe\xe4\x00\n\x00b")
	f.takes("ä")
	add(t, "in/log", "\x00\n\x00")
	f.takes("b")
}

func TestIncrementalCSV(t *testing.T) {
	f := newFollower(t, csv.Scheme(), "in/a", "k,v\n1,\"two\n", "in/b", "k,", "in/c", "k,v\n")
	f.places = true
	f.takes()
	wantEqual(t, f.fields.Names(), "k", "v")
	f.play("add a lines\"|2|3,\"x|; add b v|4,y|; rm c")
	f.takes("a:2 1 two\nlines", "a:4 bad 2", "b:2 4 y")
	f.play("add a 5,z\"|; put c v,k|w,6|")
	f.takes("a:5 3 x\n5,z", "c:2 6 w")
	f.play("add c u,7|")
	f.takes("c:3 7 u")
}

func TestIncrementalFieldsAreThoseOfAllRecords(t *testing.T) {
	f := newFollower(t, jsonl.Scheme(), "in/a", `{"n":1.5,"s":"x","i":1}`+"\n")
	f.takes("1.5 x 1")
	add(t, "in/a", `{"new":true,"i":0.5,"n":2}`+"\n")
	f.takes("2 null 0.5 true")
	if got := f.fields; got[0].Type != tuple.Float || got[1].Type != tuple.String || got[2].Type != tuple.Float {
		t.Fatalf("the fields are %s", got)
	}

	f = newFollower(t, csv.Scheme(csv.Options{Union: true}), "in/a", "k,v\n1,2\n")
	f.takes("1 2")
	put(t, "in/b", "w,k\n3,4\n")
	f.takes("4 null 3")
}

// whole is a scheme that cannot be read from the middle.
type whole struct{ scheme.Scheme }

func TestIncrementalTakesOtherFormatsWhole(t *testing.T) {
	newFollower(t, whole{lines.Scheme()}).play(`put x a; takes a; mv x y; put z b; takes b; add y c; fails in/y grown`)
}

func TestIncrementalAndRotationInMidRun(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "a\n")
	f.beforeReading = func() { f.play("add log b|; mv log log.1; put log c|") }
	_, err := f.run()
	must(t, err)
	wantEqual(t, f.got, "a")

	f.beforeReading = func() { f.play("mv log.1 log.2; cp log log.1; put log d|e|") }
	f.fails("in/log", "changed")
	f.beforeReading = nil
	f.takes("b", "c", "d", "e")
}

func TestIncrementalListingThatAnotherRunOvertakes(t *testing.T) {
	f := newFollower(t, lines.Scheme())
	f.play("put log a|; takes a; cp log log.1; add log b|")
	early, err := f.source.List(t.Context(), tap.Query{})
	must(t, err)
	f.play("add log c|; takes b c")
	f.job.Listings = []tap.Listing{early}
	wantSkipped(t, f.job)
}

func TestIncrementalAppliesChangesOnlyToNewRecords(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "a\n", "lookup.csv", "k\n1\n")
	plain := f.job
	f.job = listed(t, plain, "lookup.csv")
	f.takes("a")
	add(t, "lookup.csv", "2\n")
	f.job = listed(t, plain, "lookup.csv")
	f.job.Logic, f.job.Force, f.job.Params = "", true, map[string]string{"day": "2"}
	f.play("takes; add log b|; takes b")
}

func TestIncrementalBesideOtherSinks(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "a\n")
	f.job.Sinks = append(f.job.Sinks, tap.Files(f.url+"/second/", typed(), tap.Mode(tap.Append)), tap.Files(f.url+"/latest.csv", typed()))
	f.play("takes a; add log b|; takes b")
	must(t, os.Remove("latest.csv"))
	f.takes()
	contentOf(t, "latest.csv")
	must(t, os.RemoveAll("second"))
	f.fails("different records", "in/log")
	must(t, os.RemoveAll("out"))
	f.takes("a", "b")

	f.job.Sinks = f.job.Sinks[2:]
	f.fails("mode append")
}

func TestIncrementalAndOrdinarySourcesTakeTurns(t *testing.T) {
	f := newFollower(t, csv.Scheme(), "in/a", "v\n1\n2")
	f.places = true
	write(t, listed(t, f.job, "in"), 1)
	f.takes()
	add(t, "in/a", "\n3\n")
	f.takes("a:4 3")
	put(t, "late.csv", "v\n4\n")
	write(t, listed(t, f.job, "late.csv"), 4)
	wantRefused(t, listed(t, f.job, "in"), "twice")
	must(t, os.Rename("late.csv", "in/late"))
	f.takes()
}

func TestOneFileInTwoIncrementalSources(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "a\n")
	other, err := tap.Files("in/l*", lines.Scheme(), tap.Incremental()).List(t.Context(), tap.Query{})
	must(t, err)
	f.job.Listings = []tap.Listing{other}
	f.fails("two incremental sources")
}

// metered counts the bytes that are read from a store.
type metered struct {
	store.Store
	bytes int
}

func (m *metered) Traits() store.Traits { return store.Traits{Parallel: 1} }

func (m *metered) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	r, err := m.Store.Open(ctx, file)
	return meteredReader{r, m}, err
}

type meteredReader struct {
	store.Reader
	meter *metered
}

func (r meteredReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.meter.bytes += n
	return n, err
}

func (r meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.Reader.ReadAt(p, offset)
	r.meter.bytes += n
	return n, err
}

func TestIncrementalDoesNotReadOldFilesAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a large input")
	}
	long := strings.Repeat("x", 1<<20)
	f := newFollower(t, lines.Scheme(), "in/log", strings.Repeat(long+"\n", 17), "in/log.1", long+"y\n")
	disk := &metered{Store: store.Local()}
	f.source = tap.Files(serve(disk, "/"+strings.SplitN(f.url, "/", 4)[3]+"/in"), lines.Scheme(), tap.Incremental())
	age(t, "in/log", "in/log.1")
	_, err := f.run()
	must(t, err)
	for _, step := range []struct {
		script string
		most   int
	}{
		{"takes", 0},
		{"mv log.1 log.2; takes", 8 << 10},
		{"pack log.2; rm log.2; age log.2.gz; takes", 100 << 10},
		{"takes", 0},
		{"add log a|b; takes a", 37 << 20},
		{"add log |; mv log log.1; takes b", 37 << 20},
	} {
		disk.bytes = 0
		if f.play(step.script); disk.bytes > step.most {
			t.Fatalf("%s: read %d bytes, want at most %d", step.script, disk.bytes, step.most)
		}
	}
	f.play("pack log.1; rm log.1; takes")
}

func TestIncrementalSeesAnEditInALargeFileThatGrows(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", strings.Repeat(strings.Repeat("x", 1<<20)+"\n", 17))
	age(t, "in/log")
	_, err := f.run()
	must(t, err)
	f.play("add log " + strings.Repeat("y", 200<<10) + "|a")
	_, err = f.run()
	must(t, err)
	log, err := os.OpenFile("in/log", os.O_WRONLY, 0)
	must(t, err)
	defer log.Close()
	edit := func(content string) {
		_, err := log.WriteAt([]byte(content), 9_000_000)
		must(t, err)
	}
	edit("z")
	f.play("add log |; fails rewritten")
	edit("x")
	f.play("takes a")
}

func TestIncrementalStateIsBounded(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/log", "")
	f.job.Traps = []tap.Sink{tap.Files(f.url+"/bad.jsonl", jsonl.Scheme())}
	for i := range 12 {
		f.play(fmt.Sprintf("add log %d|; takes %d", i, i))
		for _, name := range tree(t, "out") {
			if strings.HasPrefix(name, "part-") {
				must(t, os.Remove("out/"+name))
			}
		}
	}
	for _, name := range []string{"out/.weir-manifest", ".bad.jsonl.weir-manifest"} {
		if manifest := contentOf(t, name); strings.Count(manifest, `"stamp"`) > 2 || strings.Count(manifest, "part-") > 1 {
			t.Fatalf("%s is %s", name, manifest)
		}
	}

	gone := strings.Repeat(`{"path":"/old","length":1,"hash":"x","gone":"2020-01-01T00:00:00Z"},`, 1500)
	put(t, "out/.weir-manifest", strings.Replace(contentOf(t, "out/.weir-manifest"), `"ledger":{"files":[`, `"ledger":{"files":[`+gone, 1))
	f.takes()
	wantEqual(t, []int{strings.Count(contentOf(t, "out/.weir-manifest"), `"gone"`)}, 1000)
}

func TestReplacingAPartitionKeepsTheLedger(t *testing.T) {
	f := newFollower(t, lines.Scheme(), "in/a.log", "one\n", "mended.csv", "v\n1\n")
	in := func(mode tap.WriteMode) tap.Job {
		return jobOf(tap.Files(f.url+"/out/", typed(), tap.Partition("group"), tap.Mode(mode)))
	}
	f.job = in(tap.Append)
	f.takes("one")
	write(t, listed(t, in(tap.ReplacePartitions), "mended.csv"), 1)
	put(t, "in/b.log", "two\n")
	f.takes("two")
}
