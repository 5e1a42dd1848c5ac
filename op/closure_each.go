package op

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// Map computes fields with a closure. The members of the struct In name the fields that it reads, and those of Out
// the fields that it sets. An error or a panic makes the record bad.
//
// Workers call f at the same time. It is not called at all if Out has fields and none of them is in use.
func Map[In, Out any](f func(In) (Out, error)) Function {
	return mapping(stateless(usercode.Of(f), f == nil, f))
}

// MapWith is [Map] for a closure that takes a state for each worker, such as its [Context].
func MapWith[State, In, Out any](setUp SetUp[State], f func(State, In) (Out, error)) Function {
	return mapping(withState(usercode.Of(f), setUp, f))
}

// FlatMap is [Map] for a closure that emits any number of records for each. If it fails, none of them survives.
// emit must not be called on two goroutines at once, or after f has returned.
func FlatMap[In, Out any](f func(record In, emit func(Out)) error) Function {
	return flatMapping(stateless(usercode.Of(f), f == nil, f))
}

// FlatMapWith is [FlatMap] for a closure that takes a state for each worker.
func FlatMapWith[State, In, Out any](setUp SetUp[State], f func(state State, record In, emit func(Out)) error) Function {
	return flatMapping(stateful(usercode.Of(f), f == nil, setUp, func(state State) func(In, func(Out)) error {
		return func(record In, emit func(Out)) error { return f(state, record, emit) }
	}))
}

// Filter keeps the records for which a closure gives true. In is as for [Map].
func Filter[In any](f func(In) (keep bool, err error)) Function {
	return filtering("filter", stateless(usercode.Of(f), f == nil, f))
}

// FilterWith is [Filter] for a closure that takes a state for each worker.
func FilterWith[State, In any](setUp SetUp[State], f func(State, In) (keep bool, err error)) Function {
	return filtering("filter", withState(usercode.Of(f), setUp, f))
}

// Check is an assertion, for an Each or for [AssertGroup]: a record is bad if the closure gives an error.
// In is as for [Map]. Its level is ValidAssertions.
func Check[In any](f func(In) error) Function {
	return checking(stateless(usercode.Of(f), f == nil, func(record In) (bool, error) { return true, f(record) }))
}

// CheckWith is [Check] for a closure that takes a state for each worker.
func CheckWith[State, In any](setUp SetUp[State], f func(State, In) error) Function {
	return checking(stateful(usercode.Of(f), f == nil, setUp, func(state State) func(In) (bool, error) {
		return func(record In) (bool, error) { return true, f(state, record) }
	}))
}

func withState[State, In, Out any](place usercode.Place, setUp SetUp[State], f func(State, In) (Out, error)) closure[func(In) (Out, error)] {
	return stateful(place, f == nil, setUp, func(state State) func(In) (Out, error) {
		return func(record In) (Out, error) { return f(state, record) }
	})
}

func mapping[In, Out any](c closure[func(In) (Out, error)]) Function {
	in, out := binding.Of[In](), binding.Of[Out]()
	return Function{Label: fmt.Sprintf("map %s to %s", in, out), Closure: true, Bind: func(arguments tuple.Fields) (Bound, error) {
		reading, inErr := in.Find(arguments)
		results, outErr := out.Results(arguments)
		return bindMap(c, arguments, reading, results, out), cmp.Or(c.err, inErr, outErr)
	}}
}

func bindMap[In, Out any](c closure[func(In) (Out, error)], arguments tuple.Fields, reading binding.Reading[In], results tuple.Fields, out binding.Struct[Out]) Bound {
	return Bound{Results: results, Takes: reading.Positions, Always: len(results) == 0, CanFail: true, Start: func(w Worker, used []bool) (Kernel, error) {
		f, err := c.start(w)
		records, writer := newCalls(w, c.place, arguments, reading), out.NewWriter(used)
		var rows []int32
		var plain []Out // has a place for each record, if the writer can take them all at once
		call := func(all []In) error {
			if plain != nil {
				return mapInto(plain, all, f, records.guard)
			}
			for ; records.more(len(all)); records.at++ {
				result, err := f(all[records.at])
				if err == nil {
					err = writer.Add(result)
				}
				if err != nil {
					return err
				}
			}
			return nil
		}
		return func(in *tuple.Batch, out Output) error {
			plain = writer.Lend(in.Len)
			if err := records.run(in, out, call, records.reject); err != nil {
				return err
			}
			if records.faults.Len() == 0 {
				return out.EmitAll(writer.Batch().Columns, nil)
			}
			if rows = records.faults.Good(rows[:0], in.Len); plain != nil {
				for i, row := range rows {
					plain[i] = plain[row]
				}
				writer.Truncate(len(rows))
			}
			return out.Emit(writer.Batch().Columns, rows)
		}, err
	}}
}

func mapInto[In, Out any](results []Out, all []In, f func(In) (Out, error), g *guard) (err error) {
	for row := g.at; row < len(all) && atomic.LoadUint32(&g.cancelled) == 0; g.at = row {
		if results[row], err = f(all[row]); err != nil {
			return err
		}
		row++
	}
	return nil
}

func flatMapping[In, Out any](c closure[func(In, func(Out)) error]) Function {
	in, out := binding.Of[In](), binding.Of[Out]()
	return Function{Label: fmt.Sprintf("flat map %s to %s", in, out), Closure: true, Bind: func(arguments tuple.Fields) (Bound, error) {
		reading, inErr := in.Find(arguments)
		results, outErr := out.Results(arguments)
		return Bound{Results: results, Takes: reading.Positions, Always: true, CanFail: true, Start: func(w Worker, used []bool) (Kernel, error) {
			f, err := c.start(w)
			records := newCalls(w, c.place, arguments, reading)
			return flatMapKernel(f, records, newOutbox(w, out, results, used, records.reject)), err
		}}, cmp.Or(c.err, inErr, outErr)
	}}
}

func flatMapKernel[In, Out any](f func(In, func(Out)) error, records *calls[In], box *outbox[Out]) Kernel {
	var output Output
	box.send = func(results *tuple.Batch, rows []int32) error { return output.Emit(results.Columns, rows) }
	emit, stopped := box.emit, box.stopped
	call := func(all []In) error {
		for ; records.more(len(all)); records.at++ {
			if err := box.end(records.at, f(all[records.at], emit)); err != nil {
				return err
			}
		}
		return nil
	}
	return func(in *tuple.Batch, out Output) error {
		output = out
		if err := records.run(in, out, call, stopped); err != nil {
			return err
		}
		return box.flush()
	}
}

func checking[In any](c closure[func(In) (bool, error)]) Function {
	check := filtering("check", c)
	check.Assertion = ValidAssertions
	return check
}

func filtering[In any](kind string, c closure[func(In) (bool, error)]) Function {
	in := binding.Of[In]()
	return Function{Label: fmt.Sprintf("%s %s", kind, in), Closure: true, Bind: func(arguments tuple.Fields) (Bound, error) {
		reading, err := in.Find(arguments)
		return Bound{Takes: reading.Positions, Always: true, CanFail: true, Start: func(w Worker, _ []bool) (Kernel, error) {
			f, err := c.start(w)
			records := newCalls(w, c.place, arguments, reading)
			var rows []int32
			var kept tuple.Column
			call := func(all []In) error { return mapInto(kept.Bools, all, f, records.guard) }
			return func(in *tuple.Batch, out Output) error {
				kept.Bools = tuple.Resize(kept.Bools, in.Len)
				if err := records.run(in, out, call, records.reject); err != nil {
					return err
				}
				rows = TrueRows(rows, &kept, &records.faults)
				return keepRows(in, rows, out)
			}, err
		}}, cmp.Or(c.err, err)
	}}
}
