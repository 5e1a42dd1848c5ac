package op

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// Split cuts a string field at each separator, and sets the parts as string fields.
// Another number of parts than of names is a bad record, and a null input gives nulls.
func Split(field, separator string, names ...string) Function {
	return Function{Label: fmt.Sprintf("split %s at %q into %s", label.Name(field), separator, label.List(names)), Bind: func(arguments tuple.Fields) (Bound, error) {
		if separator == "" || len(names) == 0 {
			return Bound{}, errors.New("a split needs a separator, and a name for each part")
		}
		at, err := findTyped(arguments, field, tuple.String)
		bound := Bound{Takes: []int{at}, Always: true, CanFail: true}
		for _, name := range names {
			bound.Results = append(bound.Results, tuple.Field{Name: name, Type: tuple.String})
		}
		bound.Start = func(Worker, []bool) (Kernel, error) {
			parts := tuple.NewBatch(bound.Results, nil)
			var faults tuple.Faults
			return func(in *tuple.Batch, out Output) error {
				faults.Reset()
				splitColumn(field, separator, in.Columns[at], parts, &faults)
				return out.EmitAll(parts.Columns, &faults)
			}, nil
		}
		return bound, err
	}}
}

func splitColumn(field, separator string, input *tuple.Column, parts *tuple.Batch, faults *tuple.Faults) {
	parts.Reset(input.Len())
	for _, part := range parts.Columns {
		part.CopyNulls(input)
	}
	for row, s := range input.Strings {
		if input.IsNull(row) {
			continue
		}
		count := 0
		for part := range strings.SplitSeq(s, separator) {
			if count < len(parts.Columns) {
				parts.Columns[count].Strings[row] = part
			}
			count++
		}
		if count != len(parts.Columns) {
			faults.Add(row, tuple.BadValue(field, s, fmt.Sprintf("has %d parts, not %d", count, len(parts.Columns))))
		}
	}
}

// Concat sets a string field to some fields as text, with a separator between them and nothing for null.
// With no fields, it uses all.
func Concat(name, separator string, fields ...string) Function {
	return Function{Label: fmt.Sprintf("concat %s with %q as %s", label.List(fields), separator, label.Name(name)), Bind: func(arguments tuple.Fields) (Bound, error) {
		positions, err := namedOrAll(arguments, fields)
		return Bound{Results: tuple.Fields{{Name: name, Type: tuple.String}}, Takes: positions, Start: func(Worker, []bool) (Kernel, error) {
			results := []*tuple.Column{tuple.NewColumn(tuple.String)}
			var arena tuple.Arena
			return func(in *tuple.Batch, out Output) error {
				arena.Reset()
				results[0].Reset(in.Len)
				for row := range in.Len {
					joined := arena.Reserve(0)
					for i, position := range positions {
						if i > 0 {
							joined = append(joined, separator...)
						}
						if c := in.Columns[position]; !c.IsNull(row) {
							joined = text.Append(joined, c, row)
						}
					}
					results[0].Strings[row] = arena.Keep(joined)
				}
				return out.EmitAll(results, nil)
			}, nil
		}}, err
	}}
}

func namedOrAll(arguments tuple.Fields, names []string) ([]int, error) {
	if len(names) == 0 {
		return arguments.Positions(), nil
	}
	return arguments.FindAll(names)
}
