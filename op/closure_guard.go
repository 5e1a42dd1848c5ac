package op

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/weir/weir/internal/usercode"
)

// Fatal marks an error that says nothing about the record, such as a lost connection.
// If a closure returns it, the flow fails whatever traps it has. Fatal(nil) is nil.
func Fatal(err error) error {
	if err == nil {
		return nil
	}
	return &fatalError{err}
}

type fatalError struct{ error }

func (e *fatalError) Unwrap() error { return e.error }

// SetUp makes the state of one worker's closure, which is never called on two goroutines at once.
// It can leave a clean-up with the Worker's Defer. Its error fails the flow.
type SetUp[State any] = func(w Worker) (State, error)

// Context is the [SetUp] of a closure that takes the run's context.
func Context(w Worker) (context.Context, error) { return w.Context(), nil }

// ThisWorker is the [SetUp] of a closure that takes its Worker, to add to counters.
func ThisWorker(w Worker) (Worker, error) { return w, nil }

// closure is user code, of the type F once it has its state.
type closure[F any] struct {
	place usercode.Place
	err   error
	start func(w Worker) (F, error)
}

var errNilClosure = errors.New("a closure is nil")

func stateless[F any](place usercode.Place, isNil bool, f F) closure[F] {
	if isNil {
		return closure[F]{err: errNilClosure}
	}
	return closure[F]{place: place, start: func(Worker) (F, error) { return f, nil }}
}

func stateful[State, F any](place usercode.Place, isNil bool, setUp SetUp[State], with func(State) F) closure[F] {
	if isNil || setUp == nil {
		return closure[F]{err: errNilClosure}
	}
	setUpPlace := usercode.Of(setUp)
	return closure[F]{place: place, start: func(w Worker) (f F, err error) {
		err = setUpPlace.Call(func() error {
			state, err := setUp(userWorker{w})
			f = with(state)
			return err
		})
		return f, err
	}}
}

// userWorker gives the failures of a user's clean-ups their lines.
type userWorker struct{ Worker }

func (w userWorker) Defer(cleanUp func() error) {
	place := usercode.Of(cleanUp)
	w.Worker.Defer(func() error { return place.Call(cleanUp) })
}

// guard calls one worker's closure.
type guard struct {
	ctx   context.Context
	place usercode.Place
	// cancelled spares a slow closure the rest of its batch. It is no atomic.Bool, and the loops over records load it
	// themselves, because methods are not inlined where a user's package instantiates them.
	cancelled uint32
	// at is the call under way.
	at int
}

func newGuard(w Worker, place usercode.Place) *guard {
	g := &guard{ctx: w.Context(), place: place}
	stop := context.AfterFunc(g.ctx, func() { atomic.StoreUint32(&g.cancelled, 1) })
	w.Defer(func() error {
		stop()
		return nil
	})
	return g
}

// errPause is not a failure: a call returns it to have work done where panics are not the closure's.
var errPause = errors.New("pause")

// each makes the calls 0 to n-1 under one recover. When one fails or pauses it tells stopped, and then goes on.
func (g *guard) each(n int, call func(i int) error, stopped func(i int, err error) error) error {
	return g.loop(n, func() error {
		for ; g.more(n); g.at++ {
			if err := call(g.at); err != nil {
				return err
			}
		}
		return nil
	}, stopped)
}

// more reports whether the call g.at is to be made.
func (g *guard) more(n int) bool { return g.at < n && atomic.LoadUint32(&g.cancelled) == 0 }

// loop is each for a function that makes the calls from g.at on itself, while there are more.
func (g *guard) loop(n int, calls func() error, stopped func(i int, err error) error) error {
	for g.at = 0; g.at < n; g.at++ {
		err := g.resume(n, calls)
		if err == nil {
			return nil
		}
		if g.ctx.Err() != nil {
			return context.Cause(g.ctx)
		}
		if _, isFatal := errors.AsType[*fatalError](err); isFatal {
			return err
		}
		if err := stopped(g.at, err); err != nil {
			return err
		}
	}
	return nil
}

func (g *guard) resume(n int, calls func() error) (err error) {
	defer g.place.Catch(&err)
	switch err := calls(); {
	case err == nil && g.at < n || err == errPause:
		return errPause
	case err != nil:
		return g.place.Failed(err)
	}
	return nil
}
