package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/plan/internal/joins"
)

// Grid shares a search among planner processes, and trusts none of them: each answer is verified and costed here.
type Grid struct {
	// Planners is how many parts the search is cut into, if the joins allow so many. With 0 it stays in this process.
	Planners int
	// Command returns a process that calls [Serve] with its standard streams, and ends with ctx. Each that is started has
	// a number of its own, from 1.
	Command func(ctx context.Context, number int) *exec.Cmd
	// Patience is how long a planner may take before its part is given to another as well. The default is 3 seconds, and
	// one more for every 4 million steps of the budget. It has no effect on the plan.
	Patience time.Duration
	// Warn, if set, is told of each planner that fails. One search calls it on one goroutine at a time, but
	// registries search side by side.
	Warn func(error)
}

// MostPlanners is the most parts that a search is cut into.
const MostPlanners = 256

// attemptsOnPart is how many planners may fail at one part before this process searches it itself.
const attemptsOnPart = 3

// master is a Grid at work on one problem.
type master struct {
	Grid
	started atomic.Int64
	warning sync.Mutex
}

// explore returns the best of all parts' orders, with the sum of their steps.
func (g Grid) explore(ctx context.Context, p *problem, proved *joins.Tree, budget int) (best outcome, parts int) {
	if g.Planners < 1 || g.Command == nil {
		return explore(ctx, p, proved, nil, budget), 1
	}
	g.Planners = min(g.Planners, MostPlanners)
	g.Patience = cmp.Or(g.Patience, 3*time.Second+time.Duration(min(budget, 1<<40))*250)
	m, carved := &master{Grid: g}, p.links().carve(g.Planners)
	found := make([]outcome, len(carved))
	var working sync.WaitGroup
	for i := range carved {
		r := &request{Version: protocolVersion, Problem: p, Proved: proved.String(), Part: i, Planners: g.Planners, Budget: budget}
		working.Go(func() { found[i] = m.settle(ctx, r, proved, fmt.Sprintf("part %d of %d", i+1, len(carved))) })
	}
	working.Wait()
	best = slices.MinFunc(found, func(a, b outcome) int { return cmp.Compare(p.cost(a.order), p.cost(b.order)) })
	best.steps = 0
	for _, o := range found {
		best.steps, best.finished = best.steps+o.steps, best.finished && o.finished
	}
	return best, len(carved)
}

// settle returns the first answer for a part that holds. A planner that is late may still give it.
func (m *master) settle(ctx context.Context, r *request, proved *joins.Tree, name string) outcome {
	var running sync.WaitGroup
	defer running.Wait()
	wanted, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan outcome, attemptsOnPart)
	for attempt := 1; attempt <= attemptsOnPart && ctx.Err() == nil; attempt++ {
		number, failure := int(m.started.Add(1)), make(chan error, 1)
		running.Go(func() {
			if found, err := m.ask(wanted, number, r); err != nil {
				failure <- err
			} else {
				answers <- found
			}
		})
		var err error
		select {
		case found := <-answers:
			return found
		case err = <-failure:
		case <-time.After(m.Patience):
			err = fmt.Errorf("it has not answered in %v", m.Patience)
		}
		if next := "goes to another"; m.Warn != nil && ctx.Err() == nil {
			if attempt == attemptsOnPart {
				next = "is searched here"
			}
			m.warning.Lock()
			m.Warn(fmt.Errorf("planner %d failed, so %s %s: %w", number, name, next, err))
			m.warning.Unlock()
		}
	}
	cancel()
	return explore(ctx, r.Problem, proved, r.part(), r.Budget)
}

func (m *master) ask(ctx context.Context, number int, r *request) (outcome, error) {
	sent, err := json.Marshal(r)
	if err != nil {
		return outcome{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	answered, complaint := &capped{room: largestMessage, full: func() { stop(errTooLong) }}, &capped{room: 300, full: func() {}}
	process := m.Command(ctx, number)
	process.Stdin, process.Stdout, process.Stderr = bytes.NewReader(sent), answered, complaint
	// A process that it started may hold its streams open.
	process.WaitDelay = cmp.Or(process.WaitDelay, time.Second)
	err = process.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		if said := strings.TrimSpace(string(complaint.content)); said != "" {
			return outcome{}, fmt.Errorf("%w: %q", err, said)
		}
		return outcome{}, err
	}
	return r.check(ctx, answered.content)
}

var errTooLong = errors.New("its answer is too long")

// capped keeps the start of what is written to it, and calls full if there is more.
type capped struct {
	content []byte
	room    int
	full    func()
}

func (c *capped) Write(p []byte) (int, error) {
	kept := min(len(p), c.room-len(c.content))
	if c.content = append(c.content, p[:kept]...); kept < len(p) {
		c.full()
	}
	return len(p), nil
}
