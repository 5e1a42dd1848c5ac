package oracle

import (
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// GenerateOptimizable is [Generate] with mostly what optional rules match: joins in a row, filters after them, branches
// that start alike, and sorts after sorts. Steps that can fail come among them.
func GenerateOptimizable(seed uint64) *Case {
	return generate(seed, []int{4, 10, 10, 25}[seed%4], true)
}

func (g *generator) optimizable(in *stream) []Step {
	switch n := g.IntN(100); {
	case n < 35:
		steps := g.chainedJoin(in)
		if j := steps[0].(Join); g.chance(85) {
			j.Strategy, j.NullsMatch = plan.Auto, g.chance(5)
			steps[0] = j
		}
		return steps
	case n < 42:
		return []Step{g.unkeyedJoin(in)}
	case n < 65:
		return []Step{Filter{Where: g.simpleCondition(in)}}
	case n < 72:
		return []Step{g.projection(in)}
	case n < 80:
		order := g.order(in, false)
		between := oneOf(g.random, g.projection(in), g.computation(in), Step(Filter{Where: g.simpleCondition(in)}))
		return []Step{Sort{order}, between, Sort{order[:g.between(1, len(order))]}}
	case n < 86:
		return []Step{g.grouping(in)}
	}
	return g.steps(in)
}

// simpleCondition cannot fail. It compares fields, often the latest keys, with literals or with one another.
func (g *generator) simpleCondition(in *stream) *Expr {
	v := inventor{g.random, in.fields}
	f := v.field(hasOrder)
	if keys := filtered(g.lastKeys, in.uses); len(keys) > 0 && g.chance(40) {
		key := oneOf(g.random, keys...)
		f = Field(key, typeOf(in.fields, key))
	}
	require(hasOrder(f.Type))
	switch g.IntN(6) {
	case 0:
		return Form(tuple.Bool, "%s && %s", g.simpleCondition(in), g.simpleCondition(in))
	case 1:
		return Form(tuple.Bool, "%s || %s", g.simpleCondition(in), Form(tuple.Bool, "%s == nil", f))
	case 2:
		return Form(tuple.Bool, "%s == %s", f, v.field(is(f.Type)))
	case 3:
		return v.comparison(f, v.field(is(f.Type)))
	}
	return v.comparison(f, v.literal(f.Type))
}

// unkeyedJoin says in its condition what keys could say.
func (g *generator) unkeyedJoin(in *stream) Step {
	j := g.join(in, g.earlier())
	if j.Prefix, j.Strategy = g.newName("r")+"_", plan.Auto; j.RightBy == nil {
		j.Kind, j.By = weir.CrossJoin, nil
	}
	left := inventor{g.random, in.fields}.field(hasOrder)
	right := inventor{g.random, g.streams[j.With].fields}.field(is(left.Type))
	j.Where = Form(tuple.Bool, "%s == %s", left, Field(j.Prefix+right.Field, right.Type))
	return j
}

// twin adds a pipe that starts as the latest does, and gives the latest a sink.
func (g *generator) twin() {
	latest := g.Pipes[len(g.Pipes)-1]
	steps := latest.Steps[:g.IntN(len(latest.Steps)+1)]
	require(len(latest.From) == 1 && !slices.ContainsFunc(steps, func(s Step) bool { _, stores := s.(Checkpoint); return stores }))
	g.sink(latest.Name)
	g.project(latest.From[0], slices.Clone(steps)...)
}
