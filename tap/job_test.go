package tap_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// quickFolder is a working directory, with its URL in a store that does not wait for the disk.
func quickFolder(t *testing.T, files ...string) (url string) {
	_, url = newHooked(t, "disk")
	t.Chdir("/" + strings.SplitN(url, "/", 4)[3])
	put(t, files...)
	return url
}

func setTime(t *testing.T, name string, when time.Time) { must(t, os.Chtimes(name, when, when)) }

func TestStaleness(t *testing.T) {
	future := time.Now().Add(time.Hour)
	for reason, change := range map[string]func(job *tap.Job){
		"logic has changed": func(job *tap.Job) { job.Logic = "second" },
		"its logic has":     func(job *tap.Job) { job.Sinks = []tap.Sink{job.Sinks[2], job.Sinks[1], job.Sinks[0]} },
		"logic cannot":      func(job *tap.Job) { job.Logic = "" },
		"parameters":        func(job *tap.Job) { job.Params = map[string]string{"token": "SECRET", "b": ""} },
		"the input in has changed: 1 file has been added": func(*tap.Job) { put(t, "in/deep/b.csv", "v\n2") },
		"other names":              func(*tap.Job) { must(t, os.Rename("in/a.csv", "in/b.csv")) },
		"in/a.csv is newer":        func(*tap.Job) { setTime(t, "in/a.csv", future.Add(time.Hour)) },
		"restored":                 func(*tap.Job) { setTime(t, "in/a.csv", time.Unix(1, 0)) },
		"content has changed":      func(*tap.Job) { put(t, "in/a.csv", "v\n2"); setTime(t, "in/a.csv", future) },
		"one.csv does not exist":   func(*tap.Job) { must(t, os.Remove("one.csv")) },
		"one.csv has changed":      func(*tap.Job) { setTime(t, "one.csv", time.Unix(1, 0)) },
		"did not write":            func(*tap.Job) { put(t, ".one.csv.weir-manifest", "{") },
		"bad.jsonl does not exist": func(*tap.Job) { must(t, os.Remove("bad.jsonl")) },
		"parts/ has changed":       func(*tap.Job) { must(t, os.RemoveAll("parts/group=north")) },
		"parts/ has":               func(*tap.Job) { must(t, os.Remove("parts/_SUCCESS")) },
	} {
		url := quickFolder(t, "in/a.csv", "v\n1")
		setTime(t, "in/a.csv", future)
		job := jobOf(tap.Files(url+"/one.csv", typed()), tap.Files(url+"/parts/", typed(), tap.Partition("group")), tap.Files(url+"/two.csv", typed()))
		job.Traps, job.Params = []tap.Sink{tap.Files(url+"/bad.jsonl", jsonl.Scheme())}, map[string]string{"token": "SECRET"}
		write(t, listed(t, job, "in"), 2, 3)
		put(t, "in/.draft.csv", "v\n3")
		wantSkipped(t, listed(t, job, "in"))
		if manifest, err := os.ReadFile("parts/.weir-manifest"); err != nil || strings.Contains(string(manifest), "SECRET") {
			t.Fatalf("the manifest is %s, %v", manifest, err)
		}
		change(&job)
		stale, err := tap.Status(t.Context(), listed(t, job, "in"))
		if must(t, err); !strings.Contains(stale, reason) {
			t.Errorf("stale because %q, want %q", stale, reason)
		}
		write(t, listed(t, job, "in"), 4)
		wantEqual(t, ids(t, "parts"), 4)
	}
}

func TestAnInputThatWeirWroteAgain(t *testing.T) {
	url := quickFolder(t)
	first, second := jobOf(tap.Files(url+"/middle/", typed())), jobOf(tap.Files(url+"/out.csv", typed()))
	first.Force = true
	write(t, first, 1)
	write(t, listed(t, second, "middle"), 1)
	write(t, first, 2)
	if stale, err := tap.Status(t.Context(), listed(t, second, "middle")); err != nil || !strings.HasSuffix(stale, "weir has written it again") {
		t.Errorf("stale because %q, %v", stale, err)
	}
}

// readOnly is a store in which nothing can be locked.
type readOnly struct{ store.Store }

func (readOnly) Lock(context.Context, string, string) (store.Lock, error) {
	return nil, fs.ErrPermission
}

func TestAReadOnlyOutputCanBeUpToDate(t *testing.T) {
	disk, url := newHooked(t, "objects")
	job := jobOf(tap.Files(url+"/out/", typed()))
	write(t, job, 1)
	disk.Store = readOnly{disk.Store}
	wantSkipped(t, job)
	job.Logic = "second"
	wantRefused(t, job, "cannot write", "permission denied")
}

func TestKeep(t *testing.T) {
	url := quickFolder(t, "mine.csv", "mine")
	job := jobOf(tap.Files(url+"/out.csv", typed(), tap.Mode(tap.Keep)))
	write(t, job, 1)
	wantSkipped(t, job)
	job.Force = true
	wantRefused(t, job, "keep")
	wantRefused(t, jobOf(tap.Files(url+"/mine.csv", typed(), tap.Mode(tap.Keep))), "already exists")
}

func TestNewerAndDamagedManifests(t *testing.T) {
	url := quickFolder(t)
	job := jobOf(tap.Files(url+"/out/", typed(), tap.Mode(tap.Append)))
	write(t, job, 1)
	put(t, "out/.weir-manifest", `{"batches": "another shape", "version": 2}`)
	wantRefused(t, job, "upgrade")
	put(t, "out/.weir-manifest", `{"version":1,"run":"a","batches":[{"files":[{"name":"../victim"}]}]}`)
	wantRefused(t, job, "damaged")
	must(t, os.Remove("out/.weir-manifest"))
	wantRefused(t, job, "twice")
	wantEqual(t, ids(t, "out"), 1)
}

func TestReplacedPartitionsMakeTheirRunStale(t *testing.T) {
	url := quickFolder(t, "a.csv", "v\n1", "b.csv", "v\n2", "c.csv", "v\n3")
	job := jobOf(tap.Files(url+"/out/", typed(), tap.Partition("group"), tap.Mode(tap.ReplacePartitions)))
	write(t, listed(t, job, "a.csv"), 1, 2)
	write(t, listed(t, job, "b.csv"), 3)
	wantSkipped(t, listed(t, job, "a.csv"))
	write(t, listed(t, job, "c.csv"), 4)
	wantEqual(t, ids(t, "out"), 2, 3, 4)
	write(t, listed(t, job, "a.csv"), 1, 2)
	wantEqual(t, ids(t, "out"), 1, 2, 3)
}

func TestAppendRefusesAnyFileThatAnotherModeRead(t *testing.T) {
	for _, mode := range []tap.WriteMode{tap.Replace, tap.ReplacePartitions} {
		url := quickFolder(t, "in/a.csv", "v\n1", "in/b.csv", "v\n2", "in/c.csv", "v\n3", "d.csv", "v\n4", "e.csv", "v\n5")
		in := func(mode tap.WriteMode, path string) tap.Job {
			return listed(t, jobOf(tap.Files(url+"/out/", typed(), tap.Partition("group"), tap.Mode(mode))), path)
		}
		write(t, in(mode, "in"), 1, 2)
		wantRefused(t, in(tap.Append, "in/b.csv"), "from in/b.csv before its mode was append")

		write(t, in(tap.ReplacePartitions, "d.csv"), 4) // It leaves a part of the first run's output.
		wantRefused(t, in(tap.Append, "in/b.csv"), "from in/b.csv before its mode was append")
		write(t, in(tap.Append, "e.csv"), 3)
		wantEqual(t, ids(t, "out"), 2, 3, 4)
	}
}

func TestAppendedBatchesAndTheirTraps(t *testing.T) {
	for _, trap := range []string{"bad.csv", "bad.csv.gz", "bad/"} {
		url := quickFolder(t, "mon.csv", "v\n1\n", "tue.csv", "v\n2\n")
		job := jobOf(tap.Files(url+"/out/", typed(), tap.Mode(tap.Append)))
		job.Traps = []tap.Sink{tap.Files(url+"/"+trap, typed())}
		want := func(wanted ...int64) {
			t.Helper()
			wantEqual(t, ids(t, "out"), wanted...)
			wantEqual(t, ids(t, trap), wanted...)
		}
		write(t, listed(t, job, "mon.csv"), 1)
		write(t, listed(t, job, "tue.csv"), 2)
		wantSkipped(t, listed(t, job, "mon.csv"))
		want(1, 2)

		job.Logic = "second"
		write(t, listed(t, job, "mon.csv"), 11)
		want(2, 11)

		must(t, os.Rename("tue.csv", "moved.csv"))
		write(t, listed(t, job, "moved.csv"), 12)
		want(11, 12)

		job.Params = map[string]string{"shop": "south"}
		write(t, listed(t, job, "mon.csv"), 21)
		want(11, 12, 21)
	}
}

func TestEditedTrapKeepsItsRecords(t *testing.T) {
	url := quickFolder(t, "mon.csv", "v\n1\n", "tue.csv", "v\n2\n")
	job := jobOf(tap.Files(url+"/out/", typed(), tap.Mode(tap.Append)))
	job.Traps = []tap.Sink{tap.Files(url+"/bad.jsonl", jsonl.Scheme())}
	write(t, listed(t, job, "mon.csv"), 1)
	put(t, "bad.jsonl", `{"id":0}`)
	write(t, listed(t, job, "tue.csv"), 3)
	if got, _ := os.ReadFile("bad.jsonl"); string(got) != `{"id":0}`+"\n"+`{"id":3,"group":"north"}`+"\n" {
		t.Fatalf("the trap holds %s", got)
	}
}

func TestAppendNeverAddsDataTwice(t *testing.T) {
	rename := func(from, to string) { must(t, os.Rename(from, to)) }
	remove := func(name string) { must(t, os.RemoveAll(name)) }
	for name, c := range map[string]struct {
		change func()
		want   []int64 // none if the run is refused
	}{
		"a new file beside":    {change: func() { put(t, "in/c.csv", "v\n3\n") }},
		"a copy beside":        {change: func() { put(t, "in/c.csv", "v\n1\n") }},
		"grown":                {change: func() { put(t, "in/a.csv", "v\n1\n3\n"); remove("in/b.csv") }},
		"moved, and a new one": {change: func() { rename("in/a.csv", "in/old.csv"); put(t, "in/b.csv", "v\n3\n") }},
		"grown and packed":     {change: func() { remove("in"); put(t, "in/a.1.gz", gzipped("v\n1\n3\n")) }},
		"only some":            {change: func() { remove("in/b.csv") }},
		"packed":               {change: func() { remove("in/a.csv"); put(t, "in/a.1.gz", gzipped("v\n1\n"), "in/none", "") }, want: []int64{2}},
		"all new":              {change: func() { remove("in"); put(t, "in/b.csv", "v\n3\n") }, want: []int64{1, 2}},
		"a new start": {change: func() {
			visible, _ := filepath.Glob("out/[_p]*")
			for _, name := range visible {
				remove(name)
			}
			put(t, "in/c.csv", "v\n3\n")
		}, want: []int64{2}},
	} {
		t.Log(name)
		url := quickFolder(t, "in/a.csv", "v\n1\n", "in/b.csv", "v\n2\n", "in/header.csv", "v\n", "lookup.csv", "k\n1\n")
		job := jobOf(tap.Files(url+"/out/", typed(), tap.Mode(tap.Append)))
		write(t, listed(t, job, "in", "lookup.csv"), 1)
		c.change()
		if job = listed(t, job, "in", "lookup.csv"); c.want == nil {
			wantRefused(t, job, "incremental")
			wantEqual(t, ids(t, "out"), 1)
		} else {
			write(t, job, 2)
			wantEqual(t, ids(t, "out"), c.want...)
		}
	}
}
