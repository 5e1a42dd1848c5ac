package jsonl

import (
	"fmt"
	"unicode/utf8"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type writer struct {
	scheme.Target
	// keys has a comma, the quoted name and a colon for each field.
	keys [][]byte
}

func (f *format) Format(target scheme.Target) (scheme.Format, error) {
	if err := f.settings.ValidateSink(); err != nil {
		return nil, err
	}
	w := &writer{Target: target}
	for _, field := range target.Fields {
		if !utf8.ValidString(field.Name) {
			return nil, fmt.Errorf("the name of field %q is not valid UTF-8, which JSON must be", field.Name)
		}
		w.keys = append(w.keys, append(text.AppendQuoted([]byte{','}, field.Name), ':'))
	}
	return textio.NewFormat(target, nil, w.appendRecords), nil
}

func (w *writer) appendRecords(dst []byte, b *tuple.Batch, faults *tuple.Faults) []byte {
	// A trap has nowhere to send a bad record, so its text is written with U+FFFD for each bad byte.
	if !w.OmitNulls {
		w.findInvalidText(b, faults)
	}
	for row := range b.Len {
		if faults.Has(row) {
			continue
		}
		start := len(dst)
		for i, column := range b.Columns {
			if !w.OmitNulls || !column.IsNull(row) {
				dst = text.AppendJSON(append(dst, w.keys[i]...), column, row)
			}
		}
		if len(dst) == start {
			dst = append(dst, ',')
		}
		dst[start] = '{'
		dst = append(dst, '}', '\n')
	}
	return dst
}

func (w *writer) findInvalidText(b *tuple.Batch, faults *tuple.Faults) {
	for i, column := range b.Columns {
		if column.Type != tuple.String {
			continue
		}
		for row, value := range column.Strings {
			if !bytescan.ValidUTF8(value) && !column.IsNull(row) {
				faults.Add(row, tuple.BadValue(w.Fields[i].Name, value, "is not valid UTF-8, which JSON must be: set its source's encoding"))
			}
		}
	}
}
