// Package oracle checks the planner and the engine against a naive interpreter, on random flows.
//
// [Generate] makes a [Case] from a seed. [Case.Interpret] works out its results a record at a time, with none of the
// engine's code. [Checker.Check] runs it as a flow and compares, and [Shrink] makes a failure small.
// [Checker.Test] does all of that for many seeds:
//
//	oracle.Checker{Cases: 200, Options: []weir.Option{weir.Workers(2)}}.Test(t)
package oracle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir"
	"github.com/weir/weir/tuple"
)

// Case is a flow with its data, laid out as a flow file is.
type Case struct {
	Sources []Source
	// Pipes read only sources and earlier pipes.
	Pipes []Pipe
	Sinks []Sink
	// Traps are by the name that they cover, or "*".
	Traps map[string]Trap
}

// Source is some records in memory. A nil one has broken structure.
type Source struct {
	Name    string
	Fields  tuple.Fields
	Records []Record
}

// Pipe merges some sources or pipes, and applies steps.
type Pipe struct {
	Name  string
	From  []string
	Union bool
	Steps []Step
}

// Sink takes a source or pipe.
type Sink struct {
	From string
	// NotNull, if set, names a field without which the sink cannot write a record.
	NotNull string
	// ClusterBy names fields whose records the sink needs together, as a partitioned folder does.
	ClusterBy []string
}

// Trap has a max in Records or in Percent, or else the default.
type Trap struct {
	Records *int64
	Percent *int64
}

func (t Trap) String() string {
	switch {
	case t.Records != nil:
		return fmt.Sprint("max ", *t.Records)
	case t.Percent != nil:
		return fmt.Sprint("max ", *t.Percent, "%")
	}
	return "no max"
}

// Step is one step of a pipe. Its inputs are the records so far, and then those of any pipes that it joins.
type Step interface {
	// fields returns those of the output. It gives up if the step does not fit its inputs.
	fields(in []*stream) tuple.Fields
	// needs returns the names in use in each input, given those in the output. Names that an input lacks are ignored.
	needs(in []*stream, used []string) [][]string
	interpret(s *stage)
	build(p *weir.Pipe, b *builder) *weir.Pipe
}

// joining is a Step that has more than one input.
type joining interface{ others() []string }

func othersOf(step Step) []string {
	if j, joins := step.(joining); joins {
		return j.others()
	}
	return nil
}

// String shows the flow, and the first records of each source.
func (c *Case) String() string {
	const mostShown = 30
	var b strings.Builder
	for _, s := range c.Sources {
		fmt.Fprintf(&b, "source %s %s, %d records\n", s.Name, s.Fields, len(s.Records))
		for _, r := range s.Records[:min(len(s.Records), mostShown)] {
			if r == nil {
				fmt.Fprintln(&b, "  broken")
			} else {
				fmt.Fprintf(&b, "  %s\n", r)
			}
		}
	}
	for _, p := range c.Pipes {
		fmt.Fprintf(&b, "pipe %s from %v%s\n", p.Name, p.From, map[bool]string{true: " as a union"}[p.Union])
		for _, step := range p.Steps {
			fmt.Fprintf(&b, "  %s%+v\n", strings.TrimPrefix(fmt.Sprintf("%T", step), "oracle."), step)
		}
	}
	for _, s := range c.Sinks {
		fmt.Fprintf(&b, "sink %+v\n", s)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Traps)) {
		fmt.Fprintf(&b, "trap %s: %s\n", name, c.Traps[name])
	}
	return b.String()
}

// pruned returns a copy without what reaches no sink. Its lists of sources, pipes, sinks and traps are its own.
func (c *Case) pruned() *Case {
	reached := map[string]bool{"*": true}
	for _, s := range c.Sinks {
		reached[s.From] = true
	}
	for _, p := range slices.Backward(c.Pipes) {
		for _, name := range slices.Concat(p.From, slices.Concat(mapped(p.Steps, othersOf)...)) {
			reached[name] = reached[name] || reached[p.Name]
		}
	}
	traps := maps.Clone(c.Traps)
	maps.DeleteFunc(traps, func(name string, _ Trap) bool { return !reached[name] })
	return &Case{
		Sources: filtered(c.Sources, func(s Source) bool { return reached[s.Name] }),
		Pipes:   filtered(c.Pipes, func(p Pipe) bool { return reached[p.Name] }),
		Sinks:   slices.Clone(c.Sinks), Traps: traps,
	}
}

func filtered[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

func without(names []string, unwanted ...string) []string {
	return filtered(names, func(name string) bool { return !slices.Contains(unwanted, name) })
}

func typeOf(fields tuple.Fields, name string) tuple.Type {
	require(fields.Index(name) >= 0)
	return fields[fields.Index(name)].Type
}

func pick(fields tuple.Fields, names []string) tuple.Fields {
	return mapped(names, func(name string) tuple.Field { return tuple.Field{Name: name, Type: typeOf(fields, name)} })
}

// withField replaces a field in place, or appends it.
func withField(fields tuple.Fields, name string, t tuple.Type) tuple.Fields {
	fields = slices.Clone(fields)
	if at := fields.Index(name); at >= 0 {
		fields[at].Type = t
		return fields
	}
	return append(fields, tuple.Field{Name: name, Type: t})
}
