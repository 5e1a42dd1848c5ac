package oracle

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/weir/weir/tuple"
)

// Generate returns the case of a seed, which has one right result. Most have a few dozen records.
func Generate(seed uint64) *Case {
	r := random{rand.New(rand.NewPCG(seed, 0))}
	if r.chance(2) {
		return GenerateSized(seed, 1200)
	}
	return GenerateSized(seed, oneOf(r, 4, 10, 10, 25, 25, 25, 60, 60, 200))
}

// GenerateSized is Generate with up to so many records in each source.
func GenerateSized(seed uint64, records int) *Case {
	return generate(seed, records, false)
}

func generate(seed uint64, records int, forOptimizer bool) *Case {
	r := random{rand.New(rand.NewPCG(seed, 2))}
	for {
		g := &generator{random: r, size: records, streams: streams{}, forOptimizer: forOptimizer}
		var c *Case
		if attempt(func() { c = g.flow() }) == nil {
			return c
		}
	}
}

// generator interprets each step as it adds it, with all fields in use, and so passes over those that would leave
// the result open or too large.
type generator struct {
	random
	Case
	size         int
	sharedFields tuple.Fields
	streams      streams
	// names are those of the sources and pipes so far.
	names []string
	// lastKeys are those of the latest grouping or join, which the next is likely to use again.
	lastKeys []string
	serial   int
	// forOptimizer favours the steps that optional rules match.
	forOptimizer bool
}

func (g *generator) newName(prefix string) string {
	g.serial++
	return fmt.Sprint(prefix, g.serial)
}

func (g *generator) flow() *Case {
	g.sharedFields = slices.Concat(someOf(g.random, commonFields[:2], g.between(1, 2)), someOf(g.random, commonFields, g.between(1, 3)))
	if g.chance(4) {
		for range 18 {
			g.sharedFields = append(g.sharedFields, tuple.Field{Name: g.newName("c"), Type: oneOf(g.random, commonFields...).Type})
		}
	}
	for range g.between(1, 3) {
		s := g.source(g.newName("s"))
		g.Sources = append(g.Sources, s)
		g.define(s.Name, g.advance(reading{s}))
	}
	for range g.between(1, 4) {
		if g.pipe(); g.forOptimizer && g.chance(25) {
			_ = attempt(g.twin)
		}
	}
	g.sink(g.names[len(g.names)-1])
	for _, p := range slices.Backward(g.Pipes) {
		if reached := slices.ContainsFunc(g.pruned().Pipes, func(q Pipe) bool { return q.Name == p.Name }); g.chance(10) || !reached && g.chance(80) {
			g.sink(p.Name)
		}
	}
	return g.withTraps(g.pruned())
}

func (g *generator) define(name string, s *stream) {
	g.streams[name], g.names = s, append(g.names, name)
}

func (g *generator) advance(step Step, in ...*stream) *stream {
	s := newStage("", step, append(in, g.streams.all(othersOf(step))...), g.mostRows())
	if s.used = s.fields.Names(); len(in) > 0 {
		s.needed = in[0].used
	}
	s.run()
	return &s.stream
}

// earlier returns a source or pipe, most often the latest.
func (g *generator) earlier() string {
	if g.chance(40) {
		return g.names[len(g.names)-1]
	}
	return oneOf(g.random, g.names...)
}

// project adds a pipe with some steps that are known to fit.
func (g *generator) project(from string, steps ...Step) string {
	p, s := Pipe{Name: g.newName("p"), From: []string{from}, Steps: steps}, g.streams[from]
	for _, step := range steps {
		s = g.advance(step, s)
	}
	g.Pipes = append(g.Pipes, p)
	g.define(p.Name, s)
	return p.Name
}

func (g *generator) pipe() {
	p := Pipe{Name: g.newName("p"), From: []string{g.earlier()}}
	if g.chance(25) {
		_ = attempt(func() { p.From, p.Union = g.merged(p.From[0]) })
	}
	last := g.advance(merging{union: p.Union}, g.streams.all(p.From)...)
	next, count := g.steps, g.between(1, 5)
	if g.forOptimizer {
		next, count = g.optimizable, g.between(2, 6)
	} else if g.chance(10) {
		next, count = g.chainedJoin, g.between(3, 6)
	}
	for tries := 0; count > 0 && tries < 40; tries++ {
		_ = attempt(func() {
			s, steps := last, next(last)
			for _, step := range steps {
				s = g.advance(step, s)
			}
			if len(s.rows) > 0 || len(last.rows) == 0 || g.chance(10) {
				p.Steps, last, count = append(p.Steps, steps...), s, count-1
			}
		})
	}
	g.Pipes = append(g.Pipes, p)
	g.define(p.Name, last)
}

// merged chooses more inputs, and cuts them down to the fields that they share unless they can form a union.
func (g *generator) merged(first string) (from []string, union bool) {
	from = []string{first}
	for range g.between(1, 2) {
		from = append(from, g.earlier())
	}
	if g.chance(50) && attempt(func() { merging{union: true}.fields(g.streams.all(from)) }) == nil {
		return from, true
	}
	shared := sharedNames(g.streams.all(from)...)
	return mapped(from, func(name string) string {
		if len(g.streams[name].fields) == len(shared) {
			return name
		}
		return g.project(name, Keep{Names: someOf(g.random, shared, len(shared))})
	}), false
}

// sharedNames returns those that have the same type in all of some streams.
func sharedNames(all ...*stream) []string {
	return tuple.Fields(filtered(all[0].fields, func(f tuple.Field) bool {
		return !slices.ContainsFunc(all, func(s *stream) bool { return !slices.Contains(s.fields, f) })
	})).Names()
}

func (g *generator) sink(from string) {
	if names := g.streams[from].used; g.chance(25) {
		from = g.project(from, Keep{Names: someOf(g.random, names, g.between(1, len(names)))})
	}
	s := Sink{From: from}
	if g.chance(5) {
		s.NotNull = oneOf(g.random, g.streams[from].used...)
	}
	if g.chance(10) {
		s.ClusterBy = someOf(g.random, namesOf(g.streams[from].fields, hasOrder), g.between(1, 2))
	}
	g.Sinks = append(g.Sinks, s)
}

// withTraps adds traps, most of which take everything. The others are at the edge of what their pipes lose.
func (g *generator) withTraps(c *Case) *Case {
	c.Traps = map[string]Trap{"*": {Records: new(int64(math.MaxInt64))}}
	want := c.mustInterpret()
	if g.forOptimizer && !slices.ContainsFunc(slices.Collect(maps.Values(want.losses)), func(l []loss) bool { return len(l) > 0 }) && g.chance(70) {
		c.Traps = nil
		return c
	}
	if g.chance(50) {
		return c
	}
	for _, name := range slices.Sorted(maps.Keys(want.losses)) {
		lost := int64(len(want.losses[name]))
		percent := min(lost*100/max(want.entered[name], 1)+g.Int64N(2), 100)
		if g.chance(40) {
			c.Traps[name] = oneOf(g.random, Trap{}, Trap{}, Trap{Records: &lost}, Trap{Records: new(max(lost-1, 0))}, Trap{Percent: &percent}, Trap{Percent: &percent})
		}
	}
	if g.chance(30) {
		delete(c.Traps, "*")
	}
	c.mustInterpret()
	return c
}

func (c *Case) mustInterpret() *Expected {
	want, err := c.Interpret()
	if err != nil {
		panic(err)
	}
	return want
}
