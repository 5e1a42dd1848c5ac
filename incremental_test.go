//go:build unix

package weir_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme/lines"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
)

// numberLog writes a line for each number, in two halves so that readers meet unended lines.
type numberLog struct {
	t    *testing.T
	path string

	mutex   sync.Mutex
	file    *os.File
	written int
}

func (l *numberLog) reopen() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.file.Close()
	var err error
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644); err != nil {
		l.t.Error(err)
	}
}

func (l *numberLog) write() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.written++
	for _, half := range []string{"request ", strconv.Itoa(l.written) + "\n"} {
		if _, err := l.file.WriteString(half); err != nil {
			l.t.Error(err)
		}
		time.Sleep(50 * time.Microsecond)
	}
}

// repeat calls do until the function that it returns is called.
func repeat(do func()) (stop func()) {
	var group sync.WaitGroup
	stopped := make(chan struct{})
	group.Go(func() {
		for {
			select {
			case <-stopped:
				return
			default:
				do()
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		group.Wait()
	})
}

func connectLog(t *testing.T, folder string) *weir.Flow {
	flow, err := weir.Connect(
		weir.Source("log", tap.Files(folder+"/app.log*", lines.Scheme(), tap.Incremental())),
		weir.Sink(weir.NewPipe("log"), tap.Files(folder+"/out/", lines.Scheme(), tap.Mode(tap.Append))),
	)
	if err != nil {
		t.Fatal(err)
	}
	return flow
}

func (l *numberLog) wantEachOnce() {
	l.t.Helper()
	parts, _ := filepath.Glob(filepath.Dir(l.path) + "/out/part-*")
	times := make([]int, l.written)
	for _, part := range parts {
		content, err := os.ReadFile(part)
		if err != nil {
			l.t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			var n int
			if _, err := fmt.Sscanf(line, "request %d\n", &n); err != nil || n < 1 || n > l.written {
				l.t.Fatalf("the sink has the line %q", line)
			}
			times[n-1]++
		}
	}
	if at := slices.IndexFunc(times, func(n int) bool { return n != 1 }); at >= 0 {
		l.t.Fatalf("the sink has line %d of %d %d times", at+1, l.written, times[at])
	}
	l.t.Logf("%d lines in %d parts", l.written, len(parts))
}

func TestAConnectedFlowTakesWhatIsNewEachTime(t *testing.T) {
	log := &numberLog{t: t, path: t.TempDir() + "/app.log"}
	log.reopen()
	defer log.file.Close()
	log.write()
	first, second := connectLog(t, filepath.Dir(log.path)), connectLog(t, filepath.Dir(log.path))
	for _, flow := range []*weir.Flow{first, second, first} {
		if stats, err := flow.Run(t.Context()); err != nil || stats.Read != 1 {
			t.Fatalf("read %d records, %v", stats.Read, err)
		}
		log.wantEachOnce()
		log.write()
	}
}

// A log is written all the time, and rotated both between runs and while they go on.
func TestLogrotate(t *testing.T) {
	logrotate := os.Getenv("WEIR_TEST_LOGROTATE")
	if logrotate == "" {
		t.Skip("run it with dev/with logrotate")
	}
	for _, options := range []string{
		"create,compress,delaycompress", "create,compress", "copytruncate,compress", "copytruncate", "create,compress,delaycompress,dateext,dateformat -%s",
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			log := &numberLog{t: t, path: folder + "/app.log"}
			log.reopen()
			defer func() { log.file.Close() }()
			config := fmt.Sprintf("%q {\nrotate 3\n%s\n}\n", log.path, strings.ReplaceAll(options, ",", "\n"))
			if err := errors.Join(os.WriteFile(folder+"/config", []byte(config), 0o644), os.Chmod(folder, 0o755)); err != nil {
				t.Fatal(err)
			}
			rotate := func() {
				if strings.Contains(options, "dateext") {
					time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1020 * time.Millisecond))) // Names must differ.
				}
				// Without delaycompress, logrotate itself loses what is written while it works.
				pauses := !strings.Contains(options, "delaycompress")
				if pauses {
					log.mutex.Lock()
				}
				if said, err := exec.CommandContext(t.Context(), logrotate, "--force", "--state", folder+"/state", folder+"/config").CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, said)
				}
				if pauses {
					log.file.Close()
					log.file, _ = os.OpenFile(log.path, os.O_WRONLY|os.O_APPEND, 0)
					log.mutex.Unlock()
				} else {
					log.reopen()
				}
			}
			log.write()
			flow := connectLog(t, folder)
			run := func(rotating bool) {
				if _, err := flow.Run(t.Context()); err != nil && (!rotating || !errors.Is(err, store.ErrChanged)) {
					t.Error(err)
				}
			}
			stopWriting := repeat(log.write)
			for round := range 8 {
				run(false)
				stopRunning := func() {}
				if round%2 == 1 {
					stopRunning = repeat(func() { run(true) })
				}
				rotate()
				stopRunning()
				if round == 4 {
					rotate()
				}
			}
			stopWriting()
			run(false)
			log.wantEachOnce()
			if rotations, _ := filepath.Glob(log.path + "?*"); len(rotations) != 3 {
				t.Errorf("the rotations are %q", rotations)
			}
		})
	}
}

func TestAJoinMayOnlyLookUpAnOrdinarySource(t *testing.T) {
	folder := t.TempDir()
	log, lookup := weir.NewPipe("log"), weir.NewPipe("lookup")
	for _, c := range []struct {
		left, right *weir.Pipe
		kind        plan.JoinKind
		refused     bool
	}{
		{log, lookup, weir.InnerJoin, false},
		{log, lookup, weir.LeftJoin, false},
		{log, lookup, weir.AntiJoin, false},
		{log, lookup, weir.RightJoin, true},
		{log, lookup, weir.OuterJoin, true},
		{lookup, log, weir.RightJoin, false},
		{lookup, log, weir.SemiJoin, false},
		{lookup, log, weir.LeftJoin, true},
		{lookup, log, weir.AntiJoin, true},
		{lookup, lookup.Join(log, weir.On{By: []string{"line"}}), weir.InnerJoin, false},
		{log, lookup.Join(log, weir.On{By: []string{"line"}, Kind: weir.LeftJoin}), weir.InnerJoin, false},
	} {
		_, err := weir.Bind(
			weir.Source("log", tap.Files(folder+"/app.log", lines.Scheme(), tap.Incremental())),
			weir.Source("lookup", tap.Files(folder+"/lookup.txt", lines.Scheme())),
			weir.Sink(c.left.Join(c.right, weir.On{By: []string{"line"}, Kind: c.kind}), tap.Files(folder+"/out/", lines.Scheme(), tap.Mode(tap.Append))),
		)
		if (err != nil) != c.refused || err != nil && !strings.Contains(err.Error(), `"lookup" again`) {
			t.Errorf("the %s join of %s with %s gave %v", c.kind, c.left.Name(), c.right.Name(), err)
		}
	}
}
