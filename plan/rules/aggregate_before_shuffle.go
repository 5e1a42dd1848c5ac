package rules

import (
	"fmt"

	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// AggregateBeforeShuffle has each task fold its own records, and send one partial state for each of its groups.
// An Aggregate's aggregators can all be merged: that is also how one process shares them among its workers.
var AggregateBeforeShuffle = balancing("aggregate-before-shuffle", plan.Is[plan.Aggregate]().From(moving), func(g *plan.Graph, e *plan.Element) (bool, error) {
	whole := e.Operator.(plan.Aggregate)
	rest := plan.Aggregate{Keys: tuple.Names(e.Keys...), Extra: whole.Extra}
	perTask := rest
	perTask.Ignored = whole.Ignored
	for i, m := range whole.Members {
		exporter, merger := halves(m.Operation.(op.Aggregator), whole.Folds.Each[i].Fold)
		perTask.Members = append(perTask.Members, plan.Member{Operation: exporter, Place: m.Place})
		rest.Members = append(rest.Members, plan.Member{Operation: merger, Place: m.Place})
	}
	return true, g.SplitAcross(e, perTask, rest)
}).AsOptional()

// halves returns an aggregator whose results are a fold's partial states, and one whose arguments are.
func halves(a op.Aggregator, fold op.Fold) (exporter, merger op.Aggregator) {
	states := make([]string, len(fold.Partials))
	for i := range states {
		states[i] = tuple.Hidden(fmt.Sprintf("state %d of %q", i+1, a.Folded))
	}
	exporting, merging := fold, fold
	exporting.Results = fold.Partials
	exporting.Start = func(w op.Worker) op.Accumulator { return stateExporter{fold.Start(w)} }
	merging.Start = func(w op.Worker) op.Accumulator { return stateMerger{fold.Start(w)} }

	exporter, merger = a, a
	exporter.Label, exporter.Folded, exporter.Results = "partial "+a.Label, states, states
	exporter.Bind = func(tuple.Fields) (op.Fold, error) { return exporting, nil }
	merger.Label, merger.Arguments = "merged "+a.Label, states
	merger.Bind = func(tuple.Fields) (op.Fold, error) { return merging, nil }
	return exporter, merger
}

type stateExporter struct{ op.Accumulator }

func (e stateExporter) Result(states op.States, results []*tuple.Column) error {
	return e.Export(states, results)
}

type stateMerger struct{ op.Accumulator }

func (m stateMerger) Add(states op.States, arguments []*tuple.Column) error {
	return m.Merge(states, arguments)
}
