package tuple_test

import (
	"fmt"

	"github.com/weir/weir/tuple"
)

func ExampleBatch() {
	fields := tuple.Fields{{Name: "lock", Type: tuple.Int}, {Name: "keeper", Type: tuple.String}}
	batch := tuple.NewBatch(fields, nil)
	batch.Reset(2)
	copy(batch.Columns[0].Ints, []int64{7, 9})
	batch.Columns[1].Strings[0] = "early shift"
	batch.Columns[1].SetNull(1)

	for row := range batch.Len {
		fmt.Println(batch.Columns[0].Ints[row], batch.Columns[1].IsNull(row))
	}
	// Output:
	// 7 false
	// 9 true
}
