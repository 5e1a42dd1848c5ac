package op

import (
	"errors"
	"fmt"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

// Tokenize gives one record for each non-empty match of an RE2 pattern in a string field, with the match set as as.
func Tokenize(field, pattern, as string) Function {
	return Function{Label: fmt.Sprintf("tokenize %s %s as %s", label.Name(field), label.Pattern(pattern), label.Name(as)), Bind: func(arguments tuple.Fields) (Bound, error) {
		at, compiled, err := bindPattern(arguments, field, pattern)
		return Bound{Results: tuple.Fields{{Name: as, Type: tuple.String}}, Takes: []int{at}, Always: true, Start: func(Worker, []bool) (Kernel, error) {
			matcher := compiled.NewMatcher()
			return splitKernel(at, tuple.String, func(dst []string, s string) ([]string, error) { return matcher.AppendAll(dst, s), nil }), nil
		}}, err
	}}
}

// Explode gives one record for each element of a json array, with the element set as as.
// Null gives no record, and anything else that is not an array is a bad record.
func Explode(field, as string) Function {
	return Function{Label: fmt.Sprintf("explode %s as %s", label.Name(field), label.Name(as)), Bind: func(arguments tuple.Fields) (Bound, error) {
		at, err := findTyped(arguments, field, tuple.JSON)
		return Bound{Results: tuple.Fields{{Name: as, Type: tuple.JSON}}, Takes: []int{at}, Always: true, CanFail: true, Start: func(Worker, []bool) (Kernel, error) {
			return splitKernel(at, tuple.JSON, func(dst []string, s string) ([]string, error) {
				if elements, isArray := jsonscan.AppendElements(dst, s); isArray {
					return elements, nil
				}
				return dst, tuple.BadValue(field, s, "is not an array")
			}), nil
		}}, err
	}}
}

// splitKernel is the Kernel of a function that gives one record for each part of an argument's text.
func splitKernel(at int, t tuple.Type, appendParts func(dst []string, s string) ([]string, error)) Kernel {
	var parts []string
	var rows []int32
	var faults tuple.Faults
	results := tuple.NewColumns([]tuple.Type{t})
	flush := func(out Output) error {
		for lo := 0; lo < len(parts); lo += 2 * tuple.BatchSize {
			hi := min(lo+2*tuple.BatchSize, len(parts))
			results[0].Strings, results[0].Nulls = parts[lo:hi], results[0].Nulls[:0]
			if t == tuple.JSON {
				markJSONNulls(results[0])
			}
			if err := out.Emit(results, rows[lo:hi]); err != nil {
				return err
			}
		}
		parts, rows = parts[:0], rows[:0]
		return nil
	}
	return func(in *tuple.Batch, out Output) error {
		faults.Reset()
		parts, rows = parts[:0], rows[:0]
		input := in.Columns[at]
		for row, s := range input.Strings[:in.Len] {
			if input.IsNull(row) {
				continue
			}
			var err error
			if parts, err = appendParts(parts, s); err != nil {
				faults.Add(row, err)
			}
			for len(rows) < len(parts) {
				rows = append(rows, int32(row))
			}
			if len(parts) >= tuple.BatchSize {
				if err := flush(out); err != nil {
					return err
				}
			}
		}
		if err := out.Reject(&faults); err != nil {
			return err
		}
		return flush(out)
	}
}

func markJSONNulls(c *tuple.Column) {
	for row, s := range c.Strings {
		if s == "null" {
			c.SetNull(row)
		}
	}
}

// Unpivot gives one record for each of some fields of one type, which are dropped. Its name and value are appended.
func Unpivot(fields []string, name, value string) Function {
	return Function{Label: fmt.Sprintf("unpivot %s as %s, %s", label.List(fields), label.Name(name), label.Name(value)), Bind: func(arguments tuple.Fields) (Bound, error) {
		positions, err := arguments.FindAll(fields)
		if err != nil {
			return Bound{}, err
		}
		picked := arguments.Pick(positions)
		if err := checkUnpivoted(picked); err != nil {
			return Bound{}, err
		}
		results := tuple.Fields{{Name: name, Type: tuple.String}, {Name: value, Type: picked[0].Type}}
		return Bound{
			Results: results, Output: tuple.Swap, Takes: positions, Always: true,
			Reads: func(used []bool) []int { return positions[:len(positions)*oneIf(used[1])] },
			Start: func(_ Worker, used []bool) (Kernel, error) {
				return unpivotKernel(picked, positions, tuple.NewColumns(results.Types()), used[1]), nil
			},
		}, nil
	}}
}

func checkUnpivoted(fields tuple.Fields) error {
	if len(fields) == 0 {
		return errors.New("unpivot needs at least one field")
	}
	if name, found := fields.Repeated(); found {
		return fmt.Errorf("unpivot lists the field %q twice", name)
	}
	for _, f := range fields {
		if first := fields[0]; f.Type != first.Type {
			return fmt.Errorf("unpivot needs fields of one type, but %q is %s and %q is %s: declare or cast them", first.Name, first.Type, f.Name, f.Type)
		}
	}
	return nil
}

func unpivotKernel(fields tuple.Fields, positions []int, results []*tuple.Column, withValues bool) Kernel {
	var rows []int32
	names, values := results[0], results[1]
	step := max(1, tuple.BatchSize/len(fields))
	return func(in *tuple.Batch, out Output) error {
		for lo := 0; lo < in.Len; lo += step {
			hi := min(lo+step, in.Len)
			rows = rows[:0]
			names.Reset((hi - lo) * len(fields))
			values.Reset((hi - lo) * len(fields))
			for row := lo; row < hi; row++ {
				for i, f := range fields {
					names.Strings[len(rows)] = f.Name
					if withValues {
						values.CopyRow(len(rows), in.Columns[positions[i]], row)
					}
					rows = append(rows, int32(row))
				}
			}
			if err := out.Emit(results, rows); err != nil {
				return err
			}
		}
		return nil
	}
}
