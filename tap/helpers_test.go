package tap_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/taptest"
	"github.com/weir/weir/tuple"
)

var declarations = []tuple.Declaration{tuple.Declare("id", tuple.Int), tuple.Declare("note", tuple.String), tuple.Declare("group", tuple.String)}

// typed is CSV of the suite's records.
func typed() scheme.Scheme { return csv.Scheme(csv.Options{Fields: declarations}) }

// The tests make little garbage each, thousands of times, and the collector would otherwise run all the time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(1000)
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

func wantEqual[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// inFolder makes a working directory of files, given as names and contents in turn.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	put(t, files...)
}

func put(t testing.TB, files ...string) {
	t.Helper()
	for pair := range slices.Chunk(files, 2) {
		must(t, os.MkdirAll(filepath.Dir(pair[0]), 0o777))
		must(t, os.WriteFile(pair[0], []byte(pair[1]), 0o666))
	}
}

func link(t *testing.T, target, name string) {
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}

// tree lists all files and folders below a path or URL, hidden ones too.
func tree(t *testing.T, folder string) (names []string) {
	t.Helper()
	location, err := store.Parse(folder)
	must(t, err)
	s, err := location.Store(t.Context())
	must(t, err)
	infos, err := s.List(t.Context(), location.Path)
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	for _, info := range infos {
		name := filepath.Base(info.Path)
		if names = append(names, name); info.Kind == store.Folder {
			for _, inner := range tree(t, folder+"/"+name) {
				names = append(names, name+"/"+inner)
			}
		}
	}
	return slices.Sorted(slices.Values(names))
}

// ids returns the IDs of a path's records, which are none if it is missing.
func ids(t *testing.T, path string) (found []int64) {
	t.Helper()
	records, err := taptest.Read(t.Context(), tap.Files(path, typed()), taptest.Reading{})
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	for _, r := range records {
		found = append(found, r.ID)
	}
	return found
}

type records = []taptest.Record

// run does what the engine does with a job, and writes the same records to each sink and trap.
func run(ctx context.Context, job tap.Job, given records) (skipped bool, err error) {
	return runWith(ctx, job, func() (records, error) { return given, nil })
}

// runWith is run for records that are read once the job has begun.
func runWith(ctx context.Context, job tap.Job, read func() (records, error)) (skipped bool, err error) {
	tx, err := tap.Begin(ctx, job)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, tx.Close()) }()
	if tx.UpToDate() {
		return true, nil
	}
	records, err := read()
	if err != nil {
		return false, err
	}
	for i, sink := range slices.Concat(job.Sinks, job.Traps) {
		staging := taptest.Staging(1)
		staging.Trap = i >= len(job.Sinks)
		output, err := tx.Stage(ctx, sink, staging)
		if err == nil {
			err = taptest.Write(ctx, sink, output, records, 1)
		}
		if err != nil {
			return false, err
		}
	}
	return false, tx.Commit(ctx)
}

// listed returns the job with the listings of some paths.
func listed(t *testing.T, job tap.Job, paths ...string) tap.Job {
	t.Helper()
	for _, path := range paths {
		listing, err := tap.Files(path, csv.Scheme()).List(t.Context(), tap.Query{})
		must(t, err)
		job.Listings = append(slices.Clip(job.Listings), listing)
	}
	return job
}

// write runs a job that must not be skipped, with records of those IDs.
func write(t *testing.T, job tap.Job, ids ...int) {
	t.Helper()
	var records []taptest.Record
	for _, id := range ids {
		records = append(records, taptest.Records(id, 1)...)
	}
	skipped, err := run(t.Context(), job, records)
	if must(t, err); skipped {
		t.Fatal("the job was skipped")
	}
}

func wantSkipped(t *testing.T, job tap.Job) {
	t.Helper()
	stale, err := tap.Status(t.Context(), job)
	must(t, err)
	skipped, err := run(t.Context(), job, nil)
	if must(t, err); !skipped || stale != "" {
		t.Fatalf("the job is not up to date: %q", stale)
	}
}

func wantRefused(t *testing.T, job tap.Job, words ...string) {
	t.Helper()
	_, err := run(t.Context(), job, taptest.Records(900, 3))
	wantError(t, err, words...)
}

func wantNoLitter(t *testing.T, url string) {
	t.Helper()
	for _, name := range tree(t, url) {
		if strings.Contains(name, ".weir-") && !strings.HasSuffix(name, ".weir-manifest") {
			t.Fatalf("%s is left over", name)
		}
	}
}

func jobOf(sinks ...tap.Sink) tap.Job { return tap.Job{Name: "test", Logic: "first", Sinks: sinks} }
