package oracle

import (
	"slices"

	"github.com/weir/weir/tuple"
)

// Undecided says why a case has no one right result: the contract leaves it open, or it is too large or ill formed.
type Undecided string

func (u Undecided) Error() string { return "the oracle cannot decide: " + string(u) }

func giveUp(why Undecided) { panic(why) }

func require(wellFormed bool) {
	if !wellFormed {
		giveUp("a step does not fit its input")
	}
}

// attempt returns why f gave up, if it did.
func attempt(f func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Undecided:
			err = cause
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}

// row is a record with its place in a sorted stream. Rows of one rank may come in any order.
type row struct {
	Record
	rank int
}

// stream is all the records at one point of a flow.
type stream struct {
	fields tuple.Fields
	used   []string
	rows   []row
	// lossy is set if anything went wrong on the way here, and streaming if reading less might have missed it.
	lossy, streaming bool
}

// loss is a bad record: the fields in use, or a source's line.
type loss struct {
	record Record
	// partial is set if a trap may leave out fields, as they fall out of use within the step.
	partial bool
}

// stage is one step at work.
type stage struct {
	stream
	pipe string
	step Step
	in   []*stream
	// needed names the first input's fields that are in use.
	needed     []string
	losses     []loss
	overflowed bool
	mostRows   int
}

func newStage(pipe string, step Step, in []*stream, mostRows int) *stage {
	s := &stage{stream: stream{fields: step.fields(in)}, pipe: pipe, step: step, in: in, mostRows: mostRows}
	_, repeats := s.fields.Repeated()
	require(!repeats && len(s.fields) > 0)
	return s
}

func (s *stream) use(names []string) {
	s.used = filtered(s.fields.Names(), func(name string) bool { return slices.Contains(names, name) || s.uses(name) })
}

func (s *stream) uses(name string) bool { return slices.Contains(s.used, name) }

func (s *stage) emit(r Record, rank int) {
	s.rows = append(s.rows, row{r, rank})
	s.afford(len(s.rows))
}

// afford gives up on more records than would keep the case quick. Wide ones count for more.
func (s *stage) afford(records int) {
	if records*(1+len(s.used)/24) > s.mostRows {
		giveUp("a stream is too long")
	}
}

func (s *stage) reject(r Record) { s.losses = append(s.losses, loss{record: r.only(s.needed)}) }

// each calls f with every record of the first input. It keeps what f returns in that record's place, unless it is bad.
func (s *stage) each(f func(Record) (results []Record, good bool)) {
	for _, r := range s.in[0].rows {
		results, good := f(r.Record)
		if !good {
			s.reject(r.Record)
			continue
		}
		for _, result := range results {
			s.emit(result, r.rank)
		}
	}
}

func (s *stage) run() {
	for _, in := range s.in {
		s.lossy, s.streaming = s.lossy || in.lossy, s.streaming || in.streaming
	}
	s.step.interpret(s)
	if len(s.losses) > 0 || s.overflowed {
		s.lossy, s.streaming = true, true
	}
}

// Expected is what a case must give.
type Expected struct {
	sinks []*stream
	// losses and entered are by the name of the source or pipe.
	losses  map[string][]loss
	entered map[string]int64
	// The flow must fail if a pipe is untrapped or overLimit, or a total overflowed.
	untrapped, overLimit []string
	overflowed           bool
}

// Fails reports whether the flow must fail.
func (e *Expected) Fails() bool { return e.overflowed || len(e.untrapped)+len(e.overLimit) > 0 }

// Interpret works out the results. Its error is an [Undecided].
func (c *Case) Interpret() (*Expected, error) {
	e := &Expected{losses: map[string][]loss{}, entered: map[string]int64{}}
	return e, attempt(func() {
		stages := c.stages()
		for _, s := range stages[len(stages)-len(c.Sinks):] {
			s.used, e.sinks = s.fields.Names(), append(e.sinks, &s.stream)
		}
		for _, s := range slices.Backward(stages) {
			for i, names := range s.step.needs(s.in, s.used) {
				if s.in[i].use(names); i == 0 {
					s.needed = filtered(s.in[0].used, func(name string) bool { return slices.Contains(names, name) })
				}
			}
		}
		for _, s := range stages {
			s.run()
			e.losses[s.pipe], e.overflowed = append(e.losses[s.pipe], s.losses...), e.overflowed || s.overflowed
		}
		for name, lost := range e.losses {
			if len(lost) > 0 {
				e.judge(c, name, filtered(stages, func(s *stage) bool { return s.pipe == name }))
			}
		}
	})
}

// mostRows bounds the streams of a case.
func (c *Case) mostRows() int {
	most := 200
	for _, s := range c.Sources {
		most += 2 * len(s.Records)
	}
	return most
}

// stages lists the sources, each pipe's start and steps, and last the sinks.
func (c *Case) stages() (stages []*stage) {
	named := streams{}
	add := func(pipe string, step Step, in ...*stream) *stream {
		stages = append(stages, newStage(pipe, step, in, 2*c.mostRows()))
		return &stages[len(stages)-1].stream
	}
	for _, s := range c.Sources {
		named[s.Name] = add(s.Name, reading{s})
	}
	for _, p := range c.Pipes {
		last := add(p.Name, merging{union: p.Union}, named.all(p.From)...)
		for _, step := range p.Steps {
			last = add(p.Name, step, append([]*stream{last}, named.all(othersOf(step))...)...)
		}
		named[p.Name] = last
	}
	for _, s := range c.Sinks {
		add(s.From, writing{sink: s}, named.all([]string{s.From})...)
	}
	return stages
}

type streams map[string]*stream

func (s streams) all(names []string) []*stream {
	return mapped(names, func(name string) *stream {
		require(s[name] != nil)
		return s[name]
	})
}

// judge applies its trap's limit to a source or pipe that lost records.
func (e *Expected) judge(c *Case, name string, stages []*stage) {
	trap, trapped := c.Traps[name]
	if !trapped {
		trap, trapped = c.Traps["*"]
	}
	lost, entered := int64(len(e.losses[name])), int64(len(stages[0].rows)+len(stages[0].losses))
	e.entered[name] = entered
	var over bool
	switch {
	case !trapped:
		e.untrapped = append(e.untrapped, name)
	case trap.Records != nil:
		over = lost > *trap.Records
	case trap.Percent != nil:
		over = lost*100 > entered**trap.Percent
	case lost > 100 && lost*10 > entered:
		over = true
	case lost >= entered:
		if over = true; !slices.ContainsFunc(stages, (*stage).lostAll) {
			giveUp("a pipe made more records than entered it, and lost as many")
		}
	}
	if over {
		e.overLimit = append(e.overLimit, name)
	}
}

func (s *stage) lostAll() bool {
	if len(s.in) == 0 {
		return len(s.rows) == 0
	}
	return len(s.losses) > 0 && len(s.losses) == len(s.in[0].rows)
}
