package search

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/plan/internal/joins"
)

const conductVariable = "WEIR_TEST_PLANNER"

// TestMain makes the test binary a planner if the environment gives it a conduct.
func TestMain(m *testing.M) {
	conduct := os.Getenv(conductVariable)
	if conduct == "" {
		os.Exit(m.Run())
	}
	if err := behave(conduct); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func behave(conduct string) error {
	ctx := context.Background()
	switch conduct {
	case "honest":
		return Serve(ctx, os.Stdin, os.Stdout)
	case "hangs":
		time.Sleep(time.Hour)
	case "dies":
		fmt.Print(`{"version": 1, "order"`)
		return io.ErrNoProgress
	case "greets":
		fmt.Println("Welcome")
		return Serve(ctx, os.Stdin, os.Stdout)
	case "floods":
		for {
			if _, err := os.Stdout.Write(make([]byte, 1<<16)); err != nil {
				return err
			}
		}
	}
	var r request
	if err := json.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return err
	}
	proved, err := r.validate()
	if err != nil {
		return err
	}
	if conduct == "trespasses" {
		r.Part = (r.Part + 1) % r.Planners
	}
	found := explore(ctx, r.Problem, proved, r.part(), r.Budget)
	if conduct == "idles" {
		found.order = r.part().example(r.Problem.links())
	}
	a, err := r.answer(ctx, proved, found)
	if err != nil {
		return err
	}
	switch conduct {
	case "forges":
		a.Proof.Steps[1].Hash = a.Proof.Steps[0].Hash
	case "boasts":
		a.Cost /= 2
	case "swaps":
		a.Order = joins.Join(found.order.Right, found.order.Left).String()
	}
	return json.NewEncoder(os.Stdout).Encode(a)
}

func gridOf(planners int, conductOf func(number int) string) Grid {
	return Grid{Planners: planners, Patience: time.Hour, Command: func(ctx context.Context, number int) *exec.Cmd {
		process := exec.CommandContext(ctx, os.Args[0])
		process.Env = append(os.Environ(), conductVariable+"="+conductOf(number), "GORACE=atexit_sleep_ms=0", "GOMAXPROCS=1")
		return process
	}}
}

func TestAGridFindsWhatOnePlannerDoes(t *testing.T) {
	p, written := randomProblem(0, "snowflake", 14)
	want := p.cost(explore(t.Context(), p, written, nil, DefaultBudget).order)
	for conduct, complaint := range map[string]string{
		"honest": "", "hangs": "has not answered", "dies": "exit status 1", "greets": "not an answer", "floods": "too long",
		"forges": `step 2 ("reorder-joins") is wrong`, "boasts": "its plan costs", "swaps": "not one of its plan",
		"trespasses": "outside its part", "idles": "dearer than",
	} {
		t.Run(conduct, func(t *testing.T) {
			g := gridOf(3, func(number int) string {
				if number == 2 {
					return conduct
				}
				return "honest"
			})
			if conduct == "hangs" {
				g.Patience = 300 * time.Millisecond
			}
			var warnings []string
			g.Warn = func(err error) { warnings = append(warnings, err.Error()) }
			found, parts := g.explore(t.Context(), p, written, DefaultBudget)
			if parts != 3 || !found.finished || !isClose(p.cost(found.order), want) {
				t.Errorf("%d parts gave %+v at %g, but one planner finds %g", parts, found, p.cost(found.order), want)
			}
			blamed := slices.ContainsFunc(warnings, func(w string) bool {
				return strings.Contains(w, "planner 2 failed") && strings.Contains(w, "goes to another") && strings.Contains(w, complaint)
			})
			if blamed != (complaint != "") || conduct != "hangs" && len(warnings) > min(len(complaint), 1) {
				t.Errorf("the warnings are %q", warnings)
			}
		})
	}
}

func TestTheMasterSearchesAPartThatNoPlannerDoes(t *testing.T) {
	p, written := randomProblem(1, "star", 7)
	g, warnings := gridOf(2, func(int) string { return "dies" }), 0
	g.Warn = func(error) { warnings++ }
	found, _ := g.explore(t.Context(), p, written, DefaultBudget)
	if want := explore(t.Context(), p, written, nil, DefaultBudget); !isClose(p.cost(found.order), p.cost(want.order)) || warnings != 2*attemptsOnPart {
		t.Errorf("got %s after %d warnings, want %s", found.order, warnings, want.order)
	}
}

func TestCancellingEndsThePlanners(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, written := randomProblem(1, "star", 7)
	g := gridOf(2, func(int) string {
		time.AfterFunc(50*time.Millisecond, cancel)
		return "hangs"
	})
	g.Warn = func(err error) { t.Error(err) }
	if found, _ := g.explore(ctx, p, written, DefaultBudget); found.finished {
		t.Error("it claims to have finished")
	}
}

func exchange(t testing.TB) (r *request, sent, answered []byte) {
	p, written := randomProblem(2, "cycles", 5)
	r = &request{Version: protocolVersion, Problem: p, Proved: written.String(), Planners: 2, Budget: 100}
	sent, err := json.Marshal(r)
	var out bytes.Buffer
	if err == nil {
		err = Serve(t.Context(), bytes.NewReader(sent), &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r, sent, out.Bytes()
}

func FuzzServe(f *testing.F) {
	_, sent, _ := exchange(f)
	f.Add(sent)
	f.Add([]byte(`{"version": 1}`))
	f.Fuzz(func(t *testing.T, sent []byte) {
		var r request
		var out bytes.Buffer
		if json.Unmarshal(sent, &r) == nil && r.Budget > 1000 || Serve(t.Context(), bytes.NewReader(sent), &out) != nil {
			return
		}
		if _, err := r.check(t.Context(), out.Bytes()); err != nil {
			t.Errorf("an honest answer was refused: %v", err)
		}
	})
}

func FuzzCheck(f *testing.F) {
	r, _, answered := exchange(f)
	f.Add(answered)
	f.Fuzz(func(t *testing.T, answered []byte) {
		if found, err := r.check(t.Context(), answered); err == nil && found.order.Tables != joins.Every(len(r.Problem.Tables)) {
			t.Errorf("%s was accepted", found.order)
		}
	})
}

// BenchmarkGrid includes starting the planners, and verifying their answers.
func BenchmarkGrid(b *testing.B) {
	p, written := randomProblem(0, "clique", 14)
	for _, planners := range []int{0, 1, 2, 3} {
		b.Run(fmt.Sprint(planners), func(b *testing.B) {
			for b.Loop() {
				gridOf(planners, func(int) string { return "honest" }).explore(b.Context(), p, written, DefaultBudget)
			}
		})
	}
}
