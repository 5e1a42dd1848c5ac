package exec

import (
	"errors"
	"sync"

	"github.com/weir/weir/plan"
)

// findOrder finds the elements whose records must keep the order of the pipeline's splits. A sort's order holds through
// steps that work record by record. So does a source's, if a limit is among them, so that it takes the first records.
func (p *pipeline) findOrder() {
	p.ordered = map[plan.ID]bool{}
	if p.run.job.Task != nil {
		return // One worker keeps every order.
	}
	var hasLimit, hasSink bool
	var visit func(from plan.ID)
	visit = func(from plan.ID) {
		for _, id := range p.run.job.Graph.Consumers(from) {
			p.ordered[id] = true
			switch p.run.elements[id].Operator.(type) {
			case plan.Limit:
				hasLimit = true
				visit(id)
			case plan.Each, plan.Name, plan.Checkpoint:
				visit(id)
			case plan.Sink:
				hasSink = true
			}
		}
	}
	visit(p.Head)
	first := p.run.elements[p.Head].Operator
	sort, isSort := first.(plan.Sort)
	_, isSource := first.(plan.Source)
	switch sorted := isSort && sort.Buffer == nil; {
	case sorted && (hasLimit || hasSink), isSource && hasLimit:
		p.turns = &turns{}
		p.turns.changed.L = &p.turns.mu
	case !sorted:
		clear(p.ordered)
	}
}

// errAbandoned stops a worker that waits for a turn that will never come. The failure that caused it is reported.
var errAbandoned = errors.New("another worker failed")

// turns lets workers act in the order of their splits.
type turns struct {
	mu        sync.Mutex
	changed   sync.Cond
	current   int
	abandoned bool
}

func (t *turns) has(split int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.current == split
}

func (t *turns) wait(split int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.current != split && !t.abandoned {
		t.changed.Wait()
	}
	if t.current != split {
		return errAbandoned
	}
	return nil
}

// pass ends the current turn.
func (t *turns) pass() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.current++
	t.changed.Broadcast()
}

func (t *turns) abandon() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abandoned = true
	t.changed.Broadcast()
}
