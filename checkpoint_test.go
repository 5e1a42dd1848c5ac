package weir_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/cluster/clustertest"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/op"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/values"
	"github.com/weir/weir/tuple"
)

// unchanging is a source that vouches for its records.
type unchanging struct{ tap.Source }

func (u unchanging) List(ctx context.Context, query tap.Query) (tap.Listing, error) {
	listing, err := u.Source.List(ctx, query)
	return unchangingListing{listing}, err
}

type unchangingListing struct{ tap.Listing }

func (unchangingListing) Fingerprint() string { return "always the same" }

func withCheckpoints(seed uint64) *oracle.Case {
	random, c := rand.New(rand.NewPCG(seed, 6)), oracle.Generate(seed)
	for i := range 1 + random.IntN(3) {
		if len(c.Pipes) > 0 {
			pipe := &c.Pipes[random.IntN(len(c.Pipes))]
			pipe.Steps = slices.Insert(slices.Clone(pipe.Steps), random.IntN(len(pipe.Steps)+1), oracle.Step(oracle.Checkpoint{Name: fmt.Sprint("extra ", i)}))
		}
	}
	return c
}

// Each flow is stopped after its last checkpoint and run again, and must then agree with the interpreter, which knows
// nothing of checkpoints.
func TestRestartedRandomFlowsAgreeWithTheOracle(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, connector platform.Connector) {
		cases := 16
		if connector.Distributed {
			cases = 5
		}
		checkRestarts(t, connector, cases)
	})
}

func onEachPlatform(t *testing.T, test func(*testing.T, platform.Connector)) {
	for _, connector := range []platform.Connector{local.Connector(), hadoop.Connector(), spark.Connector()} {
		t.Run(connector.Name, func(t *testing.T) { test(t, connector) })
	}
}

// runHere runs a cluster's tasks in this process.
func runHere(ctx context.Context, flow *weir.Flow, connector platform.Connector) (weir.Stats, error) {
	if connector.Distributed {
		return flow.RunInProcess(ctx, clustertest.Engine{})
	}
	return flow.Run(ctx)
}

func checkRestarts(t *testing.T, connector platform.Connector, cases int) {
	restarts := 0
	run := func(ctx context.Context, flow *weir.Flow) error {
		folder := t.TempDir()
		first, stop := context.WithCancel(ctx)
		defer stop()
		stored := map[string]bool{}
		flow.WrapSources(func(s tap.Source) tap.Source { return unchanging{s} })
		flow.With(weir.Checkpoints(folder))
		flow.With(weir.Listen(weir.Listener{StepStarted: func(_ string, step weir.StepStats) {
			if _, name, stores := strings.Cut(step.Name, "to the checkpoint"); stores {
				name, _, _ = strings.Cut(name, " (")
				stored[name] = true
			} else {
				stop()
			}
		}}))
		if _, err := runHere(first, flow, connector); first.Err() == nil {
			return err
		}
		before := len(stored)
		clear(stored)
		stats, err := runHere(ctx, flow, connector)
		left, _ := os.ReadDir(folder)
		if restarts += before; len(stored) > 0 || len(stats.Restarted) != before || err == nil && len(left) > 0 {
			return &oracle.Mismatch{Kind: fmt.Sprintf("stored %d and then %d, reused %q, and left %v", before, len(stored), stats.Restarted, left)}
		}
		return err
	}
	oracle.Checker{Cases: cases, Runs: 1, Generate: withCheckpoints, Options: []weir.Option{weir.Pure("1"), weir.Platform(connector)}, Run: run}.Test(t)
	if restarts == 0 {
		t.Error("no flow was restarted")
	}
}

func TestARestartGivesTheSameFilesOnEachPlatform(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, connector platform.Connector) {
		in, failure := numberFile(t, 3000, 7, 2000), error(nil)
		run := func(folder string, checkpoint func(*weir.Pipe, string) *weir.Pipe) (weir.Stats, string, error) {
			sorted := weir.NewPipe("numbers").Each(op.Counter("parsed")).Sort("key", "-n").Each(op.Keep("n"))
			checked := checkpoint(sorted, "sorted").Each(op.Assert("n != 9")).Named("checked").Each(op.Check(func(struct{ N int64 }) error { return failure }))
			flow, err := weir.Bind(weir.Source("numbers", in), weir.Sink(checked, tap.Files(folder+"/out.csv", csv.Scheme())),
				weir.Trap("numbers", tap.Files(folder+"/bad.csv", csv.Scheme())), weir.Platform(connector), weir.SplitSize(4<<10), weir.Memory(1<<20))
			if err != nil {
				t.Fatal(err)
			}
			stats, err := runHere(t.Context(), flow, connector)
			out, _ := os.ReadFile(folder + "/out.csv")
			bad, _ := os.ReadFile(folder + "/bad.csv")
			return stats, fmt.Sprint(stats.Read, stats.Written, stats.Trapped, stats.Counters, slices.Sorted(strings.Lines(string(bad))), string(out)), err
		}
		_, want, err := run(t.TempDir(), func(p *weir.Pipe, _ string) *weir.Pipe { return p })
		if err != nil || !strings.HasPrefix(want, "3000 2997 3 map[parsed:2998]") {
			t.Fatalf("with no checkpoint: %.500s, %v", want, err)
		}
		folder := t.TempDir()
		failure = errors.New("not yet")
		if _, _, err := run(folder, (*weir.Pipe).Checkpoint); err == nil {
			t.Fatal("the first run did not fail")
		}
		failure = nil
		if stats, got, err := run(folder, (*weir.Pipe).Checkpoint); err != nil || got != want || len(stats.Restarted) != 1 {
			t.Errorf("restarted from %v: %v\n%.900s\nwant\n%.900s", stats.Restarted, err, got, want)
		}
	})
}

// The wrapper leaves a source that only the driver can read, which a cluster's tasks get a copy of.
func TestARecordKeepsItsPlaceUntilACheckpointOnEachPlatform(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, connector platform.Connector) {
		folder := t.TempDir()
		pipe := weir.NewPipe("numbers").Each(op.Assert("n != 3")).Checkpoint("kept").Each(op.Assert("n != 5"))
		flow, err := weir.Bind(weir.Source("numbers", unchanging{numberFile(t, 100)}), weir.Sink(pipe, tap.Files(folder+"/out.csv", csv.Scheme())),
			weir.Trap("numbers", tap.Files(folder+"/bad.csv", csv.Scheme())), weir.Platform(connector))
		if err == nil {
			_, err = runHere(t.Context(), flow, connector)
		}
		bad, _ := os.ReadFile(folder + "/bad.csv")
		if err != nil || !strings.Contains(string(bad), "numbers.csv,5,\n") || !strings.Contains(string(bad), `}",,,`) {
			t.Errorf("got %v and the trap\n%s", err, bad)
		}
	})
}

func TestACheckpointSparesPureClosuresAndKeepsTheGroupsKeys(t *testing.T) {
	for _, pure := range []bool{true, false} {
		var calls atomic.Int64
		failure := errors.New("not yet")
		pipe := weir.NewPipe("numbers").
			Each(op.Check(func(struct{ N int64 }) error { calls.Add(1); return nil })).
			GroupBy("word").Every(op.Count("n")).Checkpoint("counted").
			Each(op.Check(func(struct{ Word string }) error { return failure }), weir.Out(tuple.Group))
		out := filepath.Join(t.TempDir(), "out.csv")
		options := []weir.Option{weir.Source("numbers", numberFile(t, 100)), weir.Sink(pipe, tap.Files(out, csv.Scheme()))}
		wantCalls := int64(200)
		if pure {
			options, wantCalls = append(options, weir.Pure("1")), 100
		}
		flow, err := weir.Connect(options...)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := flow.Run(t.Context()); !errors.Is(err, failure) {
			t.Fatalf("the first run gave %v", err)
		}
		failure = nil
		stats, err := flow.Run(t.Context())
		written, _ := os.ReadFile(out)
		if err != nil || calls.Load() != wantCalls || stats.Read != 100 || stats.Written != 50 || !strings.HasPrefix(string(written), "word\n") {
			t.Errorf("pure is %v: %d calls, %d read, %.20q, %v", pure, calls.Load(), stats.Read, written, err)
		}
	}
}

func TestASortsOrderHoldsThroughALargeCheckpoint(t *testing.T) {
	type record struct{ N int }
	records := make([]record, 200_000)
	for i := range records {
		records[i].N = len(records) - i
	}
	var got []record
	pipe := weir.NewPipe("in").Sort("n").Checkpoint("sorted")
	_, err := runOptions(t, weir.Source("in", values.From(records)), weir.Sink(pipe, values.To(&got)), weir.Checkpoints(t.TempDir()))
	if slices.Reverse(records); err != nil || !slices.Equal(got, records) {
		t.Errorf("got %d records, from %v, and %v", len(got), got[:min(len(got), 3)], err)
	}
}
