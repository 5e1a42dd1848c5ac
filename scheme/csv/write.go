package csv

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// formulaStarts are the characters with which a spreadsheet takes a cell for a formula.
const formulaStarts = "=+-@\t\r"

type writer struct {
	*format
	fields tuple.Fields
	// special has the bytes that need quotes.
	special *bytescan.Set
	// ways has an entry for each field.
	ways []way
}

// way is how much care a field's values need.
type way uint8

const (
	carefully     way = iota
	bare              // never in quotes
	unlessSpecial     // a string, which needs no more care unless it is empty or has special bytes
)

func (f *format) Format(target scheme.Target) (scheme.Format, error) {
	if err := errors.Join(f.Validate(), f.settings.ValidateSink()); err != nil {
		return nil, err
	}
	if f.skipped() > 0 || f.Thousands != "" || len(f.NullValues) > 0 {
		return nil, errors.New("skip, thousands and nullValues are for reading: remove them from the sink")
	}
	special := bytescan.NewSet("\r\n" + f.syntax.quote + f.syntax.delimiter[:1])
	w := &writer{format: f, fields: target.Fields, special: special, ways: make([]way, len(target.Fields))}
	// What numbers, bools, dates and times are written with.
	const alphabet = "0123456789+-.:TZeNaInftrufls"
	ordinary := !strings.ContainsAny(f.syntax.delimiter+f.syntax.quote+f.Comment, alphabet) && f.marks().Decimal != ','
	for i, field := range target.Fields {
		switch {
		case ordinary && field.Type.Storage() != tuple.InStrings:
			w.ways[i] = bare
		case field.Type == tuple.String && !f.Spreadsheet && (i > 0 || f.Comment == "" && !f.NoHeader):
			w.ways[i] = unlessSpecial
		}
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
	delimiter, ways := w.syntax.delimiter, w.ways[:len(b.Columns)]
	if len(ways) == 0 {
		return dst
	}
records:
	for row := range b.Len {
		recordStart := len(dst)
		for i, column := range b.Columns {
			switch start, way := len(dst), ways[i]; {
			case column.IsNull(row):
			case way == bare:
				dst = text.Append(dst, column, row)
			default:
				if way == unlessSpecial {
					var special bool
					if dst, special = w.special.Append(dst, column.Strings[row]); !special && len(dst) > start {
						break
					}
				}
				var err error
				if dst, err = w.appendValue(dst[:start], i, column, row); err != nil {
					faults.Add(row, err)
					dst = dst[:recordStart]
					continue records
				}
			}
			if dst = append(dst, delimiter[0]); len(delimiter) > 1 {
				dst = append(dst, delimiter[1:]...)
			}
		}
		dst = append(dst[:len(dst)-len(delimiter)], '\n')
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
	case value != "" && !w.special.In(value) && (field > 0 || !w.misleadsAtLineStart(value)):
		return dst, nil
	case w.syntax.quote != "":
		return quoteFrom(dst, start, w.syntax.quote[0]), nil
	case value == "":
		return dst, nil
	}
	return dst, tuple.BadValue(w.fields[field].Name, value, "cannot be written without quotes: remove quote: none from the sink")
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
