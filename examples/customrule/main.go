// Command customrule gives the planner a rule of its own, which refuses the cross joins that a team has banned.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tap/values"
)

var noCrossJoins = plan.Assert("no-cross-joins", plan.PreBalance,
	plan.Is(func(join plan.Join) bool { return join.Kind == plan.Cross }),
	func(*plan.Graph, plan.Match) error { return errors.New("its result can be huge, so join by a key") })

type lock struct{ Lock int }
type keeper struct{ Shift string }

func main() {
	var rota []struct {
		lock
		keeper
	}
	everyPair := weir.NewPipe("locks").Join(weir.NewPipe("keepers"), weir.On{Kind: plan.Cross})

	_, err := weir.Connect(
		weir.Source("locks", values.From([]lock{{7}, {9}})),
		weir.Source("keepers", values.From([]keeper{{"early"}, {"late"}})),
		weir.Sink(everyPair, values.To(&rota)),
		weir.Rules(noCrossJoins),
	)
	refusal, isRefused := errors.AsType[*weir.FlowError](err)
	if !isRefused {
		log.Fatalf("the flow was not refused: %v", err)
	}
	fmt.Printf("line %d: %v\n", refusal.Place.Line, refusal.Err)
}
