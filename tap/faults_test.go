package tap_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/taptest"
)

var storeKinds = []string{"disk", "objects"}

// scene is a job of two sinks, one file and a partitioned folder, that has been run once unless it is the first.
type scene struct {
	*hooked
	t    *testing.T
	url  string
	mode tap.WriteMode
	// old and fresh are the IDs in the file and then in the folder, before and after the next run.
	old, fresh string
}

func newScene(t *testing.T, kind string, mode tap.WriteMode) *scene {
	s := &scene{t: t, mode: mode, old: "[1 2] [1 2]"}
	s.hooked, s.url = newHooked(t, kind)
	s.fresh = map[tap.WriteMode]string{
		tap.Replace: "[5 6] [5 6]", tap.Keep: "[5 6] [5 6]", tap.ReplacePartitions: "[5 6] [1 5 6]", tap.Append: "[5 6] [1 2 5 6]",
	}[mode]
	if mode == tap.Keep {
		s.old = "[] []"
	} else {
		write(t, s.job("old"), 1, 2)
	}
	return s
}

func (s *scene) job(batch string) tap.Job {
	job := jobOf(tap.Files(s.url+"/one.csv", typed()), tap.Files(s.url+"/parts/", typed(), tap.Partition("group"), tap.Mode(s.mode)))
	job.Params = map[string]string{"batch": batch}
	return job
}

func (s *scene) runFresh() error {
	_, err := run(s.t.Context(), s.job("fresh"), taptest.Records(5, 2))
	return err
}

func (s *scene) seen() string {
	return fmt.Sprint(ids(s.t, s.url+"/one.csv"), ids(s.t, s.url+"/parts"))
}

// recoverAlone is a run of another flow, which has only one of the sinks.
func (s *scene) recoverAlone(sink int) {
	path := []string{"/one.csv", "/parts/"}[sink]
	tx, err := tap.Begin(s.t.Context(), jobOf(tap.Files(s.url+path, typed())))
	must(s.t, err)
	must(s.t, tx.Close())
}

func (s *scene) parts() (count int) {
	for _, name := range tree(s.t, s.url+"/parts") {
		count += strings.Count(name, "/part-")
	}
	return count
}

// check is for the state after a run that was hindered at a point, and ended with err.
func (s *scene) check(point int64, err error) {
	t := s.t
	seen := s.seen()
	switch {
	case seen != s.old && seen != s.fresh:
		t.Fatalf("point %d: readers see %s, want %s or %s", point, seen, s.old, s.fresh)
	case err == nil && seen != s.fresh:
		t.Fatalf("point %d: the run succeeded, but readers see %s", point, seen)
	}
	// Each part file has one record.
	parts := len(ids(t, s.url+"/parts"))
	if slices.Contains(tree(t, s.url), "parts/_SUCCESS") && s.parts() != parts && s.parts() != 2 {
		t.Fatalf("point %d: _SUCCESS is beside a mix: %q", point, tree(t, s.url))
	}
	for i := range 2 {
		if s.recoverAlone((int(point/2) + i) % 2); s.seen() != seen {
			t.Fatalf("point %d: recovery turned %s into %s", point, seen, s.seen())
		}
	}
	if wantNoLitter(t, s.url); s.parts() != parts {
		t.Fatalf("point %d: a part is left over: %q", point, tree(t, s.url))
	}
	skipped, err := run(t.Context(), s.job("fresh"), taptest.Records(5, 2))
	if must(t, err); s.seen() != s.fresh || skipped != (seen == s.fresh) {
		t.Fatalf("point %d: after %s, the next run (skipped: %v) gives %s, want %s", point, seen, skipped, s.seen(), s.fresh)
	}
}

func eachPoint(t *testing.T, crash bool) {
	for _, kind := range storeKinds {
		for _, mode := range []tap.WriteMode{tap.Replace, tap.Keep, tap.ReplacePartitions, tap.Append} {
			if mode != tap.Replace && (kind == "disk" || !crash || testing.Short()) || kind == "disk" && testing.Short() {
				continue // The modes differ only in their journals.
			}
			t.Run(kind+" "+string(mode), func(t *testing.T) {
				t.Parallel()
				outcomes := map[string]bool{}
				for point, reached := int64(1), true; reached; point++ {
					s := newScene(t, kind, mode)
					s.onlyChanges = crash || kind == "disk" // A read that fails is the same in any store.
					s.onlyBefore = crash && (kind == "disk" || mode != tap.Replace)
					disarm := s.at(point, crash, func() error { return errInjected })
					err := s.runFresh()
					if reached = disarm(); err != nil {
						wantError(t, err, errInjected.Error())
						outcomes[s.seen()] = true
					}
					s.check(point, err)
				}
				if len(outcomes) != 2 {
					t.Fatalf("the faults led only to %v", outcomes)
				}
			})
		}
	}
}

func TestEachCallFails(t *testing.T) { eachPoint(t, false) }

func TestCrashAtEachCall(t *testing.T) { eachPoint(t, true) }

// crashOnceCommitted leaves a commit with only its first mark.
func crashOnceCommitted(t *testing.T) *scene {
	s := newScene(t, "objects", tap.Replace)
	disarm := s.at(1, true, func() error {
		for name := range s.Store.(*objects).all() {
			if strings.Contains(name, "/committed-") {
				return errInjected
			}
		}
		return nil
	})
	wantError(t, s.runFresh(), "next run")
	disarm()
	return s
}

func TestCrashAtEachCallOfRecovery(t *testing.T) {
	for point, reached := int64(1), true; reached; point++ {
		s := crashOnceCommitted(t)
		s.onlyChanges = true
		disarm := s.at(point, true, func() error { return errInjected })
		_ = s.runFresh()
		reached = disarm()
		s.check(point, nil)
	}
}

func TestReaderFollowsFilesThatRecoveryMoves(t *testing.T) {
	s := crashOnceCommitted(t)
	stale, err := tap.Status(t.Context(), s.job("fresh"))
	if must(t, err); !strings.Contains(stale, "not complete") {
		t.Fatalf("the job is stale because %q", stale)
	}
	listing, err := tap.Files(s.url+"/parts/group=*/*.csv", typed()).List(t.Context(), tap.Query{})
	must(t, err)
	s.recoverAlone(1)
	records, err := taptest.ReadListing(t.Context(), listing, taptest.Reading{})
	must(t, err)
	wantEqual(t, records, taptest.Records(5, 2)...)
}

func TestCommitAtEachCallOfAListing(t *testing.T) {
	for _, path := range []string{"/parts", "/*ts"} {
		for point, reached := int64(1), true; reached; point++ {
			s := newScene(t, "objects", tap.Replace)
			disarm := s.at(point, false, s.runFresh)
			listing, err := tap.Files(s.url+path, typed()).List(t.Context(), tap.Query{})
			reached = disarm()
			must(t, err)
			records, err := taptest.ReadListing(t.Context(), listing, taptest.Reading{})
			if err != nil {
				wantError(t, err, "replaced after the source was listed")
			} else if !slices.Equal(records, taptest.Records(1, 2)) && !slices.Equal(records, taptest.Records(5, 2)) {
				t.Fatalf("%s, point %d: read %v", path, point, records)
			}
		}
	}
}

func TestSinksInTwoStoresShareOneCommitPoint(t *testing.T) {
	for point, reached := int64(1), true; reached; point++ {
		_, here := newHooked(t, "objects")
		far, there := newHooked(t, "objects")
		job := jobOf(tap.Files(here+"/a.csv", typed()), tap.Files(there+"/b/", typed()))
		disarm := far.at(point, true, func() error { return errInjected })
		_, _ = run(t.Context(), job, taptest.Records(1, 2))
		reached = disarm()
		wantEqual(t, ids(t, here+"/a.csv"), ids(t, there+"/b")...)
	}
}
