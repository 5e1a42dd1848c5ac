package op

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Debug prints each record to w, after a prefix, and passes it on. Its level is DefaultDebug.
func Debug(w io.Writer, prefix string) Function {
	var writing sync.Mutex
	return Function{Label: fmt.Sprintf("debug %q", prefix), Debug: DefaultDebug, Bind: func(arguments tuple.Fields) (Bound, error) {
		all := arguments.Positions()
		return Bound{Takes: all, Always: true, Start: func(Worker, []bool) (Kernel, error) {
			return func(in *tuple.Batch, out Output) error {
				var lines strings.Builder
				for row := range in.Len {
					fmt.Fprintln(&lines, prefix+":", describe(arguments, all, in, row))
				}
				writing.Lock()
				_, err := io.WriteString(w, lines.String())
				writing.Unlock()
				if err != nil {
					return err
				}
				return out.EmitAll(nil, nil)
			}, nil
		}}, nil
	}}
}

// Counter adds the number of records that pass to one of the flow's counters.
func Counter(name string) Function {
	return Function{Label: fmt.Sprintf("counter %q", name), Bind: func(tuple.Fields) (Bound, error) {
		return Bound{Always: true, Start: func(w Worker, _ []bool) (Kernel, error) {
			return func(in *tuple.Batch, out Output) error {
				w.Count(name, int64(in.Len))
				return out.EmitAll(nil, nil)
			}, nil
		}}, nil
	}}
}

// describe shows some of a record's values to a person.
func describe(fields tuple.Fields, positions []int, b *tuple.Batch, row int) string {
	parts := make([]string, len(positions))
	for i, position := range positions {
		column, value := b.Columns[position], "null"
		if !column.IsNull(row) {
			if value = string(text.Append(nil, column, row)); column.Type.Storage() == tuple.InStrings {
				value = tuple.Excerpt(value)
			}
		}
		parts[i] = fields[position].Name + " = " + value
	}
	return strings.Join(parts, ", ")
}

func withValues(err error, fields tuple.Fields, positions []int, b *tuple.Batch, row int) error {
	if len(positions) == 0 {
		return err
	}
	return fmt.Errorf("%w for %s", err, describe(fields, positions, b, row))
}
