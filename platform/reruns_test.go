package platform_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir"
	"github.com/weir/weir/platform"
)

func TestRestartFromACheckpoint(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		r := newTrial(t, connector)
		r.params["checkpoint"] = "parsed"
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := r.bind(weir.Listen(weir.Listener{StepStarted: func(_ string, step weir.StepStats) {
			if !strings.Contains(step.Name, "to the checkpoint") {
				cancel()
			}
		}})).Run(ctx)
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		r.checkNoFile(isVisible)
		stats := r.run()
		if !slices.Equal(stats.Restarted, []string{"parsed"}) {
			t.Errorf("restarted from %q", stats.Restarted)
		}
		r.checkCounts(stats)
		r.checkOutputs(1)
	})
}

func TestIncrementalRunsReadOnlyWhatIsNew(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		r := newTrial(t, connector)
		r.params["incremental"] = "yes"
		r.checkCounts(r.run())
		r.addBatch(1)
		r.checkCounts(r.run())
		r.checkOutputs(2)
	})
}

func TestACascadeRunsOnlyWhatIsStale(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		first := newTrial(t, connector)
		second := &trial{t, connector, maps.Clone(first.params)}
		second.params["in"], second.params["out"] = first.params["out"]+"/copy/", first.params["out"]+"-again"
		for _, want := range []weir.Status{weir.Done, weir.Skipped} {
			cascade, err := weir.NewCascade(second.bind(weir.Name("second")), first.bind(weir.Name("first")))
			if err != nil {
				t.Fatal(err)
			}
			if stats, err := cascade.Run(t.Context()); err != nil || stats.Status != want {
				t.Fatalf("the cascade is %s, want %s: %v", stats.Status, want, err)
			}
		}
		first.checkOutputs(1)
		if got, want := second.linesOf("sums.txt"), first.linesOf("sums.txt"); !slices.Equal(got, want) {
			t.Errorf("the copy's sums are %q, want %q", got, want)
		}
	})
}
