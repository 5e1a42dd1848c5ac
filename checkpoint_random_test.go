package weir_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/oracle"
	"github.com/weir/weir/tap"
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
	restarts := 0
	run := func(ctx context.Context, flow *weir.Flow) error {
		folder := t.TempDir()
		first, stop := context.WithCancel(ctx)
		defer stop()
		stored := 0
		flow.WrapSources(func(s tap.Source) tap.Source { return unchanging{s} })
		flow.With(weir.Checkpoints(folder))
		flow.With(weir.Listen(weir.Listener{StepStarted: func(_ string, step weir.StepStats) {
			if strings.Contains(step.Name, "to the checkpoint") {
				stored++
			} else {
				stop()
			}
		}}))
		if _, err := flow.Run(first); first.Err() == nil {
			return err
		}
		before := stored
		stats, err := flow.Run(ctx)
		left, _ := os.ReadDir(folder)
		if restarts += before; stored != before || len(stats.Restarted) != before || err == nil && len(left) > 0 {
			return &oracle.Mismatch{Kind: fmt.Sprintf("stored %d and then %d, reused %q, and left %v", before, stored-before, stats.Restarted, left)}
		}
		return err
	}
	oracle.Checker{Cases: 40, Runs: 1, Generate: withCheckpoints, Options: []weir.Option{weir.Pure("1")}, Run: run}.Test(t)
	if restarts == 0 {
		t.Error("no flow was restarted")
	}
}
