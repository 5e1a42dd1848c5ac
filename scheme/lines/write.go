package lines

import (
	"strings"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

type writer struct{ fields tuple.Fields }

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
				value := column.Strings[row]
				if reason := w.obstacle(value); reason != "" {
					faults.Add(row, tuple.BadValue(w.fields[i].Name, value, reason))
					dst = dst[:start]
					continue records
				}
				dst = append(dst, value...)
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

// obstacle says why a value cannot be written, if it cannot.
func (w writer) obstacle(value string) string {
	switch {
	case strings.IndexByte(value, '\n') >= 0:
		return "holds a line break, which the lines format cannot write: use csv or jsonl"
	case len(w.fields) > 1 && strings.IndexByte(value, '\t') >= 0:
		return "holds a tab, which the lines format puts between fields: use tsv or jsonl"
	}
	return ""
}
