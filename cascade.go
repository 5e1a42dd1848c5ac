package weir

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Cascade runs flows as make runs targets: each after those that write what it reads, and only if it is stale.
// Set its fields before it runs. It can be run many times, but not on two goroutines at once.
type Cascade struct {
	// Workers and Memory are shared by the flows that run side by side. The default is the most that one flow has.
	Workers int
	Memory  int64
	// AtOnce is the most flows that run side by side. The default is 4.
	AtOnce int
	// Skip, if set, takes the place of each flow's own strategy.
	Skip SkipStrategy
	// Listeners are told of the cascade and of all its flows, before each flow's own.
	Listeners []Listener

	flows []*Flow
	links []Link
	// before and after list, for each flow, those that it reads from and those that read from it.
	before, after map[*Flow][]*Flow

	mu    sync.Mutex
	stats CascadeStats
}

// Link says that one flow may read what another writes, in a sink or a trap.
type Link struct {
	From, To *Flow
	// Sink and Source are the two taps, as they print.
	Sink, Source string
}

// NewCascade orders flows by what they read and write. Make them with [Bind], as their inputs need not exist yet.
// A cycle, two flows that write to one place, and two with one name are each a [*FlowError].
func NewCascade(flows ...*Flow) (*Cascade, error) {
	c := &Cascade{flows: slices.Clone(flows), before: map[*Flow][]*Flow{}, after: map[*Flow][]*Flow{}}
	for _, step := range []func() error{c.checkNames, c.link, c.order} {
		if err := step(); err != nil {
			return nil, plan.At(tuple.Place{}, err)
		}
	}
	return c, nil
}

// Flows returns the flows, each after those that it depends on, and otherwise as they were given.
func (c *Cascade) Flows() []*Flow { return slices.Clone(c.flows) }

// Links returns why the flows depend on one another.
func (c *Cascade) Links() []Link { return slices.Clone(c.links) }

func (c *Cascade) checkNames() error {
	named := map[string]*Flow{}
	for _, f := range c.flows {
		if f == nil {
			return errors.New("one of the cascade's flows is nil")
		}
		if other := named[f.name]; other != nil {
			return plan.At(f.sinks[0].place, fmt.Errorf("this flow and the one at %s both have the name %q: give one another name", other.sinks[0].place, f.name))
		}
		named[f.name] = f
	}
	return nil
}

func (c *Cascade) link() error {
	if len(c.flows) < 2 {
		return nil
	}
	var sinks []tap.Sink
	var sources []tap.Source
	var writers, readers []*Flow
	for _, f := range c.flows {
		for _, sink := range f.Sinks() {
			sinks, writers = append(sinks, sink), append(writers, f)
		}
		for _, source := range f.Sources() {
			sources, readers = append(sources, source), append(readers, f)
		}
	}
	links, err := tap.Links(context.Background(), sinks, sources)
	if overlap, is := errors.AsType[*tap.OverlapError](err); is {
		return c.describe(overlap)
	}
	for _, l := range links {
		from, to := writers[l.Sink], readers[l.Source]
		if from == to {
			continue // A table may be read and written by one flow.
		}
		c.links = append(c.links, Link{From: from, To: to, Sink: sinks[l.Sink].String(), Source: sources[l.Source].String()})
		if !slices.Contains(c.before[to], from) {
			c.before[to], c.after[from] = append(c.before[to], from), append(c.after[from], to)
		}
	}
	return err
}

// describe names the flows of two taps that overlap. They may be one tap.
func (c *Cascade) describe(overlap *tap.OverlapError) error {
	var first, second *Flow
	for _, f := range c.flows {
		if _, has := f.placeOf(overlap.Other); has && first == nil {
			first = f
		} else if _, has := f.placeOf(overlap.Tap); has {
			second = f
		}
	}
	if first == nil || second == nil {
		return overlap
	}
	place, _ := second.placeOf(overlap.Tap)
	return plan.At(place, fmt.Errorf("in the flows %q and %q, %w", second.name, first.name, overlap))
}

func (c *Cascade) order() error {
	var ordered, waiting []*Flow
	placed := map[*Flow]bool{}
	var place func(f *Flow) error
	place = func(f *Flow) error {
		if done, seen := placed[f]; done {
			return nil
		} else if seen {
			return c.cycle(waiting[slices.Index(waiting, f):])
		}
		placed[f], waiting = false, append(waiting, f)
		for _, earlier := range c.before[f] {
			if err := place(earlier); err != nil {
				return err
			}
		}
		placed[f], waiting, ordered = true, waiting[:len(waiting)-1], append(ordered, f)
		return nil
	}
	for _, f := range c.flows {
		if err := place(f); err != nil {
			return err
		}
	}
	c.flows = ordered
	return nil
}

// cycle describes flows of which each reads from the next, and the last from the first.
func (c *Cascade) cycle(flows []*Flow) error {
	var reads []string
	var place tuple.Place
	for i, f := range flows {
		from := flows[(i+1)%len(flows)]
		link := c.links[slices.IndexFunc(c.links, func(l Link) bool { return l.From == from && l.To == f })]
		reads = append(reads, fmt.Sprintf("%q reads %s from %q", f.name, link.Sink, from.name))
		if i == 0 {
			place = f.sources[slices.IndexFunc(f.sources, func(s *source) bool { return s.tap.String() == link.Source })].place
		}
	}
	return plan.At(place, fmt.Errorf("the flows form a cycle: %s", strings.Join(reads, ", and ")))
}

// Staleness says why a flow needs to run.
type Staleness struct {
	Flow *Flow
	// Reason is "" if the flow is up to date.
	Reason string
	// Inherited is true if it is stale because a flow before it is. Its sources have then not been looked at.
	Inherited bool
	// Err is why it could not be checked. It then counts as stale.
	Err error
}

// Stale returns the staleness of each flow, in the order of [Cascade.Flows]. It changes nothing.
// The error joins those of the flows that could not be checked, and the others' verdicts hold in any case.
func (c *Cascade) Stale(ctx context.Context) ([]Staleness, error) {
	verdicts, failures := make([]Staleness, len(c.flows)), make([]error, len(c.flows))
	type verdict struct {
		known chan struct{}
		stale bool
	}
	of := map[*Flow]*verdict{}
	for _, f := range c.flows {
		of[f] = &verdict{known: make(chan struct{})}
	}
	turns := make(chan struct{}, c.atOnce())
	var checks sync.WaitGroup
	for i, f := range c.flows {
		checks.Go(func() {
			defer close(of[f].known)
			verdicts[i].Flow = f
			for _, earlier := range c.before[f] {
				if <-of[earlier].known; of[earlier].stale {
					of[f].stale, verdicts[i].Inherited = true, true
					verdicts[i].Reason = fmt.Sprintf("it depends on %s, which is stale", earlier.name)
					return
				}
			}
			turns <- struct{}{}
			defer func() { <-turns }()
			v := &verdicts[i]
			if v.Reason, v.Err = f.stale(ctx, c.strategyOf(f)); v.Err != nil {
				v.Reason = "it could not be checked"
			}
			of[f].stale, failures[i] = v.Reason != "", c.naming(f, v.Err)
		})
	}
	checks.Wait()
	return verdicts, errors.Join(failures...)
}

func (c *Cascade) strategyOf(f *Flow) SkipStrategy {
	if c.Skip != nil {
		return c.Skip
	}
	return f.skip
}

// naming says which flow an error is from, if there are several.
func (c *Cascade) naming(f *Flow, err error) error {
	if err == nil || len(c.flows) == 1 {
		return err
	}
	return fmt.Errorf("%s: %w", f.name, err)
}
