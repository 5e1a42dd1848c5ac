package op_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap/values"
)

// Each record gets its group's running total.
func ExampleScan() {
	type entry struct {
		Account     string
		Day, Amount int
	}
	balances := weir.NewPipe("ledger").GroupBy("account").SortBy("day").Every(op.Scan(op.Sum("balance", "amount"))).Sort("account", "day")

	var got []struct{ Day, Balance int }
	flow, err := weir.Connect(
		weir.Source("ledger", values.From([]entry{{"tolls", 2, 5}, {"tolls", 1, 10}, {"tolls", 3, -4}})),
		weir.Sink(balances, values.To(&got)),
	)
	if err == nil {
		_, err = flow.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(got)
	// Output: [{1 10} {2 15} {3 11}]
}
