package op

import (
	"errors"
	"math"

	"github.com/weir/weir/tuple"
)

var errNeedsOrder = errors.New("an aggregator that needs its records in order cannot be merged")

// mostHeldValues is how many values of one group a quantile keeps before it moves them to a spool.
const mostHeldValues = 1 << 15

// quantile takes values in order, group after group, and keeps them as one sequence.
// A state is where its values start in that sequence, and their count.
type quantile struct {
	q         float64
	spool     Spool // the sequence's first values
	spooled   int
	held      []float64 // and the rest
	converted []float64
}

func bindQuantile(arguments tuple.Fields, q float64) (Fold, error) {
	return Fold{Results: []tuple.Type{tuple.Float}, Words: 2, Start: func(w Worker) Accumulator {
		return &quantile{q: q, spool: w.NewSpool(tuple.Fields{{Type: tuple.Float}}, nil)}
	}}, needNumber(arguments[0])
}

func (a *quantile) Add(states States, arguments []*tuple.Column) error {
	if len(a.held) >= mostHeldValues {
		if err := a.spool.Add(&tuple.Batch{Len: len(a.held), Columns: []*tuple.Column{{Type: tuple.Float, Floats: a.held}}}); err != nil {
			return err
		}
		a.spooled, a.held = a.spooled+len(a.held), a.held[:0]
	}
	for i, v := range asFloats(&a.converted, arguments[0]) {
		if state := states.Words[states.At[i]:]; !arguments[0].IsNull(i) {
			if state[1]++; state[1] == 1 {
				state[0] = uint64(a.spooled + len(a.held))
			}
			a.held = append(a.held, v)
		}
	}
	return nil
}

func (a *quantile) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		start, count := int(states.Words[at]), int(states.Words[at+1])
		if count == 0 {
			results[0].SetNull(i)
			continue
		}
		below, beyond := quantilePosition(a.q, count)
		low, err := a.value(start + below)
		if err != nil {
			return err
		}
		high, err := a.value(start + min(below+1, count-1))
		if err != nil {
			return err
		}
		results[0].Floats[i] = interpolate(low, high, beyond)
	}
	return nil
}

func (a *quantile) value(position int) (float64, error) {
	if position >= a.spooled {
		return a.held[position-a.spooled], nil
	}
	return a.spooledValue(position)
}

// spooledValue stands apart because its closure costs an allocation.
func (a *quantile) spooledValue(position int) (found float64, err error) {
	err = a.spool.Read(func(b *tuple.Batch) error {
		if position >= 0 && position < b.Len {
			found = b.Columns[0].Floats[position]
		}
		position -= b.Len
		return nil
	})
	return found, err
}

func (*quantile) Merge(States, []*tuple.Column) error  { return errNeedsOrder }
func (*quantile) Export(States, []*tuple.Column) error { return errNeedsOrder }
func (a *quantile) Size() int64                        { return 8 * int64(len(a.held)) }

func (a *quantile) Reset() {
	a.spool.Reset()
	a.spooled, a.held = 0, a.held[:0]
}

// quantilePosition returns the sorted value at or below a quantile, and how far the quantile lies toward the next.
func quantilePosition(q float64, count int) (below int, beyond float64) {
	whole, beyond := math.Modf(q * float64(count-1))
	return int(whole), beyond
}

func interpolate(low, high, beyond float64) float64 {
	if beyond == 0 || low == high {
		return low + 0
	}
	if gap := high - low; !math.IsInf(gap, 0) {
		return low + float64(gap*beyond)
	}
	return float64(low*(1-beyond)) + float64(high*beyond)
}
