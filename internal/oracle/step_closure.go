package oracle

import (
	"errors"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Closures bind to fields by their structs, so all read the int closureField and set the int closureResult.
const (
	closureField   = "n"
	closureResult  = "result"
	closureModulus = 1009
)

type (
	argument struct{ N *int64 }
	result   struct{ Result int64 }
)

var errRefused = errors.New("the closure refuses this number")

func argumentOf(r Record) argument {
	if n, present := r[closureField].(int64); present {
		return argument{&n}
	}
	return argument{}
}

// number is from 0 to below closureModulus, and 0 for null.
func (a argument) number() int64 {
	if a.N == nil {
		return 0
	}
	return (*a.N%closureModulus + closureModulus) % closureModulus
}

func refuses(a argument) bool { return a.number()%11 == 3 }

// refusal fails for some numbers, with an error or a panic.
func (a argument) refusal() error {
	if !refuses(a) {
		return nil
	}
	if a.number()%2 == 0 {
		panic(errRefused)
	}
	return errRefused
}

// closureAggregator sums numbers, with a state that holds a pointer.
var closureAggregator = op.Aggregate(
	func(a argument) ([]int64, error) { return []int64{a.number()}, a.refusal() },
	func(a, b []int64) []int64 { return []int64{(a[0] + b[0]) % closureModulus} },
	func(total []int64) (result, error) { return result{append(total, 0)[0]}, nil },
)

func requireClosureField(in *stream) { require(typeOf(in.fields, closureField) == tuple.Int) }

// Closure applies user code to each record. Its Kind is "map", "flatMap" or "filter".
type Closure struct{ Kind string }

func (o Closure) fields(in []*stream) tuple.Fields {
	if requireClosureField(in[0]); o.Kind == "filter" {
		return in[0].fields
	}
	return withField(in[0].fields, closureResult, tuple.Int)
}

func (o Closure) needs(_ []*stream, used []string) [][]string {
	switch o.Kind {
	case "map":
		return needsOfSetting(used, closureResult, closureField)
	case "flatMap":
		used = without(used, closureResult)
	}
	return [][]string{append([]string{closureField}, used...)}
}

func (o Closure) interpret(s *stage) {
	if o.Kind == "map" {
		s.set(closureResult, func(r Record) (Value, bool) { return argumentOf(r).number() / 2, !refuses(argumentOf(r)) })
		return
	}
	s.each(func(r Record) (results []Record, good bool) {
		a := argumentOf(r)
		if o.Kind == "filter" {
			return keptIf(a.number()%4 != 1, r), !refuses(a)
		}
		for i := range a.number() % 4 {
			results = append(results, r.with(closureResult, i))
		}
		return results, !refuses(a)
	})
}

func (o Closure) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	switch o.Kind {
	case "map":
		return p.Each(op.Map(func(a argument) (result, error) { return result{a.number() / 2}, a.refusal() }))
	case "filter":
		return p.Each(op.Filter(func(a argument) (bool, error) { return a.number()%4 != 1, a.refusal() }))
	}
	return p.Each(op.FlatMap(func(a argument, emit func(result)) error {
		for i := range a.number() % 4 {
			emit(result{i})
		}
		return a.refusal()
	}))
}

// MapGroups is a closure that reads each group twice, and gives each record's running total less the group's.
// It fails, after emitting, for some totals.
type MapGroups struct{ Grouping }

func (o MapGroups) fields(in []*stream) tuple.Fields {
	o.check(in[0].fields)
	requireClosureField(in[0])
	return append(pick(in[0].fields, o.By), tuple.Field{Name: closureResult, Type: tuple.Int})
}

func (o MapGroups) needs([]*stream, []string) [][]string {
	return [][]string{append(o.reads(), closureField)}
}

func totalOf(rows []row) (total int64) {
	for _, r := range rows {
		total += argumentOf(r.Record).number()
	}
	return total
}

func (o MapGroups) interpret(s *stage) {
	for _, group := range o.groupsOrOne(s.in[0].rows) {
		requireTiesAlike(group, []string{closureField})
		left := totalOf(group)
		if refuses(argument{&left}) {
			s.losses = append(s.losses, loss{record: o.keyOf(group)})
			continue
		}
		for i := range group {
			left -= totalOf(group[i : i+1])
			s.emit(o.keyOf(group).with(closureResult, -left), 0)
		}
	}
}

func sumOf(records op.Records[argument]) (total int64) {
	for a := range records.All() {
		total += a.number()
	}
	return total
}

func (o MapGroups) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return o.every(p, op.MapGroups(func(_ struct{}, records op.Records[argument], emit func(result)) error {
		total, running := sumOf(records), int64(0)
		for a := range records.All() {
			running += a.number()
			emit(result{running - total})
		}
		return argument{&total}.refusal()
	}))
}

// MapSides is a closure over the two sides of a co-group. For each key it gives the left total less the right.
type MapSides struct {
	With string
	By   []string
}

func (o MapSides) others() []string { return []string{o.With} }
func (o MapSides) sides() []Side    { return []Side{{By: o.By}, {From: o.With, By: o.By}} }

func (o MapSides) fields(in []*stream) tuple.Fields {
	requireClosureField(in[0])
	requireClosureField(in[1])
	require(len(o.By) > 0 && slices.Equal(pick(in[0].fields, o.By), pick(in[1].fields, o.By)))
	return append(pick(in[0].fields, o.By), tuple.Field{Name: closureResult, Type: tuple.Int})
}

func (o MapSides) needs([]*stream, []string) [][]string {
	return slices.Repeat([][]string{append([]string{closureField}, o.By...)}, 2)
}

func (o MapSides) interpret(s *stage) {
	for _, group := range coGroups(s.in, o.sides()) {
		s.emit(slices.Concat(group...)[0].asKey(o.By).with(closureResult, totalOf(group[0])-totalOf(group[1])), 0)
	}
}

func (o MapSides) build(p *weir.Pipe, b *builder) *weir.Pipe {
	sides := b.sides(p, o.sides())
	return weir.CoGroup(sides[0], sides[1]).Every(op.MapSides(func(_ struct{}, both struct{ Left, Right op.Records[argument] }, emit func(result)) error {
		emit(result{sumOf(both.Left) - sumOf(both.Right)})
		return nil
	}))
}
