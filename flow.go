// Package weir runs batch data flows. Assemble pipes, bind them to taps, and run the flow:
//
//	hits := weir.NewPipe("log").
//		Each(op.Parse("line", `^(?P<ip>\S+) `)).
//		GroupBy("ip").
//		Every(op.Count("hits"))
//
//	flow, err := weir.Connect(
//		weir.Source("log", tap.Files("logs/*.gz", lines.Scheme())),
//		weir.Sink(hits, tap.Files("out/hits.csv", csv.Scheme())),
//	)
//	stats, err := flow.Run(ctx)
//
// A flow gives the same records at any worker count and memory limit, and publishes all of its outputs or none.
package weir

import (
	"cmp"
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// FlowError is a mistake in a flow, as opposed to its data. It gives the line that made it.
type FlowError = plan.Error

// BadRecordError is a bad record that no trap covered.
type BadRecordError = exec.BadRecordError

// TrapLimitError reports a source or pipe that lost more records than its trap allows.
type TrapLimitError = exec.TrapLimitError

// Flow is an assembly of pipes that is bound to taps. It can be run many times, but not on two goroutines at once.
type Flow struct {
	settings
	sources []*source
	sinks   []sink
	traps   []trap
	// graph's sources have no fields.
	graph   plan.Graph
	tracker *tracker
	// unchecked is true if Bind could not look for overlaps.
	unchecked bool
}

type sink struct {
	pipe  *Pipe
	tap   tap.Sink
	place tuple.Place
}

type trap struct {
	name  string
	tap   tap.Sink
	limit TrapLimit
	place tuple.Place
}

// Connect binds pipes to taps and plans them, so it reports every mistake in the flow, as a [*FlowError].
// It reads as much of the sources as it takes to learn their fields.
func Connect(options ...Option) (*Flow, error) {
	f, err := Bind(options...)
	if err != nil {
		return nil, err
	}
	if _, err := f.Plan(context.Background()); err != nil {
		return nil, err
	}
	return f, nil
}

// Bind is Connect for sources that may not exist yet, or need not be opened if the flow is up to date.
// It touches none, and leaves the mistakes that depend on their fields for Plan or Run to find.
func Bind(options ...Option) (*Flow, error) {
	f := &Flow{
		settings: settings{optimize: true, assertions: op.StrictAssertions, debug: op.DefaultDebug, connector: local.Connector()},
		tracker:  &tracker{},
	}
	for _, o := range options {
		if o.apply != nil {
			o.apply(f, o.place)
		}
	}
	for _, step := range []func() error{f.checkTaps, f.settle, f.buildGraph, f.checkOverlapsIfReachable, f.checkIncremental} {
		if err := step(); err != nil {
			return nil, plan.At(tuple.Place{}, err)
		}
	}
	if err := f.Registries().Check(f.graph); err != nil {
		return nil, plan.At(tuple.Place{}, err)
	}
	return f, nil
}

// Name returns the flow's name.
func (f *Flow) Name() string { return f.name }

func (f *Flow) checkTaps() error {
	if len(f.sinks) == 0 {
		return errors.New("a flow needs at least one sink")
	}
	for _, s := range f.sources {
		if s.tap == nil {
			return plan.At(s.place, errNoTap)
		}
		if err := s.tap.ValidateSource(); err != nil {
			return plan.At(s.place, err)
		}
	}
	for _, s := range f.sinks {
		if s.pipe == nil {
			return plan.At(s.place, errors.New("the sink's pipe is nil"))
		}
		if err := checkSink(s.tap); err != nil {
			return plan.At(s.place, err)
		}
	}
	for i, t := range f.traps {
		if err := cmp.Or(checkSink(t.tap), t.limit.Validate()); err != nil {
			return plan.At(t.place, err)
		}
		// Traps that write to one place share one tap.
		for _, earlier := range f.traps[:i] {
			if _, isFile := t.tap.(*tap.FileTap); isFile && earlier.tap.String() == t.tap.String() && earlier.tap.Logic() == t.tap.Logic() {
				f.traps[i].tap = earlier.tap
			}
		}
	}
	return nil
}

var errNoTap = errors.New("the tap is nil")

func checkSink(t tap.Sink) error {
	if t == nil {
		return errNoTap
	}
	return t.ValidateSink()
}

// settle fills in the defaults.
func (f *Flow) settle() error {
	if min(int64(f.workers), f.memory, f.splitSize, int64(f.batchSize)) < 0 {
		return errors.New("workers, memory, split size and batch size cannot be negative")
	}
	f.name = cmp.Or(f.name, f.sinks[0].pipe.name)
	f.workers = cmp.Or(f.workers, runtime.GOMAXPROCS(0))
	f.batchSize = cmp.Or(f.batchSize, tuple.BatchSize)
	if f.askedMemory = f.memory; f.memory == 0 {
		f.memory = availableMemory() / 2
	}
	return nil
}

// availableMemory reads several files, which a cascade should not do for each flow.
var availableMemory = sync.OnceValue(memory.Available)

func (f *Flow) checkOverlaps() error {
	if f.inWorker {
		return nil // The driver has checked, where the paths mean what they should.
	}
	return f.placeOverlap(tap.CheckOverlaps(f.Sources(), f.Sinks()))
}

// checkOverlapsIfReachable leaves a path that cannot be followed, as for want of permission, to fail the run. It is no
// mistake in the flow, and must not keep the rest of a cascade from running.
func (f *Flow) checkOverlapsIfReachable() error {
	err := f.checkOverlaps()
	if _, isMistake := errors.AsType[*FlowError](err); isMistake || errors.Is(err, path.ErrBadPattern) {
		return err
	}
	f.unchecked = err != nil
	return nil
}

// placeOverlap makes an overlap of taps a mistake in the flow, and leaves any other error as it is.
func (f *Flow) placeOverlap(err error) error {
	overlap, is := errors.AsType[*tap.OverlapError](err)
	if !is {
		return err
	}
	place, _ := f.placeOf(overlap.Tap)
	return plan.At(place, err)
}

// placeOf returns where a tap was bound, if it is one of the flow's.
func (f *Flow) placeOf(wanted tap.Tap) (place tuple.Place, found bool) {
	for _, s := range f.sinks {
		if tap.Tap(s.tap) == wanted {
			return s.place, true
		}
	}
	for _, t := range f.traps {
		if tap.Tap(t.tap) == wanted {
			return t.place, true
		}
	}
	for _, s := range f.sources {
		if tap.Tap(s.tap) == wanted {
			return s.place, true
		}
	}
	return place, false
}

// Sources returns the taps that the flow reads.
func (f *Flow) Sources() []tap.Source {
	var taps []tap.Source
	for _, s := range f.sources {
		taps = append(taps, s.tap)
	}
	return taps
}

// Sinks returns the taps that the flow writes: those of its sinks, and then those of its traps.
func (f *Flow) Sinks() []tap.Sink { return slices.Concat(f.sinkTaps(), f.trapTaps()) }

func (f *Flow) sinkTaps() []tap.Sink {
	var taps []tap.Sink
	for _, s := range f.sinks {
		taps = append(taps, s.tap)
	}
	return taps
}

// trapTaps lists each tap once.
func (f *Flow) trapTaps() []tap.Sink {
	var taps []tap.Sink
	for _, t := range f.traps {
		if !slices.Contains(taps, t.tap) {
			taps = append(taps, t.tap)
		}
	}
	return taps
}

// Plan opens the sources and plans the flow, as Run would.
func (f *Flow) Plan(ctx context.Context) (*plan.Plan, error) {
	if err := f.listNew(ctx); err != nil {
		return nil, err
	}
	return f.planListed(ctx)
}

func (f *Flow) planListed(ctx context.Context) (*plan.Plan, error) {
	graph, err := f.openStart(ctx)
	if err != nil {
		return nil, err
	}
	planned, err := f.Registries().Make(ctx, graph)
	if err != nil {
		return nil, err
	}
	f.configure(planned)
	return planned, f.checkSinkFields(&planned.Graph)
}

func (f *Flow) checkSinkFields(graph *plan.Graph) error {
	var failures []error
	check := func(to tap.Sink, fields tuple.Fields, place tuple.Place) {
		if typed, isTyped := to.(tap.Typed); isTyped {
			failures = append(failures, plan.At(place, typed.CheckFields(fields)))
		}
	}
	for e := range graph.All() {
		if sink, isSink := e.Operator.(plan.Sink); isSink {
			check(f.sinks[sink.Index].tap, e.Fields, e.Place)
		}
	}
	for _, t := range f.traps {
		check(t.tap, exec.TrapFields, t.place)
	}
	return cmp.Or(failures...)
}
