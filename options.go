package weir

import (
	"maps"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/plan/search"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Option is part of a flow: a tap that is bound to a pipe, or a setting. Of a repeated setting, the last counts.
type Option struct {
	place tuple.Place
	apply func(f *Flow, place tuple.Place)
}

// At says where the option was written, for a program that builds flows from another language.
func (o Option) At(place tuple.Place) Option {
	o.place = place
	return o
}

// Source binds the pipes that [NewPipe] started with that name to a tap.
func Source(name string, from tap.Source) Option {
	return Option{caller(), func(f *Flow, place tuple.Place) {
		f.sources = append(f.sources, &source{name: name, tap: from, place: place})
	}}
}

// Sink writes a pipe's records to a tap.
func Sink(pipe *Pipe, to tap.Sink) Option {
	return Option{caller(), func(f *Flow, place tuple.Place) {
		f.sinks = append(f.sinks, sink{pipe: pipe, tap: to, place: place})
	}}
}

// Trap sends the bad records of the source or pipe of that name to a tap, where they would otherwise fail the flow.
// The name "*" covers all that have no trap of their own, and several traps may share a tap.
//
// The flow still fails if one source or pipe loses more than the limit. The default is all of its records, or more
// than both 10% and 100.
func Trap(name string, to tap.Sink, limit ...TrapLimit) Option {
	return Option{caller(), func(f *Flow, place tuple.Place) {
		t := trap{name: name, tap: to, place: place}
		for _, l := range limit {
			t.limit = l
		}
		f.traps = append(f.traps, t)
	}}
}

// TrapLimit is how much one source or pipe may lose to a trap. The zero value is the default.
type TrapLimit = exec.Limit

// MaxRecords lets a source or pipe lose so many records.
func MaxRecords(n int64) TrapLimit { return exec.MaxRecords(n) }

// MaxPercent lets a source or pipe lose so many of each hundred records that enter it.
func MaxPercent(percent float64) TrapLimit { return exec.MaxPercent(percent) }

type settings struct {
	clusterSettings
	name        string
	workers     int
	memory      int64
	splitSize   int64
	batchSize   int
	temp        string
	force       bool
	optimize    bool
	assertions  op.AssertionLevel
	debug       op.DebugLevel
	params      map[string]string
	pure        bool
	version     string
	connector   platform.Connector
	rules       []plan.Rule
	properties  map[string]string
	onPlan      func(*plan.Plan) error
	skip        SkipStrategy
	checkpoints string
	listeners   []Listener
	search      search.Options
}

func setting(set func(*settings)) Option {
	return Option{apply: func(f *Flow, _ tuple.Place) { set(&f.settings) }}
}

// Name names the flow. The default is the name of its first sink's pipe.
func Name(name string) Option { return setting(func(s *settings) { s.name = name }) }

// Workers is how many goroutines process records. The default, which 0 also means, is GOMAXPROCS.
func Workers(n int) Option { return setting(func(s *settings) { s.workers = n }) }

// Memory is about how many bytes the run may hold before it spills to disk.
// The default, which 0 also means, is half of the machine's memory or of the container's limit.
func Memory(bytes int64) Option { return setting(func(s *settings) { s.memory = bytes }) }

// SplitSize is about how many bytes of input a worker takes at a time. By default each format chooses.
func SplitSize(bytes int64) Option { return setting(func(s *settings) { s.splitSize = bytes }) }

// BatchSize is how many records are processed at a time. The default is [tuple.BatchSize].
func BatchSize(records int) Option { return setting(func(s *settings) { s.batchSize = records }) }

// Temp is the folder for spill files. The default is the system's.
func Temp(folder string) Option { return setting(func(s *settings) { s.temp = folder }) }

// Force runs the flow even if it is up to date.
func Force(force bool) Option { return setting(func(s *settings) { s.force = force }) }

// Optimize turns the planner's optional rules on, as they are by default, or off. Results are the same either way.
func Optimize(optimize bool) Option { return setting(func(s *settings) { s.optimize = optimize }) }

// Assertions removes the assertions above a level. By default all are kept.
func Assertions(level op.AssertionLevel) Option {
	return setting(func(s *settings) { s.assertions = level })
}

// Debug removes the debugging operations above a level. The default is [op.DefaultDebug].
func Debug(level op.DebugLevel) Option { return setting(func(s *settings) { s.debug = level }) }

// Parameters are the values that the flow was built from. A change makes it stale, and starts a new batch of an
// appending sink.
func Parameters(values map[string]string) Option {
	return setting(func(s *settings) { s.params = maps.Clone(values) })
}

// Pure declares that the flow's closures depend on nothing but their arguments, so that it can be up to date.
// Their logic is then the version, which must change when they do, or the whole binary if the version is "".
func Pure(version string) Option {
	return setting(func(s *settings) { s.pure, s.version = true, version })
}
