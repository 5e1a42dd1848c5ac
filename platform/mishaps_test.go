package platform_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/engine/enginetest"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/local"
)

// strike does what the parameter "map" or "reduce" says to the first attempt that gets to that place.
func strike(p weir.Params, place string) {
	if p[place] == "" {
		return
	}
	own := filepath.Join(p["marks"], strconv.Itoa(os.Getpid()))
	if os.WriteFile(own, fmt.Append(nil, os.Getpid()), 0o644) != nil || os.Link(own, filepath.Join(p["marks"], place)) != nil {
		return
	}
	if victim, dies := map[string]int{"kill the worker": os.Getpid(), "kill the JVM": os.Getppid()}[p[place]]; dies {
		process, _ := os.FindProcess(victim)
		_ = process.Kill()
	}
	time.Sleep(time.Hour)
}

// struck waits for a worker to be struck, and returns its process.
func (r *trial) struck(place string) int {
	return enginetest.AwaitProcess(r.T, filepath.Join(r.params["marks"], place))
}

// atLength runs a test on real clusters only, and not with -short.
func atLength(t *testing.T, test func(t *testing.T, connector platform.Connector)) {
	if clusters(); testing.Short() || !isReal {
		t.Skip("a long test of real clusters")
	}
	onEachCluster(t, test)
}

func checkExactlyOnce(t *testing.T, connector platform.Connector, mishaps weir.Params, options ...weir.Option) {
	r := newTrial(t, connector)
	for place, mishap := range mishaps {
		r.params[place] = mishap
	}
	r.checkCounts(r.run(options...))
	r.checkOutputs(1)
	for place := range mishaps {
		enginetest.AwaitExit(t, r.struck(place))
	}
}

func TestWorkersKilledInMidTask(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		checkExactlyOnce(t, connector, weir.Params{"map": "kill the worker", "reduce": "kill the worker"})
	})
}

// On Spark, the second death also loses the blocks that its executor held.
func TestJVMsKilledInMidTask(t *testing.T) {
	atLength(t, func(t *testing.T, connector platform.Connector) {
		checkExactlyOnce(t, connector, weir.Params{"map": "kill the JVM", "reduce": "kill the JVM"})
	})
}

// speculation has the properties that make each real engine race a slow attempt soon.
var speculation = map[string]map[string]string{
	"spark":  {"spark.speculation": "true", "spark.speculation.quantile": "0.5", "spark.speculation.efficiency.enabled": "false"},
	"hadoop": {"mapreduce.map.speculative": "true"},
	"tez":    {"tez.am.speculation.enabled": "true"},
}

func TestSpeculationOvertakesAHungTask(t *testing.T) {
	atLength(t, func(t *testing.T, connector platform.Connector) {
		checkExactlyOnce(t, connector, weir.Params{"map": "hang"}, weir.Properties(speculation[connector.Name]))
	})
}

func isVisible(path string) bool {
	return !strings.Contains(path, "/.") && !strings.Contains(path, "/_")
}

func TestCancelEndsTheJobAndLeavesNothing(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		r := newTrial(t, connector)
		r.params["reduce"] = "hang"
		flow, ended := r.bind(), make(chan error, 1)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := flow.Run(ctx)
			ended <- err
		}()
		worker := r.struck("reduce")
		enginetest.Await(t, "the first stage's progress", func() bool {
			stats := flow.Stats()
			return stats.Read == lineCount && stats.Progress.Bytes == stats.Progress.Total && stats.Steps[0].Nodes[0].Status == weir.Done
		})
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		enginetest.AwaitExit(t, worker)
		r.checkNoFile(func(string) bool { return true })
	})
}

const doomedVariable = "WEIR_TEST_DOOMED_DRIVER"

// driveUntilKilled is the driver of TestAKilledDriverPublishesNothing.
func driveUntilKilled(described string) {
	var params weir.Params
	err := json.Unmarshal([]byte(described), &params)
	for _, connector := range clusters() {
		if err == nil && connector.Name == params["platform"] {
			var flow *weir.Flow
			if flow, err = numbers.Bind(params, weir.Platform(connector)); err == nil {
				_, err = flow.Run(context.Background())
			}
		}
	}
	panic(err)
}

func TestAKilledDriverPublishesNothing(t *testing.T) {
	atLength(t, func(t *testing.T, connector platform.Connector) {
		r := newTrial(t, connector)
		// A local output's lock ends with its process.
		r.params["out"], r.params["reduce"], r.params["platform"] = t.TempDir(), "hang", connector.Name
		described, _ := json.Marshal(r.params)
		self, _ := os.Executable()
		driver := exec.Command(self)
		driver.Env, driver.Stderr = append(os.Environ(), doomedVariable+"="+string(described)), os.Stderr
		if err := driver.Start(); err != nil {
			t.Fatal(err)
		}
		worker := r.struck("reduce")
		if err := driver.Process.Kill(); err != nil || driver.Wait() == nil {
			t.Fatal("the driver was not killed: ", err)
		}
		enginetest.AwaitExit(t, worker)
		r.checkNoFile(isVisible)
		r.checkCounts(r.run())
		r.checkOutputs(1)
	})
}

func TestABadRecordReadsAsItDoesLocally(t *testing.T) {
	onEachCluster(t, func(t *testing.T, connector platform.Connector) {
		r := newTrial(t, connector)
		r.params["untrapped"] = "yes"
		// With one worker and one task, both meet the same record first.
		_, want := r.bind(weir.Platform(local.Connector()), weir.Workers(1)).Run(t.Context())
		_, got := r.bind(weir.SplitSize(16 << 20)).Run(t.Context())
		if _, is := errors.AsType[*weir.BadRecordError](got); !is || got.Error() != want.Error() {
			t.Errorf("got %v, want %v", got, want)
		}
		r.checkNoFile(func(string) bool { return true })
	})
}
