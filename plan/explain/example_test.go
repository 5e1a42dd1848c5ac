package explain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan/explain"
	"github.com/weir/weir/tap/values"
)

func ExampleTree() {
	type request struct{ IP string }
	hits := weir.NewPipe("log").GroupBy("ip").Every(op.Count("hits"))
	flow, err := weir.Bind(weir.Source("log", values.From([]request{})), weir.Sink(hits, values.To(new([]struct{ Hits int }))))
	if err != nil {
		log.Fatal(err)
	}
	defer flow.Close()
	planned, err := flow.Plan(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(explain.Tree(&planned.Graph))
	// Output:
	// write log
	//   aggregate by [ip], hits = count()
	//   read log (ip)
}
