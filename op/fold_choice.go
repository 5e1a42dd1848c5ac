package op

import (
	"math"
	"strings"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// bindExtreme binds the greatest value if sign is 1, and the least if it is -1.
func bindExtreme(arguments tuple.Fields, sign int) (Fold, error) {
	switch t := arguments[0].Type; {
	case t == tuple.JSON:
		return Fold{}, wrongArgument(arguments[0], "a value that has an order")
	case t.Storage() == tuple.InInts || t == tuple.Float:
		var flip uint64
		if sign < 0 {
			flip = math.MaxUint64
		}
		return wordFold(t, 2, func() Accumulator { return extreme{flip: flip} }), nil
	default:
		return choiceFold(t, func(held *tuple.Column, at int, values *tuple.Column, row int) bool {
			return compareRows(values, row, held, at) == sign
		}), nil
	}
}

func compareRows(a *tuple.Column, i int, b *tuple.Column, j int) int {
	switch a.Type.Storage() {
	case tuple.InDecimals:
		return a.Decimals[i].Cmp(b.Decimals[j])
	case tuple.InBools:
		return oneIf(a.Bools[i]) - oneIf(b.Bools[j])
	default:
		return strings.Compare(a.Strings[i], b.Strings[j])
	}
}

// extreme's state is whether it has had a value, and the best so far as bits for which greater is better.
type extreme struct {
	inWords
	flip uint64
}

const signBit = 1 << 63

func (e extreme) Add(states States, arguments []*tuple.Column) error {
	values := arguments[0]
	for i, v := range values.Ints {
		if state := (*[2]uint64)(states.Words[states.At[i]:]); !values.IsNull(i) {
			state[0], state[1] = 1, max(state[1], uint64(v)^signBit^e.flip)
		}
	}
	for i, v := range values.Floats {
		if state := (*[2]uint64)(states.Words[states.At[i]:]); !values.IsNull(i) {
			state[0], state[1] = 1, max(state[1], sortkey.FloatOrder(v)^e.flip)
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
		default:
			out.Ints[i] = int64(best ^ signBit)
		}
	}
	return nil
}

// holder keeps one value for each state, whose word is the value's row in held plus 1, or 0 if it has none.
type holder struct {
	held    *tuple.Column
	buffers [][]byte // of held's strings, reused when they change
	size    int64
}

// sizeOfHeld is about what a held value costs beside its text.
const sizeOfHeld = 64

func (h *holder) add(state *uint64) {
	n := h.held.Len() + 1
	h.held.SetLen(n)
	if h.held.Type.Storage() == tuple.InStrings {
		h.buffers = tuple.Resize(h.buffers, n)
		h.buffers[n-1] = nil
	}
	*state, h.size = uint64(n), h.size+sizeOfHeld
}

func (h *holder) setText(at int, buffer []byte) {
	h.size += int64(cap(buffer) - cap(h.buffers[at]))
	h.buffers[at], h.held.Strings[at] = buffer, tuple.View(buffer)
}

func (h *holder) Result(states States, results []*tuple.Column) error {
	for i, at := range states.At {
		if state := states.Words[at]; state == 0 {
			results[0].SetNull(i)
		} else {
			results[0].CopyRow(i, h.held, int(state-1))
		}
	}
	return nil
}

func (h *holder) Export(states States, partials []*tuple.Column) error {
	return h.Result(states, partials)
}
func (h *holder) Size() int64 { return h.size }

func (h *holder) Reset() {
	clear(h.buffers)
	clear(h.held.Strings)
	h.held.Reset(0)
	h.buffers, h.size = h.buffers[:0], 0
}

// preference reports whether a row of values should take the place of a held one.
type preference func(held *tuple.Column, at int, values *tuple.Column, row int) bool

// choice holds the value that it prefers.
type choice struct {
	holder
	prefers preference
}

func choiceFold(t tuple.Type, prefers preference) Fold {
	return Fold{Results: []tuple.Type{t}, Words: 1, Partials: []tuple.Type{t}, Infallible: true, Start: func(Worker) Accumulator {
		return &choice{holder{held: tuple.NewColumn(t)}, prefers}
	}}
}

func bindFirst(arguments tuple.Fields) (Fold, error) {
	return choiceFold(arguments[0].Type, func(*tuple.Column, int, *tuple.Column, int) bool { return false }), nil
}

func bindLast(arguments tuple.Fields) (Fold, error) {
	return choiceFold(arguments[0].Type, func(*tuple.Column, int, *tuple.Column, int) bool { return true }), nil
}

func (c *choice) Add(states States, arguments []*tuple.Column) error {
	values := arguments[0]
	for row, at := range states.At {
		state := &states.Words[at]
		if values.IsNull(row) || *state != 0 && !c.prefers(c.held, int(*state-1), values, row) {
			continue
		}
		if *state == 0 {
			c.add(state)
		}
		if slot := int(*state - 1); len(values.Strings) > 0 {
			c.setText(slot, append(c.buffers[slot][:0], values.Strings[row]...))
		} else {
			c.held.CopyRow(slot, values, row)
		}
	}
	return nil
}

func (c *choice) Merge(states States, partials []*tuple.Column) error { return c.Add(states, partials) }

// list holds a json array.
type list struct{ holder }

func bindList(tuple.Fields) (Fold, error) {
	return Fold{Results: []tuple.Type{tuple.JSON}, Words: 1, Start: func(Worker) Accumulator {
		return &list{holder{held: tuple.NewColumn(tuple.JSON)}}
	}}, nil
}

func (l *list) Add(states States, arguments []*tuple.Column) error {
	for row, at := range states.At {
		if arguments[0].IsNull(row) {
			continue
		}
		var array []byte
		if state := &states.Words[at]; *state == 0 {
			l.add(state)
			array = []byte{'['}
		} else {
			array = l.buffers[*state-1]
			array[len(array)-1] = ','
		}
		l.setText(int(states.Words[at]-1), append(text.AppendJSON(array, arguments[0], row), ']'))
	}
	return nil
}

func (*list) Merge(States, []*tuple.Column) error { return errNeedsOrder }
