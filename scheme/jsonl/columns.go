package jsonl

import (
	"strings"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

func (r *reader) fillBatch() {
	batch := r.emitter.Batch
	if batch.Len = len(r.rows); batch.Len == 0 {
		return
	}
	r.arena.Reset()
	for field, out := range batch.Columns {
		switch {
		case out == nil:
		case out.Type == tuple.String || out.Type == tuple.JSON:
			out.Reset(batch.Len)
			r.cutColumn(out, r.fieldSlots[field])
		default:
			r.cutColumn(r.converter.Texts(batch.Len), r.fieldSlots[field])
			r.converter.Convert(field, out, &r.emitter.Faults)
		}
	}
}

// cutColumn fills out with the values in a slot: as JSON if that is its type, and else with strings as their text.
func (r *reader) cutColumn(out *tuple.Column, slot int) {
	values, unquoted := r.values[slot:], out.Type != tuple.JSON
	r.kinds = tuple.Resize(r.kinds, len(out.Strings))
	seen := classify(r.kinds, r.chunk.Text, values, r.slots)
	cutValues(out.Strings, r.kinds, r.chunk.Text, values, r.slots, textio.One(unquoted))
	if seen&isNull != 0 {
		nulls := out.NullMask()
		for row, kind := range r.kinds {
			nulls[row] = kind == isNull
		}
	}
	if mayBeEscaped := unquoted && r.irregular[slot]; seen&isNested == 0 && !mayBeEscaped {
		return
	}
	for row, value := range out.Strings {
		at := values[row*r.slots]
		switch written := r.chunk.Text[at.start:at.end]; {
		case written == "":
		case written[0] == '"':
			if unquoted && strings.IndexByte(value, '\\') >= 0 {
				out.Strings[row] = r.arena.Keep(jsonscan.AppendUnquoted(r.arena.Reserve(len(value)), written))
			}
		case written[0] == '{' || written[0] == '[':
			if room, spaced := blanks.Append(r.arena.Reserve(len(value)+textio.Padding), value); spaced {
				out.Strings[row] = r.arena.Keep(jsonscan.AppendValid(room[:0], value))
			}
		}
	}
}

// classify finds the kind of every step-th span, and returns all the kinds that it saw. The kind is hard to predict,
// so neither this nor cutValues has a branch on it. They are not inlined, so that all that they use stays in registers.
//
//go:noinline
func classify(dst []uint8, text string, spans []span, step int) (seen uint8) {
	for row := range dst {
		at := spans[row*step]
		dst[row] = kinds[textio.ByteAt(text, int(at.start))&byte(-at.end>>31)]
		seen |= dst[row]
	}
	return seen
}

// cutValues takes every step-th span, without its quotes if strip is 1.
//
//go:noinline
func cutValues(dst []string, kinds []uint8, text string, spans []span, step int, strip int32) {
	dst = dst[:len(kinds)]
	for row, kind := range kinds {
		at, quote := spans[row*step], int32(kind)&strip
		dst[row] = textio.Cut(text, at.start+quote, at.end-quote)
	}
}

const (
	isString = 1 << iota
	isNull
	isNested
)

// kinds tells a value by its first byte, which is 0 if it is absent.
var kinds = [256]uint8{'"': isString, 'n': isNull, 0: isNull, '{': isNested, '[': isNested}

var blanks = bytescan.NewSet(" \t\r\n")
