package remotetest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/scheme/parquet"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// copyRecords runs a flow that takes its records from one tap to another.
func copyRecords(t *testing.T, from tap.Source, to tap.Sink, options ...weir.Option) (weir.Status, error) {
	flow, err := weir.Bind(append(options, weir.Source("in", from), weir.Sink(weir.NewPipe("in"), to))...)
	Must(t, err)
	stats, err := flow.Run(t.Context())
	return stats.Status, err
}

func wantRun(t *testing.T, want weir.Status, from tap.Source, to tap.Sink, options ...weir.Option) {
	t.Helper()
	if got, err := copyRecords(t, from, to, options...); got != want || err != nil {
		t.Fatalf("the flow ended as %s with %v, want %s", got, err, want)
	}
}

// input stores rows of the fields id and day, and returns a source of them.
func input(t *testing.T, folder store.Location, name string, rows ...string) tap.Source {
	s, err := folder.Store(t.Context())
	Must(t, err)
	file := folder.At(folder.Path + "/" + name)
	Must(t, store.WriteFile(t.Context(), s, file.Path, []byte("id,day\n"+strings.Join(rows, "\n")+"\n")))
	return tap.Files(file.String(), csv.Scheme())
}

func wantRows(t *testing.T, url string, want ...string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rows.csv")
	wantRun(t, weir.Done, tap.Files(url, csv.Scheme()), tap.Files(file, csv.Scheme()))
	content, err := os.ReadFile(file)
	Must(t, err)
	got := strings.Fields(string(content))[1:]
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Fatalf("%s holds %d rows (%.80s), want %d (%.80s)", url, len(got), strings.Join(got, " "), len(want), strings.Join(want, " "))
	}
}

// versions lists every file below a folder, hidden ones too.
func versions(t *testing.T, folder store.Location) map[string]string {
	s, err := folder.Store(t.Context())
	Must(t, err)
	infos, err := s.List(t.Context(), folder.Path)
	Must(t, err)
	found := map[string]string{}
	for _, info := range infos {
		if info.Kind == store.Folder {
			maps.Copy(found, versions(t, folder.At(info.Path)))
		} else {
			found[info.Path] = info.Version
		}
	}
	return found
}

func TestModes(t *testing.T) {
	for mode, want := range map[tap.WriteMode][]string{
		tap.Replace:           {"3,tue", "4,wed"},
		tap.ReplacePartitions: {"1,mon", "3,tue", "4,wed"},
		tap.Append:            {"1,mon", "2,tue", "3,tue", "4,wed"},
		tap.Keep:              {"1,mon", "2,tue"},
	} {
		t.Run(string(mode), func(t *testing.T) {
			onEachStore(t, func(t *testing.T, folder store.Location) {
				first, second := input(t, folder, "first.csv", "1,mon", "2,tue"), input(t, folder, "second.csv", "3,tue", "4,wed")
				out := tap.Files(folder.String()+"/out/", csv.Scheme(), tap.Partition("day"), tap.Mode(mode))
				wantRun(t, weir.Done, first, out)
				wantRun(t, weir.Skipped, first, out)
				if mode == tap.Keep {
					_, err := copyRecords(t, second, out)
					WantError(t, err, "already exists")
				} else {
					wantRun(t, weir.Done, second, out)
				}
				wantRows(t, folder.String()+"/out", want...)
			})
		})
	}
}

func TestOnlyAChangeMakesAFlowStale(t *testing.T) {
	onEachStore(t, func(t *testing.T, folder store.Location) {
		in, out := input(t, folder, "in.csv", "1,mon"), tap.Files(folder.String()+"/out.csv", csv.Scheme())
		wantRun(t, weir.Done, in, out)
		wantRun(t, weir.Skipped, in, out)
		input(t, folder, "in.csv", "2,mon")
		wantRun(t, weir.Done, in, out)
		input(t, folder, "out.csv", "3,mon")
		wantRun(t, weir.Done, in, out)
		wantRows(t, folder.String()+"/out.csv", "2,mon")
	})
}

func TestFailedRunLeavesNoTrace(t *testing.T) {
	onEachStore(t, func(t *testing.T, folder store.Location) {
		good, bad := input(t, folder, "good.csv", "1,mon"), input(t, folder, "bad.csv", "2,tue", "3,wed,extra")
		out := tap.Files(folder.String()+"/out/", csv.Scheme())
		wantRun(t, weir.Done, good, out)
		before := versions(t, folder)
		_, err := copyRecords(t, bad, out, weir.SplitSize(4))
		WantError(t, err, folder.String()+"/bad.csv")
		if after := versions(t, folder); !maps.Equal(before, after) {
			t.Fatalf("the store held %v, and now holds %v", before, after)
		}
	})
}

func TestSecondRunIsRefused(t *testing.T) {
	onEachStore(t, func(t *testing.T, folder store.Location) {
		in, out := input(t, folder, "in.csv", "1,mon"), tap.Files(folder.String()+"/out/", csv.Scheme())
		first, err := tap.Begin(t.Context(), tap.Job{Name: "nightly", Sinks: []tap.Sink{out}})
		Must(t, err)
		_, err = copyRecords(t, in, out)
		WantError(t, err, "is locked", "nightly")
		Must(t, first.Close())
		wantRun(t, weir.Done, in, out)
	})
}

func TestFromHDFSToS3AndBack(t *testing.T) {
	cluster, bucket := Folder(t, "hdfs"), Folder(t, "s3")
	rows := make([]string, 100_000) // Several blocks and parts.
	for i := range rows {
		rows[i] = fmt.Sprintf("%0200d,day%d", i, i%3)
	}
	in := input(t, cluster, "in.csv", rows...)
	wantRun(t, weir.Done, in, tap.Files(bucket.String()+"/copy.csv", csv.Scheme()))
	wantRun(t, weir.Done, tap.Files(bucket.String()+"/*.csv", csv.Scheme()), tap.Files(bucket.String()+"/days/", parquet.Scheme(), tap.Partition("day")))
	wantRun(t, weir.Done, tap.Files(bucket.String()+"/days", parquet.Scheme()), tap.Files(cluster.String()+"/back.csv", csv.Scheme()))
	wantRows(t, cluster.String()+"/back.csv", rows...)
}
