package op

import (
	"errors"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

var errNeedsOrder = errors.New("an aggregator that needs its records in order cannot be merged")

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

func (*holder) Merge(States, []*tuple.Column) error  { return errNeedsOrder }
func (*holder) Export(States, []*tuple.Column) error { return errNeedsOrder }
func (h *holder) Size() int64                        { return h.size }

func (h *holder) Reset() {
	clear(h.buffers)
	clear(h.held.Strings)
	h.held.Reset(0)
	h.buffers, h.size = h.buffers[:0], 0
}

// choice holds a group's first value, or its last.
type choice struct {
	holder
	last bool
}

func choiceFold(t tuple.Type, last bool) Fold {
	return Fold{Results: []tuple.Type{t}, Words: 1, Infallible: true, Start: func(Worker) Accumulator {
		return &choice{holder{held: tuple.NewColumn(t)}, last}
	}}
}

func bindFirst(arguments tuple.Fields) (Fold, error) {
	return choiceFold(arguments[0].Type, false), nil
}
func bindLast(arguments tuple.Fields) (Fold, error) { return choiceFold(arguments[0].Type, true), nil }

func (c *choice) Add(states States, arguments []*tuple.Column) error {
	values := arguments[0]
	for row, at := range states.At {
		state := &states.Words[at]
		if values.IsNull(row) || *state != 0 && !c.last {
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
