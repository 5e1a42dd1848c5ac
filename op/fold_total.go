package op

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/weir/weir/tuple"
)

// bindTotal binds a sum or a mean. Exact totals are wider than their type, so the order of adding cannot matter.
func bindTotal(name string, arguments tuple.Fields, mean bool) (Fold, error) {
	result, words := arguments[0].Type, 3
	if result.Kind == tuple.KindDecimal {
		result.Precision, words = tuple.MaxPrecision, 4
	}
	var accumulator Accumulator = exactTotal{name: name, sumType: result, mean: mean}
	if result == tuple.Float {
		accumulator = floatTotal{mean: mean}
	}
	if mean {
		result = tuple.Float
	}
	fold := wordFold(result, words, func() Accumulator { return accumulator })
	fold.Infallible = result == tuple.Float
	return fold, needNumber(arguments[0])
}

// floatTotal's state is a count, a sum, and what rounding has taken from the sum.
type floatTotal struct {
	inWords
	mean bool
}

func addFloat(state *[3]uint64, count uint64, v, lostBefore float64) {
	old := math.Float64frombits(state[1])
	sum := old + v
	taken := sum - old
	state[0] += count
	state[1] = math.Float64bits(sum)
	state[2] = math.Float64bits(math.Float64frombits(state[2]) + ((old - (sum - taken)) + (v - taken) + lostBefore))
}

func (floatTotal) Add(states States, arguments []*tuple.Column) error {
	values, nulls := arguments[0].Floats[:len(states.At)], arguments[0].Nulls
	for i, at := range states.At {
		if !isMarked(nulls, i) {
			addFloat(stateOf[[3]uint64](states.Words, at), 1, values[i], 0)
		}
	}
	return nil
}

func (floatTotal) Merge(states States, partials []*tuple.Column) error {
	for i, at := range states.At {
		addFloat((*[3]uint64)(states.Words[at:]), uint64(partials[0].Ints[i]), floatIn(partials[1], i), floatIn(partials[2], i))
	}
	return nil
}

func (t floatTotal) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		count, sum := states.Words[at], math.Float64frombits(states.Words[at+1])
		if lost := math.Float64frombits(states.Words[at+2]); !math.IsNaN(lost) {
			sum += lost
		}
		switch {
		case count == 0:
			results[0].SetNull(i)
		case t.mean:
			results[0].Floats[i] = sum / float64(count)
		default:
			results[0].Floats[i] = sum
		}
	}
	return nil
}

// exactTotal's state is a count and a signed sum, from its lowest word: two words for ints, three for decimals.
type exactTotal struct {
	inWords
	name    string
	sumType tuple.Type
	mean    bool
}

func (exactTotal) Add(states States, arguments []*tuple.Column) error {
	values, nulls := arguments[0], arguments[0].Nulls
	for i, v := range values.Ints {
		if !isMarked(nulls, i) {
			state := stateOf[[3]uint64](states.Words, states.At[i])
			low, carry := bits.Add64(state[1], uint64(v), 0)
			state[0], state[1], state[2] = state[0]+1, low, state[2]+uint64(v>>63)+carry
		}
	}
	for i, v := range values.Decimals {
		if !isMarked(nulls, i) {
			state := stateOf[[4]uint64](states.Words, states.At[i])
			low, carry := bits.Add64(state[1], v.Lo, 0)
			high, carry := bits.Add64(state[2], uint64(v.Hi), carry)
			state[0], state[1], state[2], state[3] = state[0]+1, low, high, state[3]+uint64(v.Hi>>63)+carry
		}
	}
	return nil
}

func (exactTotal) Merge(states States, partials []*tuple.Column) error {
	for i, at := range states.At {
		// The count cannot overflow, so it can be added as the lowest word of the sum.
		state, carry := states.Words[at:], uint64(0)
		for word, partial := range partials {
			state[word], carry = bits.Add64(state[word], uint64(partial.Ints[i]), carry)
		}
	}
	return nil
}

func (t exactTotal) Result(states States, results []*tuple.Column) error {
	out := results[0]
	for i, at := range states.At {
		count, sum := states.Words[at], tuple.Int128{Lo: states.Words[at+1], Hi: int64(states.Words[at+2])}
		top := sum.Hi >> 63
		if t.sumType != tuple.Int {
			top = int64(states.Words[at+3])
		}
		narrow, isNarrow := sum.Int64()
		switch fits := top == sum.Hi>>63; {
		case count == 0:
			out.SetNull(i)
		case t.mean && fits:
			out.Floats[i] = sum.Float64(t.sumType.Scale) / float64(count)
		case t.mean:
			whole := big.NewInt(top - sum.Hi>>63)
			whole.Lsh(whole, 128).Add(whole, sum.Big())
			total, _ := new(big.Rat).SetFrac(whole, tuple.Pow10(t.sumType.Scale).Big()).Float64()
			out.Floats[i] = total / float64(count)
		case t.sumType == tuple.Int && isNarrow:
			out.Ints[i] = narrow
		case t.sumType != tuple.Int && fits && sum.HasAtMost(tuple.MaxPrecision):
			out.Decimals[i] = sum
		default:
			return fmt.Errorf("the sum %q overflows its type, %s: cast the values to a wider decimal or to float", t.name, t.sumType)
		}
	}
	return nil
}
