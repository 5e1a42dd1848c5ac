package weir

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// Pipe is a stream of records, and the steps that make it. It knows nothing of storage.
//
// A Pipe is immutable: each method returns a longer one, and to use a pipe twice splits its stream.
// Mistakes are reported when the flow is connected, with the line that made them.
type Pipe struct {
	name     string
	operator plan.Operator
	inputs   []*Pipe
	place    tuple.Place
	err      error
	// sides are set on the result of a CoGroup, which an Every may follow.
	sides []Side
}

// NewPipe starts a pipe that reads the [Source] of that name.
func NewPipe(name string) *Pipe { return &Pipe{name: name, operator: plan.Source{}, place: caller()} }

// caller returns the place of the call to the function that calls it.
func caller() tuple.Place {
	_, file, line, _ := runtime.Caller(2)
	return tuple.Place{File: file, Line: int64(line)}
}

func (p *Pipe) then(place tuple.Place, operator plan.Operator) *Pipe {
	return &Pipe{name: p.name, operator: operator, inputs: []*Pipe{p}, place: place}
}

func (p *Pipe) refuse(place tuple.Place, err error) *Pipe {
	next := p.then(place, plan.Name{})
	next.err = err
	return next
}

// Name returns the name by which a [Trap] covers the pipe's latest step.
func (p *Pipe) Name() string { return p.name }

// Named starts a branch with another name, so that its steps can have a trap of their own.
func (p *Pipe) Named(name string) *Pipe {
	next := p.then(caller(), plan.Name{})
	next.name = name
	return next
}

// At says where the latest step was written, for a program that builds pipes from another language.
func (p *Pipe) At(place tuple.Place) *Pipe {
	moved := *p
	moved.place = place
	return &moved
}

// Selection chooses the arguments or the output of an Each. See [In] and [Out].
type Selection func(*plan.Each)

// In chooses the fields that a function sees. The default is all of them.
func In(arguments tuple.Selector) Selection { return func(e *plan.Each) { e.In = arguments } }

// Out chooses what comes out, from the input and the function's results. Most functions default to [tuple.Set].
func Out(output tuple.Selector) Selection { return func(e *plan.Each) { e.Out = output } }

// Each applies a function, filter or assertion to every record.
func (p *Pipe) Each(function op.Function, selections ...Selection) *Pipe {
	if function.Bind == nil {
		return p.refuse(caller(), errors.New("the function is empty: make it with package op"))
	}
	each := plan.Each{Function: function}
	for _, selection := range selections {
		selection(&each)
	}
	return p.then(caller(), each)
}

// SubAssembly is some steps that can be used in many pipes.
type SubAssembly func(*Pipe) *Pipe

// Apply adds the steps of a sub-assembly.
func (p *Pipe) Apply(steps SubAssembly) *Pipe { return steps(p) }

// GroupBy groups records by some fields, for the [Pipe.Every] after it. With no keys, all records are one group,
// even if there are none. With no Every, it sorts the records by the keys.
func (p *Pipe) GroupBy(keys ...string) *Pipe {
	return p.then(caller(), plan.GroupBy{Keys: slices.Clone(keys)})
}

// SortBy orders the records within each group of the GroupBy directly before it. A name after "-" descends.
func (p *Pipe) SortBy(order ...string) *Pipe {
	place := caller()
	grouped := p.regrouped(place)
	group, isGrouping := grouped.operator.(plan.GroupBy)
	if !isGrouping {
		return p.refuse(place, errors.New("SortBy must come directly after GroupBy or CoGroup: for a total order, use Sort"))
	}
	group.Order = slices.Concat(group.Order, order)
	sorted := *grouped
	sorted.operator = group
	return &sorted
}

// Every applies operations to each group: any number of aggregators and group assertions, or one buffer or window.
func (p *Pipe) Every(operations ...op.GroupOperation) *Pipe {
	place := caller()
	if len(operations) == 0 || slices.ContainsFunc(operations, func(o op.GroupOperation) bool { return o == nil }) {
		return p.refuse(place, errors.New("an Every needs an operation: for the keys alone, use Unique"))
	}
	if buffer, isBuffer := operations[0].(op.Buffer); isBuffer && buffer.Sides > 0 && buffer.Sides == len(p.sides) {
		buffer.Sides = 0
		p, operations = groupSides(p.sides, place), append([]op.GroupOperation{buffer}, operations[1:]...)
	}
	p = p.regrouped(place)
	for _, operation := range operations {
		p = p.then(place, plan.Every{Operation: operation})
	}
	return p
}

// Sort puts all records in order. A name after "-" descends, and nulls come last either way.
// The order holds through later steps that work record by record, and in the sink.
func (p *Pipe) Sort(order ...string) *Pipe {
	if len(order) == 0 {
		return p.refuse(caller(), errors.New("a sort needs at least one field"))
	}
	return p.then(caller(), plan.Sort{Order: slices.Clone(order)})
}

// Unique gives the distinct values of some fields, and only those fields. With none, it uses all.
func (p *Pipe) Unique(fields ...string) *Pipe {
	keys := tuple.All
	if len(fields) > 0 {
		keys = tuple.Names(fields...)
	}
	return p.then(caller(), plan.Aggregate{Keys: keys})
}

// Limit gives the first n records. Reading may stop there.
func (p *Pipe) Limit(n int64) *Pipe {
	if n < 0 {
		return p.refuse(caller(), fmt.Errorf("a limit must be 0 or more, not %d", n))
	}
	return p.then(caller(), plan.Limit{N: n})
}

// Checkpoint stores the stream here, so that a run after a failure restarts from it, unless anything above has changed.
// It stores nothing below a stream or a closure that is not [Pure], or if there is no place for it: see [Checkpoints].
func (p *Pipe) Checkpoint(name string) *Pipe { return p.then(caller(), plan.Checkpoint{Name: name}) }

// Merge gives the records of all the pipes, in no order. Their fields must agree in name and type, and take the
// first one's order. The result's name is theirs, with "+" between them.
func Merge(first *Pipe, others ...*Pipe) *Pipe { return merge(caller(), false, first, others) }

// Union is Merge for pipes with different fields. New ones follow as they appear, and an absent one is null.
func Union(first *Pipe, others ...*Pipe) *Pipe { return merge(caller(), true, first, others) }

func merge(place tuple.Place, union bool, first *Pipe, others []*Pipe) *Pipe {
	merged := &Pipe{operator: plan.Merge{Union: union}, inputs: append([]*Pipe{first}, others...), place: place}
	var names []string
	for _, input := range merged.inputs {
		if input == nil {
			continue // Bind reports it.
		}
		for name := range strings.SplitSeq(input.name, "+") {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	merged.name = strings.Join(names, "+")
	return merged
}
