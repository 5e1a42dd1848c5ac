package tap_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/scheme/jsonl"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/taptest"
)

var rotationSeeds = flag.Int("rotations", 16, "how many random histories of a log to follow")

const logHeader = "id,note,group\n"

// logRecord is CSV with a line break in quotes, so that not every line end is a place to cut.
func logRecord(id int) string { return fmt.Sprintf("%d,\"two\nlines\",north\n", id) }

// appendNew runs a job that appends what is new in url/in to url/out, and writes the same to a trap.
func appendNew(ctx context.Context, url string, how taptest.Reading) error {
	listing, err := tap.Files(url+"/in", typed(), tap.Incremental()).List(ctx, tap.Query{})
	if err != nil {
		return err
	}
	job := jobOf(tap.Files(url+"/out/", typed(), tap.Mode(tap.Append)))
	job.Traps, job.Listings = []tap.Sink{tap.Files(url+"/bad.jsonl", jsonl.Scheme())}, []tap.Listing{listing}
	_, err = runWith(ctx, job, func() (records, error) { return taptest.ReadListing(ctx, listing, how) })
	return err
}

func wantEachOnce(t *testing.T, url string, count int) {
	t.Helper()
	var want []int64
	for id := range count {
		want = append(want, int64(id+1))
	}
	wantEqual(t, ids(t, url+"/out"), want...)
	location, err := store.Parse(url + "/bad.jsonl")
	must(t, err)
	s, err := location.Store(t.Context())
	must(t, err)
	trapped, err := store.ReadFile(t.Context(), s, location.Path)
	if must(t, err); strings.Count(string(trapped), "\n") != count {
		t.Fatalf("the trap holds %s, want %d records", trapped, count)
	}
}

// rotatingLog is a writer and a rotator, which move one small step at a time.
type rotatingLog struct {
	t      *testing.T
	random *rand.Rand
	// unwritten is the rest of the latest record, and steps is the rest of a rotation.
	unwritten string
	steps     []func()
	// frozen is true while a write would be lost, between a copy's last read and the truncation.
	frozen                     bool
	written, rotations         int
	copyTruncate, packs, delay bool
}

func (l *rotatingLog) step() {
	switch choice := l.random.IntN(8); {
	case len(l.steps) > 0 && (choice < 4 || l.frozen):
		next := l.steps[0]
		l.steps = l.steps[1:]
		next()
	case choice == 0 && l.rotations < 6:
		l.planRotation()
	default:
		if l.unwritten == "" {
			l.written++
			l.unwritten = logRecord(l.written)
		}
		l.write(min(len(l.unwritten), 1+l.random.IntN(3*len(l.unwritten))))
	}
}

func (l *rotatingLog) write(n int) {
	add(l.t, "in/log", l.unwritten[:n])
	l.unwritten = l.unwritten[n:]
}

func (l *rotatingLog) then(step func()) { l.steps = append(l.steps, step) }

func (l *rotatingLog) rename(from, to string) {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		must(l.t, err)
	}
}

func (l *rotatingLog) planRotation() {
	t := l.t
	if l.rotations++; l.packs && l.delay && l.rotations > 1 {
		l.planPacking()
	}
	for n := l.rotations - 1; n >= 1; n-- {
		l.then(func() {
			l.rename(fmt.Sprint("in/log.", n), fmt.Sprint("in/log.", n+1))
			l.rename(fmt.Sprint("in/log.", n, ".gz"), fmt.Sprint("in/log.", n+1, ".gz"))
		})
	}
	if l.copyTruncate {
		l.then(func() {
			content := contentOf(t, "in/log")
			put(t, "in/log.1", content[:l.random.IntN(len(content)+1)])
		})
		l.then(func() {
			l.write(len(l.unwritten))
			add(t, "in/log.1", contentOf(t, "in/log")[len(contentOf(t, "in/log.1")):])
			l.frozen = true
		})
	} else {
		l.then(func() {
			l.write(len(l.unwritten))
			l.rename("in/log", "in/log.1")
			l.frozen = true
		})
	}
	l.then(func() {
		put(t, "in/log", logHeader)
		l.frozen = false
	})
	if l.packs && !l.delay {
		l.planPacking()
	}
}

func (l *rotatingLog) planPacking() {
	t := l.t
	l.then(func() {
		packed := gzipped(contentOf(t, "in/log.1"))
		put(t, "in/log.1.gz", packed[:l.random.IntN(len(packed))])
	})
	l.then(func() {
		add(t, "in/log.1.gz", gzipped(contentOf(t, "in/log.1"))[len(contentOf(t, "in/log.1.gz")):])
	})
	l.then(func() { must(t, os.Remove("in/log.1")) })
}

// finishCopy stands for a rotation that goes on while a run waits to see whether a log is truncated.
func (l *rotatingLog) finishCopy() {
	for len(l.steps) > 0 {
		l.step()
	}
}

// The log is written and rotated between runs and in the middle of them, and runs crash.
func TestEachRecordOnceThroughRandomRotations(t *testing.T) {
	seeds := *rotationSeeds
	if testing.Short() {
		seeds = 8
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			disk, url := newHooked(t, "disk")
			t.Chdir("/" + strings.SplitN(url, "/", 4)[3])
			put(t, "in/log", logHeader)
			random := rand.New(rand.NewPCG(uint64(seed), 6))
			l := &rotatingLog{t: t, random: random, copyTruncate: seed&1 > 0, packs: seed&2 > 0, delay: seed&4 > 0}
			for range 12 {
				for range random.IntN(9) {
					l.step()
				}
				busy, crashAt := random.IntN(2) == 0, random.IntN(350)
				disarm := disk.at(1, true, func() error {
					if crashAt--; crashAt < 0 {
						return errInjected
					}
					if busy && random.IntN(5) == 0 {
						l.step()
					}
					return nil
				})
				restore := tap.WhileAwaitingTruncation(l.finishCopy)
				err := appendNew(t.Context(), url, taptest.Reading{SplitSize: int64(random.IntN(40))})
				restore()
				if disarm(); err != nil && crashAt >= 0 && (!busy || !errors.Is(err, store.ErrChanged) && !strings.Contains(err.Error(), "run again")) {
					t.Fatal(err)
				}
				if got := ids(t, url+"/out"); len(slices.Compact(slices.Clone(got))) < len(got) {
					t.Fatalf("the sink holds %v", got)
				}
			}
			l.finishCopy()
			l.write(len(l.unwritten))
			must(t, appendNew(t.Context(), url, taptest.Reading{}))
			wantEachOnce(t, url, l.written)
		})
	}
}

// eachIncrementalPoint hinders a run that follows a rotation in an object store, or one that only notes it.
func eachIncrementalPoint(t *testing.T, crash bool) {
	for _, added := range []string{logRecord(2), ""} {
		for point, reached := int64(1), true; reached; point++ {
			h, url := newHooked(t, "objects")
			h.onlyChanges = crash
			upload := func(name, content string) {
				must(t, store.WriteFile(t.Context(), h, "/data/in/"+name, []byte(content)))
			}
			upload("log", logHeader+logRecord(1))
			must(t, appendNew(t.Context(), url, taptest.Reading{}))
			upload("log.1", logHeader+logRecord(1)+added)
			upload("log", logHeader)
			disarm := h.at(point, crash, func() error { return errInjected })
			err := appendNew(t.Context(), url, taptest.Reading{})
			if reached = disarm(); err != nil {
				wantError(t, err, errInjected.Error())
			}
			must(t, appendNew(t.Context(), url, taptest.Reading{}))
			wantEachOnce(t, url, 1+min(len(added), 1))
			wantNoLitter(t, url)
		}
	}
}

func TestEachCallOfAnIncrementalRunFails(t *testing.T) { eachIncrementalPoint(t, false) }

func TestCrashAtEachCallOfAnIncrementalRun(t *testing.T) { eachIncrementalPoint(t, true) }
