package csv

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// formulaStarts are the characters with which a spreadsheet takes a cell for a formula.
const formulaStarts = "=+-@\t\r"

type writer struct {
	*format
	fields tuple.Fields
	// special is 1 for the bytes that need quotes.
	special [256]uint8
	// bare is true for each field whose values never need a look.
	bare []bool
}

func (f *format) Format(target scheme.Target) (scheme.Format, error) {
	if err := errors.Join(f.Validate(), f.settings.ValidateSink()); err != nil {
		return nil, err
	}
	if f.skipped() > 0 || f.Thousands != "" || len(f.NullValues) > 0 {
		return nil, errors.New("skip, thousands and nullValues are for reading: remove them from the sink")
	}
	w := &writer{format: f, fields: target.Fields, bare: make([]bool, len(target.Fields))}
	for _, b := range []byte("\r\n" + f.syntax.quote + f.syntax.delimiter[:1]) {
		w.special[b] = 1
	}
	// What numbers, bools, dates and times are written with.
	const alphabet = "0123456789+-.:TZeNaInftrufls"
	ordinary := !strings.ContainsAny(f.syntax.delimiter+f.syntax.quote+f.Comment, alphabet) && f.marks().Decimal != ','
	for i, field := range target.Fields {
		w.bare[i] = ordinary && field.Type.Storage() != tuple.InStrings
	}
	header, err := w.header()
	if err != nil {
		return nil, err
	}
	return textio.NewFormat(target, header, w.appendRecords), nil
}

func (w *writer) header() ([]byte, error) {
	var header []byte
	if w.Spreadsheet {
		header = []byte(textio.UTF8Mark)
	}
	if w.NoHeader || len(w.fields) == 0 {
		return header, nil
	}
	names := &tuple.Column{Type: tuple.String, Strings: w.fields.Names()}
	for i := range w.fields {
		if i > 0 {
			header = append(header, w.syntax.delimiter...)
		}
		var err error
		if header, err = w.appendValue(header, i, names, i); err != nil {
			return nil, err
		}
	}
	return append(header, '\n'), nil
}

func (w *writer) appendRecords(dst []byte, b *tuple.Batch, faults *tuple.Faults) []byte {
	delimiter := w.syntax.delimiter
records:
	for row := range b.Len {
		start := len(dst)
		for i, column := range b.Columns {
			if i > 0 {
				if dst = append(dst, delimiter[0]); len(delimiter) > 1 {
					dst = append(dst, delimiter[1:]...)
				}
			}
			switch {
			case column.IsNull(row):
			case w.bare[i]:
				dst = text.Append(dst, column, row)
			default:
				var err error
				if dst, err = w.appendValue(dst, i, column, row); err != nil {
					faults.Add(row, err)
					dst = dst[:start]
					continue records
				}
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

// appendValue appends a value that is not null, in quotes if it would not read back the same without.
func (w *writer) appendValue(dst []byte, field int, column *tuple.Column, row int) ([]byte, error) {
	start := len(dst)
	if column.Type.Kind == tuple.KindString {
		value := column.Strings[row]
		if w.Spreadsheet && value != "" && strings.IndexByte(formulaStarts, value[0]) >= 0 {
			dst = append(dst, '\'')
		}
		dst = append(dst, value...)
	} else if dst = text.Append(dst, column, row); w.Decimal == "," && column.Type.IsNumber() {
		if point := bytes.IndexByte(dst[start:], '.'); point >= 0 {
			dst[start+point] = ','
		}
	}
	value := tuple.View(dst[start:])
	switch {
	case value != "" && !w.hasSpecial(value) && (field > 0 || !w.misleadsAtLineStart(value)):
		return dst, nil
	case w.syntax.quote != "":
		return quoteFrom(dst, start, w.syntax.quote[0]), nil
	case value == "":
		return dst, nil
	}
	return dst, tuple.BadValue(w.fields[field].Name, value, "cannot be written without quotes: remove quote: none from the sink")
}

func (w *writer) hasSpecial(value string) bool {
	var found uint8
	for i := range len(value) {
		found |= w.special[value[i]]
	}
	return found != 0
}

func (w *writer) misleadsAtLineStart(value string) bool {
	return w.syntax.isComment(value) || strings.HasPrefix(value, textio.UTF8Mark)
}

// quoteFrom puts dst[start:] in quotes, and doubles those in it.
func quoteFrom(dst []byte, start int, quote byte) []byte {
	from, added := len(dst), 2+bytes.Count(dst[start:], []byte{quote})
	dst = slices.Grow(dst, added)[:from+added]
	to := len(dst) - 1
	dst[to] = quote
	for to-from > 1 {
		from, to = from-1, to-1
		if dst[to] = dst[from]; dst[to] == quote {
			to--
			dst[to] = quote
		}
	}
	copy(dst[start+1:], dst[start:from])
	dst[start] = quote
	return dst
}
