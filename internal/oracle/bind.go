package oracle

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
)

// plenty is a memory limit that no case reaches.
const plenty = 1 << 30

// Settings are those that must make no difference. The zero value is the defaults.
type Settings struct {
	Workers, BatchSize int
	SplitSize, Memory  int64
	// Strategy, if set, replaces that of every join.
	Strategy   plan.Strategy
	NoOptimize bool
	// Misinform, if not 0, seeds false statistics, so that a search makes all kinds of choice.
	Misinform uint64
}

// settingsFor returns the settings of a seed's runs. They take turns to spill, and to go without the optimizer.
func settingsFor(seed uint64, runs int) []Settings {
	r := random{rand.New(rand.NewPCG(seed, 1))}
	all := make([]Settings, runs)
	for i := range all {
		all[i] = Settings{
			Workers: oneOf(r, 1, 2, 3, 8), BatchSize: oneOf(r, 1, 3, 7, 1024), SplitSize: oneOf[int64](r, 0, 1, 64, 1000),
			Memory: plenty, Strategy: oneOf(r, "", plan.Auto, plan.Hash, plan.CoGroup), NoOptimize: (seed+uint64(i))%3 == 0,
		}
		if r.chance(80) {
			all[i].Misinform = r.Uint64()
		}
		if i%2 == 1 {
			all[i].Memory = oneOf[int64](r, 1, 1, 4<<10, 32<<10, 256<<10, 2<<20)
		}
	}
	return all
}

// Binding is a case as a flow's options, with the taps that take its results.
type Binding struct {
	Options []weir.Option
	sinks   []*memorySink
	traps   map[string]*memorySink
}

type builder struct {
	pipes    map[string]*weir.Pipe
	strategy plan.Strategy
}

// Bind builds the case's pipes, and binds them to taps in memory.
func (c *Case) Bind(s Settings) *Binding {
	bound := &Binding{traps: map[string]*memorySink{}, Options: []weir.Option{
		weir.Workers(s.Workers), weir.BatchSize(s.BatchSize), weir.SplitSize(s.SplitSize), weir.Memory(s.Memory), weir.Optimize(!s.NoOptimize),
	}}
	b := &builder{pipes: map[string]*weir.Pipe{}, strategy: s.Strategy}
	for _, source := range c.Sources {
		b.pipes[source.Name] = weir.NewPipe(source.Name)
		bound.Options = append(bound.Options, weir.Source(source.Name, memorySource{source, s.Misinform}))
	}
	for _, p := range c.Pipes {
		b.pipes[p.Name] = b.pipe(p)
	}
	for _, sink := range c.Sinks {
		to := &memorySink{described: sink}
		bound.sinks, bound.Options = append(bound.sinks, to), append(bound.Options, weir.Sink(b.pipes[sink.From], to))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Traps)) {
		bound.traps[name] = &memorySink{}
		bound.Options = append(bound.Options, weir.Trap(name, bound.traps[name], c.Traps[name].limit()))
	}
	return bound
}

func (b *builder) pipe(p Pipe) *weir.Pipe {
	from := mapped(p.From, func(name string) *weir.Pipe { return b.pipes[name] })
	built := from[0]
	if len(from) > 1 && p.Union {
		built = weir.Union(from[0], from[1:]...)
	} else if len(from) > 1 {
		built = weir.Merge(from[0], from[1:]...)
	}
	built = built.Named(p.Name)
	for _, step := range p.Steps {
		built = step.build(built, b)
	}
	return built
}

func (t Trap) limit() weir.TrapLimit {
	switch {
	case t.Records != nil:
		return weir.MaxRecords(*t.Records)
	case t.Percent != nil:
		return weir.MaxPercent(float64(*t.Percent))
	}
	return weir.TrapLimit{}
}
