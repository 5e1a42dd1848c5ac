package expr_test

import (
	"fmt"
	"log"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/tuple"
)

func ExampleParse() {
	parsed, err := expr.Parse("height * 2 + (surge ?? 0)", nil)
	if err != nil {
		log.Fatal(err)
	}
	program, err := parsed.Bind(tuple.Fields{{Name: "height", Type: tuple.Int}, {Name: "surge", Type: tuple.Int}}, tuple.Int)
	if err != nil {
		log.Fatal(err)
	}
	batch := &tuple.Batch{Len: 2, Columns: []*tuple.Column{
		{Type: tuple.Int, Ints: []int64{3, 5}},
		{Type: tuple.Int, Ints: []int64{1, 0}, Nulls: []bool{false, true}},
	}}
	fmt.Println(program.NewEvaluator().Eval(batch, new(tuple.Faults)).Ints)
	// Output: [7 10]
}
