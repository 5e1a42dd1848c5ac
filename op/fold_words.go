package op

import (
	"math"
	"slices"
	"unsafe"

	"github.com/weir/weir/tuple"
)

// inWords is part of each Accumulator whose whole state is its words, which travel as int columns.
type inWords struct{}

func (inWords) Size() int64 { return 0 }
func (inWords) Reset()      {}

func (inWords) Export(states States, partials []*tuple.Column) error {
	for word, partial := range partials {
		for i, at := range states.At {
			partial.Ints[i] = int64(states.Words[int(at)+word])
		}
	}
	return nil
}

// stateOf returns the words at a position, with one check of bounds where a slice would take three.
func stateOf[State [2]uint64 | [3]uint64 | [4]uint64](words []uint64, at uint32) *State {
	last := len(*new(State)) - 1
	return (*State)(unsafe.Add(unsafe.Pointer(&words[int(at)+last]), -8*last))
}

// isMarked is a column's IsNull, for a loop that must keep the marks in registers while it writes elsewhere.
func isMarked(nulls []bool, row int) bool { return row < len(nulls) && nulls[row] }

func wordFold(result tuple.Type, words int, start func() Accumulator) Fold {
	return Fold{
		Results: []tuple.Type{result}, Words: words, InWords: true, Partials: slices.Repeat([]tuple.Type{tuple.Int}, words),
		Infallible: true, Start: func(Worker) Accumulator { return start() },
	}
}

// counter's state is the count.
type counter struct {
	inWords
	onlyTrue bool
}

func bindCount(tuple.Fields) (Fold, error) {
	return wordFold(tuple.Int, 1, func() Accumulator { return counter{} }), nil
}

func bindCountIf(arguments tuple.Fields) (Fold, error) {
	if arguments[0].Type != tuple.Bool {
		return Fold{}, wrongArgument(arguments[0], "a condition")
	}
	return wordFold(tuple.Int, 1, func() Accumulator { return counter{onlyTrue: true} }), nil
}

func (c counter) Add(states States, arguments []*tuple.Column) error {
	words := states.Words
	switch {
	case c.onlyTrue:
		for i, at := range states.At {
			words[at] += uint64(oneIf(arguments[0].Bools[i]) &^ oneIf(arguments[0].IsNull(i)))
		}
	case len(arguments) > 0 && arguments[0].HasNulls():
		for i, at := range states.At {
			words[at] += uint64(oneIf(!arguments[0].Nulls[i]))
		}
	default:
		for _, at := range states.At {
			words[at]++
		}
	}
	return nil
}

func (counter) Merge(states States, partials []*tuple.Column) error {
	for i, at := range states.At {
		states.Words[at] += uint64(partials[0].Ints[i])
	}
	return nil
}

func (c counter) Result(states States, results []*tuple.Column) error {
	return c.Export(states, results)
}

// spread's state is a count, a mean, and the sum of squared distances from it, as in Welford's method.
type spread struct {
	inWords
	converted []float64
}

func bindStddev(arguments tuple.Fields) (Fold, error) {
	return wordFold(tuple.Float, 3, func() Accumulator { return &spread{} }), needNumber(arguments[0])
}

func (s *spread) Add(states States, arguments []*tuple.Column) error {
	for i, v := range asFloats(&s.converted, arguments[0]) {
		if !arguments[0].IsNull(i) {
			// An infinity makes the result NaN, whatever the order.
			mergeSpread(states.Words[states.At[i]:], 1, v, v-v)
		}
	}
	return nil
}

func (*spread) Merge(states States, partials []*tuple.Column) error {
	for i, at := range states.At {
		if count := uint64(partials[0].Ints[i]); count > 0 {
			mergeSpread(states.Words[at:], count, floatIn(partials[1], i), floatIn(partials[2], i))
		}
	}
	return nil
}

func mergeSpread(state []uint64, count uint64, mean, squares float64) {
	had := float64(state[0])
	state[0] += count
	oldMean := math.Float64frombits(state[1])
	distance := mean - oldMean
	step := distance * (float64(count) / float64(state[0]))
	state[1] = math.Float64bits(oldMean + step)
	state[2] = math.Float64bits(math.Float64frombits(state[2]) + squares + had*distance*step)
}

func (*spread) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		if count := states.Words[at]; count < 2 {
			results[0].SetNull(i)
		} else {
			results[0].Floats[i] = math.Sqrt(math.Float64frombits(states.Words[at+2]) / float64(count-1))
		}
	}
	return nil
}

func floatIn(partial *tuple.Column, row int) float64 {
	return math.Float64frombits(uint64(partial.Ints[row]))
}

// asFloats returns a column of numbers as floats, converted into scratch if they are not.
func asFloats(scratch *[]float64, c *tuple.Column) []float64 {
	if c.Type == tuple.Float {
		return c.Floats
	}
	floats := (*scratch)[:0]
	for _, v := range c.Ints {
		floats = append(floats, float64(v))
	}
	for _, v := range c.Decimals {
		floats = append(floats, v.Float64(c.Type.Scale))
	}
	*scratch = floats
	return floats
}
