package op

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

// WhereNotNull keeps the records in which none of some fields is null. With no fields, it looks at all.
func WhereNotNull(fields ...string) Function {
	return Function{Label: "filter not null " + label.List(fields), Bind: func(arguments tuple.Fields) (Bound, error) {
		positions, err := namedOrAll(arguments, fields)
		return Bound{Takes: positions, Always: true, Start: func(Worker, []bool) (Kernel, error) {
			var rows []int32
			return func(in *tuple.Batch, out Output) error {
				rows = rows[:0]
				for row := range in.Len {
					if firstNull(in, positions, row) < 0 {
						rows = append(rows, int32(row))
					}
				}
				return keepRows(in, rows, out)
			}, nil
		}}, err
	}}
}

// AssertNotNull makes a record bad if one of some fields is null. With no fields, it looks at all.
// Its level is ValidAssertions.
func AssertNotNull(fields ...string) Function {
	return Function{Label: "assert not null " + label.List(fields), Assertion: ValidAssertions, Bind: func(arguments tuple.Fields) (Bound, error) {
		positions, err := namedOrAll(arguments, fields)
		return Bound{Takes: positions, Always: true, CanFail: true, Start: func(Worker, []bool) (Kernel, error) {
			var faults tuple.Faults
			return func(in *tuple.Batch, out Output) error {
				faults.Reset()
				for row := range in.Len {
					if i := firstNull(in, positions, row); i >= 0 {
						faults.Add(row, fmt.Errorf("the assertion that %q is not null does not hold", arguments[positions[i]].Name))
					}
				}
				return out.EmitAll(nil, &faults)
			}, nil
		}}, err
	}}
}

func firstNull(b *tuple.Batch, positions []int, row int) int {
	return slices.IndexFunc(positions, func(position int) bool { return b.Columns[position].IsNull(row) })
}
