package op

import (
	"math"
	"strings"
	"unsafe"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// bindExtreme binds the greatest value if sign is 1, and the least if it is -1.
func bindExtreme(arguments tuple.Fields, sign int) (Fold, error) {
	t := arguments[0].Type
	fold := Fold{Results: []tuple.Type{t}, Words: 3, Partials: []tuple.Type{t}, Infallible: true}
	switch {
	case t == tuple.JSON:
		return Fold{}, wrongArgument(arguments[0], "a value that has an order")
	case t.Storage() == tuple.InStrings:
		fold.Start = func(Worker) Accumulator { return &extremeText{sign: sign} }
	case t.Storage() == tuple.InDecimals:
		fold.InWords, fold.Start = true, func(Worker) Accumulator { return extremeDecimal{sign: sign} }
	default:
		var flip uint64
		if sign < 0 {
			flip = math.MaxUint64
		}
		fold = wordFold(t, 2, func() Accumulator { return extreme{flip: flip} })
	}
	return fold, nil
}

// extreme's state is whether it has had a value, and the best so far as bits for which greater is better.
type extreme struct {
	inWords
	flip uint64
}

const signBit = 1 << 63

func (e extreme) Add(states States, arguments []*tuple.Column) error {
	values, nulls := arguments[0], arguments[0].Nulls
	for i, v := range values.Ints {
		if state := stateOf[[2]uint64](states.Words, states.At[i]); !isMarked(nulls, i) {
			state[0], state[1] = 1, max(state[1], uint64(v)^signBit^e.flip)
		}
	}
	for i, v := range values.Floats {
		if state := stateOf[[2]uint64](states.Words, states.At[i]); !isMarked(nulls, i) {
			state[0], state[1] = 1, max(state[1], sortkey.FloatOrder(v)^e.flip)
		}
	}
	for i, v := range values.Bools {
		if state := stateOf[[2]uint64](states.Words, states.At[i]); !isMarked(nulls, i) {
			state[0], state[1] = 1, max(state[1], uint64(oneIf(v))^e.flip)
		}
	}
	return nil
}

func (extreme) Merge(states States, partials []*tuple.Column) error {
	for i, at := range states.At {
		state := (*[2]uint64)(states.Words[at:])
		state[0], state[1] = state[0]|uint64(partials[0].Ints[i]), max(state[1], uint64(partials[1].Ints[i]))
	}
	return nil
}

func (e extreme) Result(states States, results []*tuple.Column) error {
	out := results[0]
	for i, at := range states.At {
		switch best := states.Words[at+1] ^ e.flip; {
		case states.Words[at] == 0:
			out.SetNull(i)
		case out.Type == tuple.Float:
			out.Floats[i] = sortkey.FloatOfOrder(best)
		case out.Type == tuple.Bool:
			out.Bools[i] = best != 0
		default:
			out.Ints[i] = int64(best ^ signBit)
		}
	}
	return nil
}

// extremeDecimal's state is whether it has had a value, and the best so far.
type extremeDecimal struct {
	inWords
	sign int
}

func decimalIn(state *[3]uint64) tuple.Int128 { return tuple.Int128{Lo: state[1], Hi: int64(state[2])} }

func (e extremeDecimal) Add(states States, arguments []*tuple.Column) error {
	for i, v := range arguments[0].Decimals {
		if state := (*[3]uint64)(states.Words[states.At[i]:]); !arguments[0].IsNull(i) && (state[0] == 0 || v.Cmp(decimalIn(state)) == e.sign) {
			*state = [3]uint64{1, v.Lo, uint64(v.Hi)}
		}
	}
	return nil
}

func (extremeDecimal) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		state := (*[3]uint64)(states.Words[at:])
		if results[0].Decimals[i] = decimalIn(state); state[0] == 0 {
			results[0].SetNull(i)
		}
	}
	return nil
}

func (e extremeDecimal) Merge(states States, partials []*tuple.Column) error {
	return e.Add(states, partials)
}
func (e extremeDecimal) Export(states States, partials []*tuple.Column) error {
	return e.Result(states, partials)
}

// extremeText's state is the best string's length plus 1, or 0 if it has none. The next two words are that string or,
// from the first that was too long for them on, where its room in long starts and ends.
type extremeText struct {
	sign int
	long []byte
}

const (
	inlineText = 16
	// outside marks the length of a state that has room in long.
	outside = 1 << 63
)

func (e *extremeText) room(state *[3]uint64) []byte {
	if state[0]&outside != 0 {
		return e.long[state[1]:state[2]]
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&state[1])), inlineText)
}

func (e *extremeText) best(state *[3]uint64) string {
	return tuple.View(e.room(state)[:state[0]&^outside-1])
}

func (e *extremeText) Add(states States, arguments []*tuple.Column) error {
	for i, v := range arguments[0].Strings {
		state := (*[3]uint64)(states.Words[states.At[i]:])
		if arguments[0].IsNull(i) || state[0] != 0 && strings.Compare(v, e.best(state)) != e.sign {
			continue
		}
		// Room at least doubles, so what a state leaves behind is less than what it holds.
		if had := len(e.room(state)); len(v) > had {
			start := len(e.long)
			e.long = tuple.Resize(e.long, start+max(len(v), 2*had))
			*state = [3]uint64{outside, uint64(start), uint64(len(e.long))}
		}
		state[0] = state[0]&outside | uint64(copy(e.room(state), v)+1)
	}
	return nil
}

func (e *extremeText) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		if state := (*[3]uint64)(states.Words[at:]); state[0] == 0 {
			results[0].SetNull(i)
		} else {
			results[0].Strings[i] = e.best(state)
		}
	}
	return nil
}

func (e *extremeText) Merge(states States, partials []*tuple.Column) error {
	return e.Add(states, partials)
}
func (e *extremeText) Export(states States, partials []*tuple.Column) error {
	return e.Result(states, partials)
}
func (e *extremeText) Size() int64 { return int64(len(e.long)) }
func (e *extremeText) Reset()      { e.long = e.long[:0] }
