package lines

import (
	"strings"

	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type writer struct {
	fields tuple.Fields
	// separators has the bytes that no value may hold.
	separators *bytescan.Set
}

func newWriter(fields tuple.Fields) writer {
	if len(fields) == 1 {
		return writer{fields, bytescan.NewSet("\n")}
	}
	return writer{fields, bytescan.NewSet("\n\t")}
}

func (w writer) appendRecords(dst []byte, b *tuple.Batch, faults *tuple.Faults) []byte {
records:
	for row := range b.Len {
		start := len(dst)
		for i, column := range b.Columns {
			if i > 0 {
				dst = append(dst, '\t')
			}
			switch {
			case column.IsNull(row):
			case column.Type.Kind != tuple.KindString:
				dst = text.Append(dst, column, row)
			default:
				var separates bool
				if dst, separates = w.separators.Append(dst, column.Strings[row]); separates {
					faults.Add(row, unwritable(w.fields[i].Name, column.Strings[row]))
					dst = dst[:start]
					continue records
				}
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

func unwritable(field, value string) error {
	if strings.Contains(value, "\n") {
		return tuple.BadValue(field, value, "holds a line break, which the lines format cannot write: use csv or jsonl")
	}
	return tuple.BadValue(field, value, "holds a tab, which the lines format puts between fields: use tsv or jsonl")
}
