package cluster

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/plan"
)

const (
	statusPeriod = 500 * time.Millisecond
	// mostCounters leaves room for the engine's own, as Hadoop fails a job that has more than 120.
	mostCounters = 40
)

// status keeps the cluster's pages told of a task's progress.
type status struct {
	// done counts the pipelines that have ended.
	done atomic.Int64
	end  func()
}

func (t *task) showStatus(monitor *exec.Monitor, pipelines int) *status {
	s, ended := &status{}, make(chan struct{})
	show := func(own map[string]int64) {
		counters := t.counters(monitor)
		for _, name := range slices.Sorted(maps.Keys(own))[:min(len(own), mostCounters)] {
			counters[name] = own[name]
		}
		t.link.Status(float64(s.done.Load())/float64(pipelines), counters)
	}
	var showing sync.WaitGroup
	showing.Go(func() {
		for ticks := time.Tick(statusPeriod); ; show(nil) {
			select {
			case <-ticks:
			case <-ended:
				return
			}
		}
	})
	s.end = func() {
		close(ended)
		showing.Wait()
		show(t.report.Counters)
	}
	return s
}

func (t *task) counters(monitor *exec.Monitor) map[string]int64 {
	var read, written, trapped int64
	for id, f := range monitor.Figures() {
		trapped += f.Lost
		switch t.flow.Graph.Element(id).Operator.(type) {
		case plan.Source:
			read += f.Out + f.Lost
		case plan.Sink:
			written += f.In - f.Lost
		}
	}
	return map[string]int64{"records read": read, "records written": written, "records trapped": trapped}
}
