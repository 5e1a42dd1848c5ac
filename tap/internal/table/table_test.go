package table

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func FuzzURL(f *testing.F) {
	form := Form{Scheme: "db", Port: 7, Path: "A/B"}
	for _, url := range []string{"db://h/a/b", "DB://b:1,[::1]/a/b", "db://me:word@h/a/b", "db://h:0/a/b", "db://h/a/b?x=y"} {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, url string) {
		if shown := form.Show(url); form.Show(shown) != shown || strings.ContainsAny(shown, "@?") {
			t.Errorf("%q is shown as %q, and that as %q", url, shown, form.Show(shown))
		}
	})
}

func TestRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy, wrong := errors.New("busy"), errors.New("wrong")
		try := func(answers ...error) (tries int, err error) {
			err = Retry(t.Context(), time.Minute, func(err error) bool { return errors.Is(err, busy) }, func() error {
				tries++
				return answers[min(tries, len(answers))-1]
			})
			return tries, err
		}
		if tries, err := try(busy, busy, nil); tries != 3 || err != nil {
			t.Errorf("a passing fault gave %v after %d tries", err, tries)
		}
		if tries, err := try(busy, wrong); tries != 2 || err.Error() != "wrong" {
			t.Errorf("a mistake gave %v after %d tries", err, tries)
		}
		start := time.Now()
		if _, err := try(busy); !errors.Is(err, busy) || time.Since(start) > time.Minute || time.Since(start) < 50*time.Second {
			t.Errorf("a lasting fault gave %v after %v", err, time.Since(start))
		}
	})
}

func TestLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit, start := NewLimit(1000), time.Now()
		for left := 10_000; left > 0; left -= limit.Most(left) {
			if err := limit.Wait(t.Context(), limit.Most(left)); err != nil {
				t.Fatal(err)
			}
		}
		if took := time.Since(start).Round(time.Second); took != 10*time.Second {
			t.Errorf("took %v, want 10s", took)
		}
	})
}

func TestASequenceGivesEachStampOnceAndNoneAheadOfTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stamps := NewStamps(time.Millisecond, time.Second)
		sequence, want := new(Sequence), stamps.Start
		for _, count := range []int64{1, 5000, 1} {
			if first := sequence.Take(stamps, count); first != want || first+count > time.Now().UnixMilli() {
				t.Errorf("got %d stamps from %d at %d, want them from %d", count, first, time.Now().UnixMilli(), want)
			}
			want += count
		}
	})
}

func TestHostNamesKeepTheAddresses(t *testing.T) {
	got := HostNames(t.Context(), []string{"127.0.0.2", "127.0.0.1"})
	if !slices.Equal(got[0], []string{"127.0.0.2"}) || len(got[1]) != 2 || got[1][0] != "127.0.0.1" {
		t.Errorf("got %q, want the first alone and the second with its name", got)
	}
}
