package jvm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/enginetest"
	"github.com/weir/weir/internal/engine/jvm"
)

const (
	secret         = "a secret of the toy"
	memory         = 200 << 20
	doomedVariable = "TOY_DOOMED_DRIVER"
)

// subject is an engine under test. The real ones need dev/with NAME, which sets WEIR_TEST_NAME.
type subject struct {
	open engine.Open
	// properties make it try twice.
	properties map[string]string
	mapReduce  bool
}

var subjects = map[string]subject{
	"processes": {open: enginetest.Processes},
	"spark":     {open: jvm.Spark},
	"hadoop":    {jvm.Hadoop, map[string]string{"mapreduce.map.maxattempts": "2", "mapreduce.reduce.maxattempts": "2"}, true},
	"tez":       {open: jvm.Tez, properties: map[string]string{"tez.am.task.max.failed.attempts": "2"}},
}

func eachSubject(t *testing.T, test func(t *testing.T, name string, s subject)) {
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			if name != "processes" && os.Getenv("WEIR_TEST_"+strings.ToUpper(name)) == "" {
				t.Skip("needs dev/with " + name)
			}
			test(t, name, s)
		})
	}
}

func settings(properties map[string]string) engine.Settings {
	self, _ := os.Executable()
	return engine.Settings{Name: "toy", Worker: self, Properties: properties, Secrets: map[string]string{"TOY_SECRET": secret}, Memory: memory}
}

func (s subject) session(t *testing.T, properties map[string]string) engine.Session {
	session, err := s.open(t.Context(), settings(properties))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}

func stage(name string, partitions, splits int) engine.Stage {
	s := engine.Stage{Name: name, Partitions: partitions}
	for i := range splits {
		s.Splits = append(s.Splits, engine.Split{Data: fmt.Append(nil, name, i), Hosts: []string{"localhost"}})
	}
	return s
}

func scripted(s script, stages []engine.Stage, edges ...engine.Edge) engine.Job {
	s.Edges = edges
	for _, stage := range stages {
		s.Partitions = append(s.Partitions, stage.Partitions)
	}
	payload, _ := json.Marshal(s)
	return engine.Job{Name: "toy: " + string(s.Mishap), Payload: payload, Stages: stages, Edges: edges}
}

func mapAndReduce(s script) engine.Job {
	return scripted(s, []engine.Stage{stage("map", 0, 2), stage("reduce", 1, 0)}, engine.Edge{From: 0, To: 1})
}

func oneTask(s script) engine.Job { return scripted(s, []engine.Stage{stage("alone", 0, 1)}) }

// widest has every shape that the engine allows.
func (s subject) widest() engine.Job {
	stages := []engine.Stage{stage("left", 0, 2), stage("right", 1, 0), stage("join", 2, 0), stage("other: a/b", 1, 0)}
	edges := []engine.Edge{{From: 1, To: 2}, {From: 0, To: 2, Broadcast: true}, {From: 0, To: 3}, {From: 1, To: 2}, {From: 0, To: 2}}
	if !s.mapReduce {
		stages = append(stages, stage("mixed", 1, 1))
		edges = append(edges, engine.Edge{From: 2, To: 4}, engine.Edge{From: 1, To: 4, Broadcast: true})
	}
	return scripted(script{Padding: 1<<20 + 1}, stages, edges...)
}

// succeeds runs a job, and checks that each task heard each block once and in order.
func succeeds(t *testing.T, session engine.Session, job engine.Job) {
	id, latest := "", map[[2]int][]byte{}
	job.OnStart = func(started, _ string) { id = started }
	job.OnReport = func(stage, index int, report []byte) { latest[[2]int{stage, index}] = report }
	reports, err := session.Run(t.Context(), job)
	if err != nil {
		t.Error(err)
		return
	}
	var attempts []string
	for s, stage := range job.Stages {
		for index := range stage.Tasks() {
			var got story
			if err := json.Unmarshal(reports[s][index], &got); err != nil || !bytes.Equal(reports[s][index], latest[[2]int{s, index}]) {
				t.Errorf("task %d of %s last reported %q: %v", index, stage.Name, latest[[2]int{s, index}], err)
			}
			want := story{Attempt: got.Attempt, Secret: secret, Memory: memory, Heard: due(job, s, index)}
			if index >= stage.Partitions {
				want.Split = string(stage.Splits[index-stage.Partitions].Data)
			}
			if fmt.Sprint(got) != fmt.Sprint(want) || !regexp.MustCompile(`^[\w-]+$`).MatchString(got.Attempt) || slices.Contains(attempts, got.Attempt) {
				t.Errorf("task %d of %s reports\n%+v, want\n%+v", index, stage.Name, got, want)
			}
			attempts = append(attempts, got.Attempt)
		}
	}
	if id == "" {
		t.Error("the job has no id")
	}
}

func due(job engine.Job, stage, index int) (labels []string) {
	for e, edge := range job.Edges {
		if edge.To == stage && (edge.Broadcast || index < job.Stages[stage].Partitions) {
			for n := range job.Stages[edge.From].Tasks() * blocksEach {
				labels = append(labels, label(e, n/blocksEach, n%blocksEach))
			}
		}
	}
	return labels
}

func attemptsIn(folder string) int {
	marks, _ := filepath.Glob(filepath.Join(folder, "attempt-*"))
	return len(marks)
}

// firstAttempt waits for the victim's first attempt, and returns its process.
func firstAttempt(t *testing.T, folder string) int {
	return enginetest.AwaitProcess(t, filepath.Join(folder, "first"))
}

func TestConformance(t *testing.T) {
	eachSubject(t, func(t *testing.T, name string, s subject) {
		session := s.session(t, s.properties)
		if session.Slots() < 1 {
			t.Errorf("%d slots", session.Slots())
		}
		t.Run("blocks", func(t *testing.T) { succeeds(t, session, s.widest()) })
		t.Run("permanent error", func(t *testing.T) {
			_, err := session.Run(t.Context(), oneTask(script{Mishap: permanentError}))
			if failure, is := errors.AsType[*engine.Failure](err); !is || !failure.Permanent || string(failure.Detail) != "\x00\x01\xff" {
				t.Error(err)
			}
		})
		t.Run("killed worker", func(t *testing.T) {
			succeeds(t, session, mapAndReduce(script{Mishap: firstDies, Folder: t.TempDir()}))
		})
		t.Run("cancel", func(t *testing.T) {
			folder := t.TempDir()
			ctx, cancel := context.WithCancel(t.Context())
			ended := make(chan error, 1)
			go func() {
				_, err := session.Run(ctx, oneTask(script{Mishap: firstHangs, Folder: folder}))
				ended <- err
			}()
			defer cancel()
			enginetest.Await(t, "the job to begin", func() bool { return attemptsIn(folder) > 0 || len(ended) > 0 })
			if len(ended) > 0 {
				t.Fatal(<-ended)
			}
			worker := firstAttempt(t, folder)
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
			enginetest.AwaitExit(t, worker)
		})
		if testing.Short() {
			return
		}
		t.Run("side by side", func(t *testing.T) {
			for _, which := range []string{"one", "other"} {
				t.Run(which, func(t *testing.T) {
					t.Parallel()
					succeeds(t, session, oneTask(script{}))
				})
			}
		})
		t.Run("constant error", func(t *testing.T) {
			folder := t.TempDir()
			_, err := session.Run(t.Context(), oneTask(script{Mishap: constantError, Folder: folder}))
			if failure, is := errors.AsType[*engine.Failure](err); !is || failure.Message != string(constantError) || attemptsIn(folder) < 2 {
				t.Errorf("after %d attempts: %v", attemptsIn(folder), err)
			}
		})
		t.Run("unread blocks", func(t *testing.T) {
			if _, err := session.Run(t.Context(), mapAndReduce(script{Mishap: readsNothing, Victim: 1, Padding: 4 << 20})); err != nil {
				t.Error(err)
			}
		})
		if name == "processes" {
			return
		}
		t.Run("crash", func(t *testing.T) {
			_, err := session.Run(t.Context(), oneTask(script{Mishap: constantCrash, Folder: t.TempDir()}))
			if want := "the worker of task 0 of alone ended with status 2: panic: in the toy"; err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	})
}

func eachClusterAtLength(t *testing.T, test func(t *testing.T, name string, s subject)) {
	eachSubject(t, func(t *testing.T, name string, s subject) {
		if testing.Short() || name == "processes" {
			t.Skip("a long test of real clusters")
		}
		test(t, name, s)
	})
}

func TestAWorkerForAnotherSystem(t *testing.T) {
	eachClusterAtLength(t, func(t *testing.T, _ string, s subject) {
		foreign := settings(s.properties)
		foreign.Worker = filepath.Join(t.TempDir(), "worker")
		if err := os.WriteFile(foreign.Worker, []byte("\x7fELF\x00\x00"), 0o755); err != nil {
			t.Fatal(err)
		}
		session, err := s.open(t.Context(), foreign)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		if _, err := session.Run(t.Context(), oneTask(script{})); err == nil || !strings.Contains(err.Error(), "name such a build with -D weir.worker=FILE") {
			t.Error(err)
		}
	})
}

func TestKilledDriver(t *testing.T) {
	eachClusterAtLength(t, func(t *testing.T, name string, _ subject) {
		folder, temp := t.TempDir(), t.TempDir()
		driver := exec.Command(settings(nil).Worker, folder)
		driver.Env, driver.Stderr = append(os.Environ(), doomedVariable+"="+name, "TMPDIR="+temp), os.Stderr
		if err := driver.Start(); err != nil {
			t.Fatal(err)
		}
		worker := firstAttempt(t, folder)
		if err := driver.Process.Kill(); err != nil || driver.Wait() == nil {
			t.Fatal("the driver was not killed: ", err)
		}
		enginetest.AwaitExit(t, worker)
		enginetest.Await(t, "the session's folder to go", func() bool {
			left, _ := filepath.Glob(filepath.Join(temp, "weir-bridge-*"))
			return len(left) == 0
		})
	})
}

func doomedDriver(name string) {
	session, err := subjects[name].open(context.Background(), settings(nil))
	if err == nil {
		_, err = session.Run(context.Background(), oneTask(script{Mishap: firstHangs, Folder: os.Args[1]}))
	}
	panic(err)
}
