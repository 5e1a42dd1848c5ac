package weir_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
)

// chain binds flows that each copy one file of a folder to another.
type chain struct {
	*testing.T
	folder string
}

func newChain(t *testing.T) chain {
	c := chain{t, t.TempDir()}
	if err := os.WriteFile(filepath.Join(c.folder, "in"), []byte("word\n"+strings.Repeat("weir\n", 400)), 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

// flow has the name of the file that it writes, and calls each for every record.
func (c chain) flow(from, to string, each func() error, options ...weir.Option) *weir.Flow {
	pipe := weir.NewPipe("in")
	if each != nil {
		pipe = pipe.Each(op.Check(func(struct{ Word string }) error { return each() }))
	}
	file := func(name string) *tap.FileTap { return tap.Files(filepath.Join(c.folder, name), csv.Scheme()) }
	flow, err := weir.Bind(append(options, weir.Name(to), weir.Source("in", file(from)), weir.Sink(pipe, file(to)))...)
	if err != nil {
		c.Fatal(err)
	}
	return flow
}

func (c chain) cascade(flows ...*weir.Flow) *weir.Cascade {
	cascade, err := weir.NewCascade(flows...)
	if err != nil {
		c.Fatal(err)
	}
	return cascade
}

// run checks how the flows end, and that there is an error if and only if one did not succeed.
func (c chain) run(ctx context.Context, cascade *weir.Cascade, want string) error {
	c.Helper()
	stats, err := cascade.Run(ctx)
	var ends []string
	for _, flow := range stats.Flows {
		ends = append(ends, flow.Name+" "+string(flow.Status))
	}
	fails := strings.Contains(want, "failed") || strings.Contains(want, "blocked")
	if got := strings.Join(ends, ", "); got != want || (err != nil) != fails || (stats.Status == weir.Failed) != fails {
		c.Fatalf("got %s (%s, %v), want %s", got, stats.Status, err, want)
	}
	return err
}

func TestListenersHearOfEachCascadeFlowAndStep(t *testing.T) {
	c, broken := newChain(t), errors.New("broken")
	var heard []string
	hear := func(words ...any) { heard = append(heard, strings.TrimSpace(fmt.Sprintln(words...))) }
	own := weir.Listen(weir.Listener{FlowEnded: func(s weir.Stats) { hear("a wrote", s.Written) }})
	cascade := c.cascade(c.flow("b", "c", nil), c.flow("a", "b", func() error { return broken }), c.flow("in", "a", nil, own))
	cascade.Listeners = []weir.Listener{{
		CascadeStarted: func(s weir.CascadeStats) { hear("cascade", s.Status, s.Flows[0].Status) },
		CascadeEnded:   func(s weir.CascadeStats) { hear("cascade", s.Status) },
		FlowStarted:    func(s weir.Stats) { hear(s.Name, s.Status, filepath.Base(s.Reason)) },
		FlowEnded:      func(s weir.Stats) { hear(s.Name, s.Status, errors.Is(s.Err, broken)) },
		StepStarted:    func(flow string, s weir.StepStats) { hear("step of", flow, s.Status) },
		StepEnded:      func(flow string, s weir.StepStats) { hear("step of", flow, s.Status, s.Nodes[0].Out) },
	}}
	if err := c.run(t.Context(), cascade, "a done, b failed, c blocked"); !errors.Is(err, broken) || !strings.HasPrefix(err.Error(), "b: ") {
		t.Errorf("the error is %v", err)
	}
	want := []string{
		"cascade running pending",
		"a running a does not exist", "step of a running", "step of a done 400", "a done false", "a wrote 400",
		"b running its logic cannot be compared with an earlier run's", "step of b running", "step of b failed 0", "b failed true",
		"c blocked false", "cascade failed",
	}
	if !slices.Equal(heard, want) {
		t.Errorf("heard\n%s", strings.Join(heard, "\n"))
	}
}

func TestIndependentFlowsRunSideBySide(t *testing.T) {
	c := newChain(t)
	var both sync.WaitGroup
	both.Add(2)
	meet := func() func() error {
		return sync.OnceValue(func() error {
			both.Done()
			both.Wait()
			return nil
		})
	}
	cascade := c.cascade(c.flow("in", "a", meet(), weir.Workers(1)), c.flow("in", "b", meet(), weir.Workers(1)))
	cascade.Workers = 2
	_ = c.run(t.Context(), cascade, "a done, b done")
}

func TestFlowsShareTheWorkers(t *testing.T) {
	c := newChain(t)
	var working atomic.Int32
	work := func() error {
		defer working.Add(-1)
		busy := working.Add(1)
		if runtime.Gosched(); busy > 2 {
			return fmt.Errorf("%d workers are busy", busy)
		}
		return nil
	}
	var flows []*weir.Flow
	for _, name := range []string{"a", "b", "c", "d"} {
		flows = append(flows, c.flow("in", name, work, weir.Workers(2), weir.SplitSize(100)))
	}
	_ = c.run(t.Context(), c.cascade(flows...), "a done, b done, c done, d done")
}

func TestOnlyFlowsThatMayRunTogetherDivideTheMemory(t *testing.T) {
	c := newChain(t)
	cascade := c.cascade(c.flow("in", "a", nil), c.flow("a", "b", nil), c.flow("a", "c", nil), c.flow("a", "d", nil))
	shares := map[string]int64{}
	cascade.Memory, cascade.Listeners = 60<<20, []weir.Listener{{FlowStarted: func(s weir.Stats) {
		shares[s.Name] = cascade.Flows()[s.Name[0]-'a'].Memory() >> 20
	}}}
	if _ = c.run(t.Context(), cascade, "a done, b done, c done, d done"); fmt.Sprint(shares) != "map[a:60 b:20 c:20 d:20]" {
		t.Errorf("at first the shares are %v", shares)
	}
	clear(shares)
	if err := os.Remove(filepath.Join(c.folder, "b")); err != nil {
		t.Fatal(err)
	}
	if _ = c.run(t.Context(), cascade, "a skipped, b done, c skipped, d skipped"); fmt.Sprint(shares) != "map[b:60]" {
		t.Errorf("beside flows that are up to date, the shares are %v", shares)
	}
}

func TestCancellingACascadeStartsNoMoreAndLeavesNothing(t *testing.T) {
	c := newChain(t)
	ctx, cancel := context.WithCancel(t.Context())
	cascade := c.cascade(c.flow("in", "a", func() error { cancel(); return nil }), c.flow("in", "b", nil))
	cascade.AtOnce = 1
	err := c.run(ctx, cascade, "a failed, b blocked")
	if left, _ := os.ReadDir(c.folder); !errors.Is(err, context.Canceled) || len(left) != 1 {
		t.Errorf("the run gave %v, and left %v", err, left)
	}
	if err := c.run(ctx, cascade, "a blocked, b blocked"); !errors.Is(err, context.Canceled) {
		t.Errorf("a run that was cancelled before it began gave %v", err)
	}
}

func TestClosuresCountOnlyIfTheyArePure(t *testing.T) {
	c, nothing := newChain(t), func() error { return nil }
	cascadeOf := func(version string) *weir.Cascade {
		return c.cascade(c.flow("in", "a", nothing), c.flow("in", "b", nothing, weir.Pure("")), c.flow("in", "c", nothing, weir.Pure(version)))
	}
	_ = c.run(t.Context(), cascadeOf("1"), "a done, b done, c done")
	_ = c.run(t.Context(), cascadeOf("1"), "a done, b skipped, c skipped")
	_ = c.run(t.Context(), cascadeOf("2"), "a done, b skipped, c done")
}

func TestSkipStrategies(t *testing.T) {
	c := newChain(t)
	always := func(context.Context, *weir.Flow, string) (string, error) { return "it always runs", nil }
	cascade := c.cascade(c.flow("in", "a", nil, weir.Skip(always)), c.flow("a", "b", nil, weir.Skip(weir.SkipIfSinksExist)))
	_ = c.run(t.Context(), cascade, "a done, b done")
	_ = c.run(t.Context(), cascade, "a done, b skipped")
	if verdicts, err := cascade.Stale(t.Context()); err != nil || verdicts[0].Reason != "it always runs" || !verdicts[1].Inherited {
		t.Errorf("the staleness is %v, %v", verdicts, err)
	}
	cascade.Skip = func(_ context.Context, _ *weir.Flow, stale string) (string, error) { return stale, nil }
	_ = c.run(t.Context(), cascade, "a skipped, b done")
	cascade.Skip = func(context.Context, *weir.Flow, string) (string, error) { return "", errors.New("no verdict") }
	_ = c.run(t.Context(), cascade, "a failed, b blocked")
}

func TestStatsReachEachElementAndCanBePolled(t *testing.T) {
	const count = 20000
	var flow *weir.Flow
	var midway weir.Stats
	pipe := weir.NewPipe("numbers").Each(op.Check(func(r struct{ N int64 }) error {
		if r.N == count/2 {
			midway = flow.Stats()
		}
		return nil
	})).Each(op.Where("key < 500")).Each(op.Counter("low")).Sort("key", "word")
	folder := t.TempDir()
	flow, err := weir.Connect(
		weir.Source("numbers", numberFile(t, count, 0, 1000)), weir.Sink(pipe, tap.Files(folder+"/out.csv", csv.Scheme())),
		weir.Trap("*", tap.Files(folder+"/bad.csv", csv.Scheme())), weir.Workers(1), weir.SplitSize(16<<10), weir.Memory(64<<10), weir.Temp(folder))
	if err != nil {
		t.Fatal(err)
	}
	stats, err := flow.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if p := midway.Progress; midway.Status != weir.Running || midway.Read < count/2 || midway.Read == count || p.Bytes < p.Total/3 || p.Bytes == p.Total {
		t.Errorf("halfway, the flow was %s, and had read %d records and %+v", midway.Status, midway.Read, p)
	}
	node := stats.Steps[0].Nodes[0]
	if stats.Progress.Bytes != stats.Progress.Total || node.Started.Before(stats.Started) || node.Ended.After(stats.Ended) || node.Counters["low"] != 9998 ||
		node.In != count || node.Out != 9998 || node.Spilled != stats.Spilled {
		t.Errorf("the flow ended with %+v", stats)
	}
	var got []string
	for _, e := range node.Elements {
		got = append(got, fmt.Sprint(e.Kind, " ", e.In, " ", e.Out, " ", e.Lost, " ", e.Spilled > 0))
	}
	want := "read 20000 19998 2 false, check 19998 19998 0 false, filter 19998 9998 0 false, counter 9998 9998 0 false, sort 9998 9998 0 true, write 9998 9998 0 false"
	if strings.Join(got, ", ") != want {
		t.Errorf("the elements are %s", strings.Join(got, ", "))
	}
}
