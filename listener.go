package weir

import (
	"slices"
	"sync"
)

// Listener is told of a run as it goes. Any of its functions may be nil. A run, also of a cascade, calls one at a
// time and waits for it, so they need no locks and should be quick. To stop the run, cancel its context.
type Listener struct {
	// CascadeStarted and CascadeEnded are called only on the [Cascade]'s own listeners.
	CascadeStarted, CascadeEnded func(CascadeStats)
	// FlowStarted is called once a flow has been found stale, with the Reason.
	FlowStarted func(Stats)
	// FlowEnded is called for every flow, also one that is skipped or blocked, once its outputs are published.
	FlowEnded func(Stats)
	// StepStarted and StepEnded are given the name of the step's flow.
	StepStarted, StepEnded func(flow string, step StepStats)
}

// Listen adds a listener to the flow's runs.
func Listen(listener Listener) Option {
	return setting(func(s *settings) { s.listeners = append(s.listeners, listener) })
}

// audience is the listeners of one run.
type audience struct {
	turn      *sync.Mutex
	listeners []Listener
}

func (a audience) with(more []Listener) audience {
	a.listeners = slices.Concat(a.listeners, more)
	return a
}

// tell calls the function that pick chooses of each listener. The figures are worked out only if someone wants them.
func tell[T any](a audience, pick func(Listener) func(T), figures func() T) {
	a.turn.Lock()
	defer a.turn.Unlock()
	figures = sync.OnceValue(figures)
	for _, listener := range a.listeners {
		if call := pick(listener); call != nil {
			call(figures())
		}
	}
}

func (a audience) tellStep(flow string, step StepStats) {
	tell(a, func(l Listener) func(StepStats) {
		call := l.StepEnded
		if step.Status == Running {
			call = l.StepStarted
		}
		if call == nil {
			return nil
		}
		return func(step StepStats) { call(flow, step) }
	}, func() StepStats { return step })
}
