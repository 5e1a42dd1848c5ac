package weir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const defaultAtOnce = 4

func (c *Cascade) atOnce() int { return cmp.Or(max(c.AtOnce, 0), defaultAtOnce) }

// Run runs the flows that are stale. One that fails blocks only those that depend on it, and the error joins those of
// all that failed. When ctx ends, the flows in progress stop, and no more start. The stats are valid in any case.
func (c *Cascade) Run(ctx context.Context) (CascadeStats, error) {
	s := c.newScheduler()
	c.setStats(CascadeStats{Status: Running, Span: Span{Started: time.Now()}})
	tell(s.audience, func(l Listener) func(CascadeStats) { return l.CascadeStarted }, c.Stats)
	s.runAll(ctx)

	stats, status := c.Stats(), Skipped
	var failures []error
	for i, flow := range stats.Flows {
		failures = append(failures, c.naming(c.flows[i], flow.Err))
		if flow.Status == Failed || flow.Status == Blocked {
			status = Failed
		} else if flow.Status == Done && status == Skipped {
			status = Done
		}
	}
	c.setStats(CascadeStats{Status: status, Span: Span{Started: stats.Started, Ended: time.Now()}})
	tell(s.audience, func(l Listener) func(CascadeStats) { return l.CascadeEnded }, c.Stats)
	err := errors.Join(failures...)
	if status == Failed && err == nil {
		err = context.Cause(ctx)
	}
	return c.Stats(), err
}

// Stats returns the figures of the run in progress, or else of the last one. Any goroutine may call it at any time.
func (c *Cascade) Stats() CascadeStats {
	c.mu.Lock()
	stats := c.stats
	c.mu.Unlock()
	stats.Status, stats.Span = cmp.Or(stats.Status, Pending), spanOf(stats.Started, stats.Ended)
	for _, f := range c.flows {
		stats.Flows = append(stats.Flows, f.Stats())
	}
	return stats
}

func (c *Cascade) setStats(stats CascadeStats) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats = stats
}

// scheduler starts each flow of one run when it can. Only runAll's goroutine touches it: flows send it events.
type scheduler struct {
	*Cascade
	audience audience
	slots    chan struct{}
	budget   int64
	events   chan func()
	// unmet counts, for each flow that has not ended, those before it that have not either.
	unmet map[*Flow]int
	// blockers has a flow that failed for each that depends on one.
	blockers map[*Flow]*Flow
	ready    []*Flow
	active   int
	// checking has the active flows that are not yet known to be stale, and waiting those that wait for their memory.
	checking map[*Flow]bool
	waiting  map[*Flow]chan<- int64
}

func (c *Cascade) newScheduler() *scheduler {
	s := &scheduler{
		Cascade: c, audience: audience{new(sync.Mutex), c.Listeners}, events: make(chan func()),
		unmet: map[*Flow]int{}, blockers: map[*Flow]*Flow{}, checking: map[*Flow]bool{}, waiting: map[*Flow]chan<- int64{},
	}
	workers := 1
	for _, f := range c.flows {
		f.tracker.reset(Stats{})
		workers, s.budget = max(workers, f.workers), max(s.budget, f.memory)
		if s.unmet[f] = len(c.before[f]); s.unmet[f] == 0 {
			s.ready = append(s.ready, f)
		}
	}
	s.slots, s.budget = make(chan struct{}, cmp.Or(max(c.Workers, 0), workers)), cmp.Or(max(c.Memory, 0), s.budget)
	return s
}

func (s *scheduler) runAll(ctx context.Context) {
	for len(s.unmet) > 0 {
		for len(s.ready) > 0 && s.active < s.atOnce() {
			f := s.ready[0]
			s.ready = s.ready[1:]
			s.start(ctx, f)
		}
		// Memory is shared out only when no check is under way, so that flows that are up to date claim none.
		if len(s.checking) == 0 {
			for f, grant := range s.waiting {
				grant <- s.shareOf(f)
			}
			clear(s.waiting)
		}
		if s.active > 0 {
			(<-s.events)()
		}
	}
}

func (s *scheduler) start(ctx context.Context, f *Flow) {
	r := &run{Flow: f, audience: s.audience.with(f.listeners), strategy: s.strategyOf(f), slots: s.slots}
	if blocker := s.blockers[f]; blocker != nil || ctx.Err() != nil {
		reason := "the run was stopped"
		if ctx.Err() == nil {
			reason = fmt.Sprintf("it depends on %s, which failed", blocker.name)
		}
		f.tracker.reset(Stats{Status: Blocked, Reason: reason})
		_ = f.Close() // It has only been read from.
		r.announceEnd()
		s.end(f)
		return
	}
	r.admit = func() int64 {
		grant := make(chan int64, 1)
		s.events <- func() {
			delete(s.checking, f)
			s.waiting[f] = grant
		}
		return <-grant
	}
	s.active, s.checking[f] = s.active+1, true
	go func() {
		stats := r.toEnd(ctx)
		s.events <- func() {
			s.active--
			if delete(s.checking, f); stats.Status == Failed {
				s.eachAfter(f, func(later *Flow) { s.blockers[later] = cmp.Or(s.blockers[later], f) })
			}
			s.end(f)
		}
	}()
}

func (s *scheduler) end(f *Flow) {
	delete(s.unmet, f)
	for _, later := range s.after[f] {
		if s.unmet[later]--; s.unmet[later] == 0 {
			s.ready = append(s.ready, later)
		}
	}
}

// shareOf divides the memory among a flow and all that may yet run beside it. Of any flows that do run together, each
// has counted the others, so their shares never add up to more than the whole.
func (s *scheduler) shareOf(f *Flow) int64 {
	later := map[*Flow]bool{}
	s.eachAfter(f, func(f *Flow) { later[f] = true })
	rivals := 0
	for other := range s.unmet {
		if !later[other] && s.blockers[other] == nil {
			rivals++
		}
	}
	return max(s.budget/int64(min(rivals, s.atOnce())), 1)
}

// eachAfter calls do once for each flow that depends on one, however indirectly.
func (c *Cascade) eachAfter(from *Flow, do func(*Flow)) {
	seen := map[*Flow]bool{}
	for next := slices.Clone(c.after[from]); len(next) > 0; next = next[1:] {
		if f := next[0]; !seen[f] {
			seen[f], next = true, append(next, c.after[f]...)
			do(f)
		}
	}
}
