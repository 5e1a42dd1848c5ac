// Command customtap reads from a tap of its own, a calendar, and counts the Fridays that are a 13th.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tap/values"
)

func main() {
	fridays := weir.NewPipe("days").
		Each(op.Where("day(day) == 13 && weekday(day) == 5")).
		Each(op.Set("year", "year(day)")).
		GroupBy("year").
		Every(op.Count("fridays")).
		Sort("year")

	flow, err := weir.Connect(
		weir.Source("days", calendar{first: 2024, last: 2026}),
		weir.Sink(fridays, values.ToFunc(func(r struct{ Year, Fridays int }) error {
			_, err := fmt.Println(r.Year, r.Fridays)
			return err
		})),
	)
	if err == nil {
		_, err = flow.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
}
