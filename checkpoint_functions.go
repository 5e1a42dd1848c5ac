package weir

import (
	"fmt"

	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// blankUnused sets the fields that no later part uses to null. To store their values would compute them, and a value
// that is never used must not be able to make a record bad.
func blankUnused(used []bool) op.Function {
	return op.Function{Label: fmt.Sprint("store the fields in use: ", tuple.Marked(used)), Bind: func(fields tuple.Fields) (op.Bound, error) {
		var unused tuple.Fields
		for i, field := range fields {
			if !used[i] {
				unused = append(unused, field)
			}
		}
		return op.Bound{Results: unused, Start: func(op.Worker, []bool) (op.Kernel, error) {
			nulls := tuple.NewColumns(unused.Types())
			return func(in *tuple.Batch, out op.Output) error {
				for _, column := range nulls {
					if column.Len() != in.Len {
						column.ResetNull(in.Len)
					}
				}
				return out.EmitAll(nulls, nil)
			}, nil
		}}, nil
	}}
}

var storedPosition = tuple.Hidden("stored position")

// numberRecords sets storedPosition to each record's position in the one file that it has just been read from.
var numberRecords = op.Function{Label: "number the stored records", Bind: func(tuple.Fields) (op.Bound, error) {
	results := tuple.Fields{{Name: storedPosition, Type: tuple.Int}}
	return op.Bound{Results: results, Start: func(op.Worker, []bool) (op.Kernel, error) {
		positions := tuple.NewColumns(results.Types())
		return func(in *tuple.Batch, out op.Output) error {
			positions[0].Reset(in.Len)
			for row := range in.Len {
				positions[0].Ints[row] = in.Locate(row).Line
			}
			return out.EmitAll(positions, nil)
		}, nil
	}}, nil
}}
