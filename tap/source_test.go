package tap_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// rows receives records as JSON values with commas between them.
type rows []string

func (r *rows) Batch(b *tuple.Batch) error {
	for row := range b.Len {
		var line []byte
		for _, c := range b.Columns {
			line = append(text.AppendJSON(line, c, row), ',')
		}
		*r = append(*r, string(line[:len(line)-1]))
	}
	return nil
}

func (r *rows) Reject(place tuple.Place, raw string, reason error) error {
	*r = append(*r, fmt.Sprintf("%s %s: %v", place, raw, reason))
	return nil
}

func (*rows) Count(string, int64) {}

// readRows returns the names of a source's fields, and then its records.
func readRows(ctx context.Context, source tap.Source, conditions ...string) ([]string, error) {
	var query tap.Query
	for _, condition := range conditions {
		query.Conditions = append(query.Conditions, expr.From(condition))
	}
	listing, err := source.List(ctx, query)
	if err != nil {
		return nil, err
	}
	input, err := listing.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	splits, err := input.Splits(ctx, scheme.Request{Used: slices.Repeat([]bool{true}, len(input.Fields())), BatchSize: 100})
	if err != nil {
		return nil, err
	}
	defer splits.Close()
	got := rows{strings.Join(input.Fields().Names(), ",")}
	for err == nil {
		var split scheme.Split
		if split, err = splits.Next(ctx); err == io.EOF {
			return got, nil
		} else if err == nil {
			err = split.Read(ctx, &got)
		}
	}
	return got, err
}

func wantRows(t *testing.T, source tap.Source, want string, conditions ...string) {
	t.Helper()
	got, err := readRows(t.Context(), source, conditions...)
	if must(t, err); strings.Join(got, " ") != want {
		t.Fatalf("%s gives %.300s, want %.300s", source, strings.Join(got, " "), want)
	}
}

func byExtension(path string, declared ...tuple.Declaration) *tap.FileTap {
	return tap.FilesByExtension(path, func(extension string) (scheme.Scheme, error) {
		switch extension {
		case ".csv":
			return csv.Scheme(csv.Options{Fields: declared}), nil
		case ".log":
			return lines.Scheme(), nil
		}
		return nil, fmt.Errorf("no format for %q", extension)
	})
}

func TestPaths(t *testing.T) {
	inFolder(t, "in/a.csv", "v\na", "in/x/b.CSV", "v\nb", "in/x/y/c.csv", "v\nc", "in/_tmp/d.csv", "v\nd", "in/.e.csv", "v\ne",
		"odd [1]/f [2].csv", "v\nf", "logs/w.log", "new", "logs/w.log.1", "old")
	link(t, "..", "in/x/loop")
	for path, want := range map[string]string{
		"in": `v "a" "b" "c"`, "./in/": `v "a" "b" "c"`, "in/*.csv": `v "a"`, "in/**/*.csv": `v "a" "c"`, "in/*/y": `v "c"`,
		"**/[!a-b].csv": `v "c"`, "in/_tmp": `v "d"`, "in/_*/*": `v "d"`, "in/.e.csv": `v "e"`, "in/**": `v "a" "b" "c"`,
		"odd [1]/f [2].csv": `v "f"`, "odd [1]/*.csv": `v "f"`, "logs/w.log*": `line "new" "old"`,
	} {
		wantRows(t, byExtension(path), want)
	}
	wantRows(t, tap.Files("in/x/y", csv.Scheme(), tap.Paths("in/**/*.csv"), tap.FileField("from")), `v,from "c","in/x/y/c.csv" "a","in/a.csv"`)
	for _, path := range []string{"absent.csv", "in/*.tsv", "absent/*", "in/a.csv/*"} {
		if _, err := readRows(t.Context(), byExtension(path)); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gives %v", path, err)
		}
	}
	_, err := readRows(t.Context(), byExtension("."))
	wantError(t, err, "in/a.csv", "logs/w.log", "different formats")
	_, err = readRows(t.Context(), tap.Files("in", csv.Scheme(), tap.FileField("v")))
	wantError(t, err, "fileField")
	link(t, "gone.csv", "in/dangling.csv")
	_, err = readRows(t.Context(), byExtension("in"))
	wantError(t, err, "dangling.csv")
}

func TestKeyValueFolders(t *testing.T) {
	inFolder(t, "s/week=9/shop=a%2Fb/broken.csv.gz", "not an archive", "s/week=10/shop=007/a.csv", "shop,v\nhidden,x",
		"s/week=11/shop=__HIVE_DEFAULT_PARTITION__/a.csv", "v\ny", "s/week=11/shop=/a.csv", "v\nz", "bad/week=soon/a.csv", "v,w\n1,2")
	source := byExtension("s", tuple.Declare("Week", tuple.Int))
	wantRows(t, source, `v,Week,shop "x",10,"007" "z",11,"" "y",11,null`, "Week >= 10", `v != "x"`)
	wantRows(t, source, `v,Week,shop "x",10,"007" "z",11,""`, `shop != "a/b"`)
	wantRows(t, source, `v,Week,shop`, "Week > 11")
	wantRows(t, byExtension("s/week=10"), `v,shop "x","007"`)
	_, err := readRows(t.Context(), source, "Week < 10 || v == nil")
	wantError(t, err, "broken.csv.gz")

	got, err := readRows(t.Context(), byExtension("bad", tuple.Declare("week", tuple.Int)), "week > 1")
	must(t, err)
	wantError(t, errors.New(got[1]), "a.csv:2 1\t2", "week", "soon")
	put(t, "bad/top.csv", "v,w,week\n1,2,3")
	_, err = readRows(t.Context(), byExtension("bad"))
	wantError(t, err, "top.csv", "week")
}

func gzipped(content string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(w, content)
	w.Close()
	return packed.String()
}

func TestArchives(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil)
	long := strings.Repeat(strings.Repeat("x", 999)+"\n", 2000)
	for extension, pack := range map[string]func(string) string{
		".GZ": gzipped, ".zst": func(s string) string { return string(encoder.EncodeAll([]byte(s), nil)) },
	} {
		name, whole := "a.log"+extension, pack("one\ntw")+pack("")+pack("o\n")
		inFolder(t, name, whole, "none.log"+extension, "")
		wantRows(t, byExtension("."), `line "one" "two"`)
		put(t, name, pack(long))
		got, err := readRows(t.Context(), byExtension(name))
		if must(t, err); len(got) != 2001 {
			t.Fatalf("%s has %d lines", name, len(got)-1)
		}
		for _, cut := range []string{whole[:1], whole[:5], whole[:len(whole)-1], pack(long)[:len(pack(long))-5], "plain text, and no archive"} {
			put(t, name, cut)
			_, err := readRows(t.Context(), byExtension(name))
			wantError(t, err, name)
		}
	}
}

func TestFileThatChangesAfterListing(t *testing.T) {
	inFolder(t, "a.csv", "id,note,group\n1,a,b\n")
	listing, err := tap.Files("a.csv", typed()).List(t.Context(), tap.Query{})
	must(t, err)
	put(t, "a.csv", "id,note,group\n1,a,b\n2,c,d\n")
	records, err := taptest.ReadListing(t.Context(), listing, taptest.Reading{})
	must(t, err)
	wantEqual(t, records, taptest.Record{ID: 1, Note: "a", Group: "b"})
	put(t, "a.csv", "id,note,group\n")
	_, err = taptest.ReadListing(t.Context(), listing, taptest.Reading{})
	wantError(t, err, "a.csv", "changed")
}

func pipeToStandardInput(t *testing.T) *os.File {
	r, w, err := os.Pipe()
	must(t, err)
	original := os.Stdin
	t.Cleanup(func() { os.Stdin = original; w.Close(); r.Close() })
	os.Stdin = r
	return w
}

func TestStandardInputIsReplayed(t *testing.T) {
	const count = 6000
	w, value := pipeToStandardInput(t), strings.Repeat("x", 1000)
	go func() {
		_, _ = w.WriteString(strings.Repeat(`{"a":"`+value+`"}`+"\n", count) + `{"late":1}`)
		w.Close()
	}()
	wantRows(t, tap.Files("-", jsonl.Scheme()), "a,late "+strings.Repeat(`"`+value+`",null `, count)+"null,1")
}

func TestWaitForStandardInputIsCancelled(t *testing.T) {
	w := pipeToStandardInput(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = w.WriteString(strings.Repeat("line\n", 100_000))
		cancel()
	}()
	if _, err := readRows(ctx, tap.Files("-", lines.Scheme())); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestOwnFiles(t *testing.T) {
	inFolder(t)
	write(t, jobOf(tap.Files("one.jsonl", jsonl.Scheme()), tap.Files("parts/", csv.Scheme(), tap.Partition("note"))))
	wantRows(t, tap.Files("one.jsonl", jsonl.Scheme()), "id,note,group")
	wantRows(t, byExtension("parts"), "id,group,note")
	wantRows(t, byExtension("parts/*/*.csv"), "id,group,note")

	nulls := tuple.NewBatch(taptest.Fields(), nil)
	for _, c := range nulls.Columns {
		nulls.Len = 1
		c.ResetNull(1)
	}
	for sink, sources := range map[string][]string{"d/one.csv": {"d/one.csv", "d", "d/*.csv"}, "many/": {"many", "m*/*.csv"}} {
		if faults := publishBatch(t, tap.Files(sink, csv.Scheme()), taptest.Fields(), nulls); len(faults) > 0 {
			t.Fatal(faults)
		}
		for _, source := range sources {
			wantRows(t, byExtension(source), "id,note,group null,null,null")
		}
	}
}
