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
	case n < 20:
		return g.joinsInARow(in)
	case n < 35:
		j := g.join(in, g.earlier())
		if j.Strategy = plan.Auto; len(j.By) > 0 && g.chance(40) {
			j.Kind = oneOf(g.random, weir.SemiJoin, weir.AntiJoin)
		}
		return []Step{j}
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

// joinsInARow are inner ones, which a search may reorder, with filters and projections among them.
func (g *generator) joinsInARow(in *stream) (steps []Step) {
	for range g.between(3, 8) {
		_ = attempt(func() {
			j := g.chainedJoin(in)[0].(Join)
			require(len(j.By) > 0)
			j.Kind, j.Strategy, j.NullsMatch = weir.InnerJoin, plan.Auto, false
			if j.Where != nil && g.chance(80) {
				j.Where = g.simpleCondition(&stream{fields: j.paired([]*stream{in, g.streams[j.With]})})
			}
			step := oneOf[Step](g.random, j, j, j, j, Filter{Where: g.simpleCondition(in)}, g.projection(in))
			next := g.advance(step, in)
			require(len(next.rows) > 0)
			in, steps = next, append(steps, step)
		})
	}
	return steps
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
