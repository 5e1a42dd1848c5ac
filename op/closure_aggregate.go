package op

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// Aggregate reduces each group with closures. start makes a state of each record, merge makes one state of two, and
// finish turns a group's state into its results. In and Out are as for [Map], and S is any type that holds data.
//
// Parts of a group are merged apart, before the shuffle, so the result must not depend on the order of the merges;
// otherwise see [Aggregator.InSortOrder]. merge may change and return either argument.
//
// If start fails the record is bad, and reaches no aggregator. If merge panics or finish fails, the group's record is.
// With no keys and no records, finish gets the zero S.
func Aggregate[In, S, Out any](start func(In) (S, error), merge func(a, b S) S, finish func(S) (Out, error)) Aggregator {
	return aggregating(
		stateless(usercode.Of(start), start == nil, start), usercode.Of(merge), merge,
		stateless(usercode.Of(finish), finish == nil, finish))
}

// AggregateWith is [Aggregate] for a start and a finish that take a state for each worker. Each has its own.
func AggregateWith[State, In, S, Out any](setUp SetUp[State], start func(State, In) (S, error), merge func(a, b S) S, finish func(State, S) (Out, error)) Aggregator {
	return aggregating(withState(usercode.Of(start), setUp, start), usercode.Of(merge), merge, withState(usercode.Of(finish), setUp, finish))
}

// InSortOrder returns the aggregator folding each group in the order of its secondary sort, after the shuffle.
func (a Aggregator) InSortOrder() Aggregator {
	if a.Needs == AnyOrder {
		a.Label, a.Needs = a.Label+" in sort order", SortOrder
	}
	return a
}

// partial is what is known of a group. The same columns hold it at every stage.
type partial[S any] struct {
	state S
	// started is false if the group has had no record: the zero S need not be neutral.
	started bool
	// failure travels with the group until finish, the stage that can find it bad.
	failure string
}

func aggregating[In, S, Out any](start closure[func(In) (S, error)], mergePlace usercode.Place, merge func(a, b S) S, finish closure[func(S) (Out, error)]) Aggregator {
	in, state, out := binding.Of[In](), binding.OfState[partial[S]](), binding.Of[Out]()
	a := Aggregator{Label: fmt.Sprintf("aggregate %s through %s to %s", in, state, out), Closure: true}
	partials, stateErr := state.Results(nil)
	results, outErr := out.Results(nil)
	switch a.Err = cmp.Or(start.err, finish.err, in.Err(), stateErr, outErr); {
	case a.Err != nil:
		return a
	case merge == nil:
		a.Err = errNilClosure
		return a
	case len(results) == 0:
		a.Err = errors.New("an aggregate needs a result: give the struct that finish returns a member")
		return a
	}
	// A grouping's results have different names, so these differ from its other aggregators' too.
	for i := range partials {
		partials[i].Name = tuple.Hidden(fmt.Sprintf("%s start %d", results[0].Name, i))
		a.Folded = append(a.Folded, tuple.Hidden(fmt.Sprintf("%s state %d", results[0].Name, i)))
	}
	a.Arguments, a.Results = partials.Names(), results.Names()
	a.Prepare = &Function{Label: "start " + a.Label, Closure: true, Bind: func(arguments tuple.Fields) (Bound, error) {
		reading, err := in.Find(arguments)
		return bindMap(adapt(start, starting), arguments, reading, partials, state), err
	}}
	a.Finish = &Function{Label: "finish " + a.Label, Closure: true, Bind: func(arguments tuple.Fields) (Bound, error) {
		return bindMap(adapt(finish, finishing), arguments, state.InOrder(), results, out), nil
	}}
	a.Bind = func(tuple.Fields) (Fold, error) {
		return Fold{Results: partials.Types(), Words: 1, Partials: partials.Types(), Start: func(w Worker) Accumulator {
			return newMerger(newGuard(w, mergePlace), state, merge)
		}}, nil
	}
	return a
}

func adapt[F, G any](c closure[F], wrap func(F) G) closure[G] {
	return closure[G]{place: c.place, start: func(w Worker) (G, error) {
		f, err := c.start(w)
		return wrap(f), err
	}}
}

func starting[In, S any](start func(In) (S, error)) func(In) (partial[S], error) {
	return func(record In) (partial[S], error) {
		state, err := start(record)
		return partial[S]{state: state, started: true}, err
	}
}

func finishing[S, Out any](finish func(S) (Out, error)) func(partial[S]) (Out, error) {
	return func(p partial[S]) (results Out, err error) {
		if p.failure != "" {
			return results, errors.New(p.failure)
		}
		return finish(p.state)
	}
}

// merger holds its states as Go values. A state's word is its place among them plus 1, or 0 if it has none.
type merger[S any] struct {
	*guard
	merge  func(a, b S) S
	reader *binding.Reader[partial[S]]
	writer *binding.Writer[partial[S]]
	held   []partial[S]
	// freed is what the reader had copied at the last Reset. The states may point to all that it has copied since.
	freed int64

	// These serve one call.
	states   States
	batch    tuple.Batch
	incoming []partial[S]
	faults   tuple.Faults
	rows     []int32
}

func newMerger[S any](g *guard, state binding.Struct[partial[S]], merge func(a, b S) S) *merger[S] {
	return &merger[S]{guard: g, merge: merge, reader: state.InOrder().NewReader(), writer: state.NewWriter(nil)}
}

func (m *merger[S]) Add(states States, arguments []*tuple.Column) error {
	return m.Merge(states, arguments)
}

func (m *merger[S]) Merge(states States, partials []*tuple.Column) error {
	m.faults.Reset()
	m.states, m.batch = states, tuple.Batch{Len: len(states.At), Columns: partials}
	m.incoming = m.reader.Read(&m.batch, &m.faults)
	for _, fault := range m.faults.All() {
		m.incoming[fault.Row] = m.failed(m.place.Failed(fault.Err))
	}
	return m.each(len(states.At), m.mergeRow, func(row int, err error) error {
		m.held[states.Words[states.At[row]]-1] = m.failed(err)
		return nil
	})
}

func (*merger[S]) failed(err error) partial[S] {
	return partial[S]{started: true, failure: "merging at " + err.Error()}
}

func (m *merger[S]) mergeRow(row int) error {
	word, incoming := &m.states.Words[m.states.At[row]], &m.incoming[row]
	switch {
	case !incoming.started:
	case *word == 0:
		m.held = append(m.held, *incoming)
		*word = uint64(len(m.held))
	case incoming.failure != "":
		m.held[*word-1] = *incoming
	case m.held[*word-1].failure == "":
		held := &m.held[*word-1].state
		*held = m.merge(*held, incoming.state)
	}
	return nil
}

func (m *merger[S]) Export(states States, partials []*tuple.Column) error {
	return m.Result(states, partials)
}

func (m *merger[S]) Result(states States, results []*tuple.Column) error {
	m.writer.Truncate(0)
	m.rows = m.rows[:0]
	for row, at := range states.At {
		var p partial[S]
		if word := states.Words[at]; word > 0 {
			p = m.held[word-1]
		}
		if err := m.writer.Add(p); err != nil {
			if err := m.writer.Add(m.failed(m.place.Failed(err))); err != nil {
				return m.place.Failed(err)
			}
		}
		m.rows = append(m.rows, int32(row))
	}
	for i, written := range m.writer.Batch().Columns {
		results[i].Gather(written, m.rows)
	}
	return nil
}

func (m *merger[S]) Size() int64 {
	return int64(cap(m.held))*int64(unsafe.Sizeof(partial[S]{})) + m.reader.Copied() - m.freed
}

func (m *merger[S]) Reset() {
	clear(m.held)
	if m.held, m.freed = m.held[:0], m.reader.Copied(); cap(m.held) > 2*tuple.BatchSize {
		m.held = nil
	}
}
