package exec

import (
	"time"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// watch is one worker's part in a Monitor. A nil one leaves everything as it is.
type watch struct {
	monitor *Monitor
	worker  *worker
	// current is the element that has had the worker since that time. It is nil while the worker holds no slot.
	current *meter
	since   time.Time
	// claimed counts the worker's finishers that have been given to an element.
	claimed int
}

func (m *Monitor) watch(w *worker) *watch {
	if m == nil {
		return nil
	}
	v := &watch{monitor: m, worker: w}
	w.free(v.end)
	return v
}

func (v *watch) end() {
	v.rest()
	v.monitor.mu.Lock()
	defer v.monitor.mu.Unlock()
	v.monitor.meters[v.worker.Head].count(v.worker.counters)
}

// turnTo charges the time so far to the current element, and returns that.
func (v *watch) turnTo(next *meter) *meter {
	now, last := time.Now(), v.current
	if last != nil {
		last.busy.Add(int64(now.Sub(v.since)))
	}
	v.current, v.since = next, now
	return last
}

// entering meters an operator that has just been made for an element, and the finishers that came with it.
func (v *watch) entering(id plan.ID, push operator) operator {
	if v == nil {
		return push
	}
	m := v.monitor.meters[id]
	for finishers := v.worker.finishers; v.claimed < len(finishers); v.claimed++ {
		finish := finishers[v.claimed]
		finishers[v.claimed] = func() error {
			defer v.turnTo(v.turnTo(m))
			return finish()
		}
	}
	return func(b *tuple.Batch) error {
		m.in.Add(int64(b.Len))
		defer v.turnTo(v.turnTo(m))
		return push(b)
	}
}

// leaving counts the records that an element passes on.
func (v *watch) leaving(id plan.ID, out operator) operator {
	if v == nil {
		return out
	}
	m := v.monitor.meters[id]
	return func(b *tuple.Batch) error {
		m.out.Add(int64(b.Len))
		return out(b)
	}
}

// reading makes the worker hold a slot from asking for one split until it asks for the next, or ends. So whoever has an
// earlier turn has a slot too.
func (v *watch) reading(splits reader) reader {
	if v == nil {
		return splits
	}
	return watchedReader{splits, v}
}

type watchedReader struct {
	reader
	*watch
}

func (r watchedReader) next() (int, error) {
	r.rest()
	if slots := r.monitor.Slots; slots != nil {
		select {
		case slots <- struct{}{}:
		case <-r.worker.ctx.Done():
			return 0, r.worker.ctx.Err()
		}
	}
	r.turnTo(r.monitor.meters[r.worker.Head])
	return r.reader.next()
}

// rest frees the worker's slot, and brings up to date the figures that the run keeps itself.
func (v *watch) rest() {
	if v.turnTo(nil) == nil {
		return
	}
	if v.monitor.Slots != nil {
		<-v.monitor.Slots
	}
	v.monitor.mu.Lock()
	defer v.monitor.mu.Unlock()
	v.copyFigures(v.worker.Head)
	for _, id := range v.worker.Elements {
		v.copyFigures(id)
	}
}

func (v *watch) copyFigures(id plan.ID) {
	e, m := v.worker.run.elements[id], v.monitor.meters[id]
	m.lost.Store(e.lost.Load())
	m.spilled.Store(e.space.Spilled.Load())
}
