package oracle

import (
	"fmt"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// steps returns a step that may fit a stream, or a few that belong together.
func (g *generator) steps(in *stream) []Step {
	switch n := g.IntN(100); {
	case n < 22:
		return []Step{g.computation(in)}
	case n < 28:
		return []Step{g.projection(in)}
	case n < 37:
		return []Step{g.extraction(in)}
	case n < 40:
		array := Set{g.target(in), inventor{g.random, in.fields}.value(2, is(tuple.JSON))}
		return []Step{array, Explode{array.Name, g.target(in)}}
	case n < 49:
		return []Step{g.closure(in)}
	case n < 59:
		return g.ordering(in)
	case n < 80:
		return []Step{g.grouping(in)}
	case n < 84:
		return []Step{g.coGroup(in)}
	}
	return []Step{g.join(in, g.earlier())}
}

// target returns the name of a field to set, which is sometimes one that exists.
func (g *generator) target(in *stream) string {
	if g.chance(25) {
		return oneOf(g.random, in.used...)
	}
	return g.newName("f")
}

func (g *generator) computation(in *stream) Step {
	v := inventor{g.random, in.fields}
	switch n := g.IntN(10); {
	case n < 4:
		return Set{g.target(in), v.value(3, anyType)}
	case n < 8:
		return Filter{Where: v.condition(), Assert: g.chance(25)}
	case n < 9:
		f := v.field(anyType)
		return Filter{Where: v.comparison(f, v.literal(f.Type))}
	}
	from := v.field(anyType)
	types := append(commonFields.Types(), tuple.Decimal(5, 1))
	return Cast{from.Field, oneOf(g.random, filtered(types, func(to tuple.Type) bool { return convertible(from.Type, to) })...)}
}

func (g *generator) projection(in *stream) Step {
	two := someOf(g.random, in.used, 2)
	return oneOf[Step](g.random,
		Keep{Names: someOf(g.random, in.used, g.between(1, len(in.used)))}, Keep{Names: two[:1], Drop: true}, Keep{Names: two, Drop: true},
		Rename{map[string]string{two[0]: g.newName("f")}}, Rename{map[string]string{two[0]: two[len(two)-1], two[len(two)-1]: two[0]}},
		Checkpoint{Name: g.newName("checkpoint")})
}

func (g *generator) extraction(in *stream) Step {
	v := inventor{g.random, in.fields}
	switch g.IntN(5) {
	case 0:
		word, number := g.target(in), g.newName("f")
		pattern := oneOf(g.random, `(?P<%s>[a-z]+) ?(?P<%s>\d+)?`, `^(?P<%s>\D*)(?P<%s>\d*)`, `(?P<%s>a)|(?P<%s>\w+)$`)
		return Parse{v.field(is(tuple.String)).Field, fmt.Sprintf(pattern, word, number), someOf(g.random, []string{number}, g.IntN(2))}
	case 1:
		return Tokenize{v.field(is(tuple.String)).Field, oneOf(g.random, `\S+`, `[a-z]*`, `\d`), g.target(in)}
	case 2:
		return Explode{v.field(is(tuple.JSON)).Field, g.target(in)}
	case 3:
		return Sample{g.keys(in), oneOf(g.random, 0, 0.3, 0.5, 0.8, 1), g.Int64N(3)}
	}
	return Unpivot{someOf(g.random, namesOf(in.fields, is(v.field(anyType).Type)), g.between(1, 3)), g.newName("f"), g.newName("f")}
}

func (g *generator) closure(in *stream) Step {
	switch g.IntN(4) {
	case 0:
		return MapGroups{Grouping{g.keys(in), distinct(append(g.order(in, false), closureField))}}
	case 1:
		with := g.earlier()
		return MapSides{with, someOf(g.random, sharedNames(in, g.streams[with]), g.between(1, 2))}
	}
	return Closure{oneOf(g.random, "map", "flatMap", "filter")}
}

// keys chooses fields to group by.
func (g *generator) keys(in *stream) []string {
	known := filtered(g.lastKeys, in.uses)
	switch {
	case len(in.used) > 16 && g.chance(60):
		g.lastKeys = someOf(g.random, in.used, g.between(17, len(in.used)))
	case len(known) > 0 && g.chance(50):
		g.lastKeys = someOf(g.random, known, oneOf(g.random, len(known), len(known), 1))
	default:
		g.lastKeys = someOf(g.random, in.used, oneOf(g.random, 0, 1, 1, 1, 1, 2, 2, 3))
	}
	return g.lastKeys
}

// order chooses fields to sort by: all that have an order, if it is to be total.
func (g *generator) order(in *stream, total bool) []string {
	count := g.between(1, 3)
	if total {
		count = len(in.used)
	}
	names := someOf(g.random, namesOf(in.fields, hasOrder), count)
	require(len(names) > 0)
	return mapped(names, func(name string) string { return oneOf(g.random, "", "", "-") + name })
}

func (g *generator) ordering(in *stream) []Step {
	limit := Limit{N: oneOf(g.random, 0, 1, 2, 5, len(in.rows)/2, len(in.rows), len(in.rows)+1)}
	switch g.IntN(6) {
	case 0:
		return []Step{limit}
	case 1:
		return []Step{Sort{g.order(in, true)}, g.computation(in), limit}
	case 2:
		return []Step{Sort{g.order(in, g.chance(70))}, limit}
	}
	return []Step{Sort{g.order(in, g.chance(30))}}
}

func (g *generator) grouping(in *stream) Step {
	by := g.keys(in)
	switch g.IntN(8) {
	case 0:
		return Unique{by}
	case 1:
		return Take{Grouping{by, g.order(in, g.chance(70))}, oneOf(g.random, 1, 1, 2, 3, 40)}
	}
	group := Group{Mode: oneOf(g.random, Reduce, Reduce, Reduce, Reduce, Scan, Scan, Window), Grouping: Grouping{By: by}}
	if group.Mode == Scan || g.chance(30) {
		group.Sort = g.order(in, g.chance(80))
	}
	for range g.between(1, 4) {
		_ = attempt(func() { group.Aggregates = append(group.Aggregates, g.aggregate(in, group)) })
	}
	require(len(group.Aggregates) > 0)
	return group
}

func (g *generator) aggregate(in *stream, group Group) Aggregate {
	functions := []string{"count", "count", "countIf", "countDistinct", "sum", "sum", "sum", "avg", "min", "max", "median", "quantile", "stddev", "closure"}
	if len(group.Sort) > 0 {
		functions = append(functions, "first", "last", "list", "first", "last", "list")
	}
	if group.Mode == Scan {
		functions = append(functions, "rowNumber", "rank", "lag", "lead", "rowNumber", "rank", "lag", "lead")
	}
	a := Aggregate{Name: g.newName("a"), Function: oneOf(g.random, functions...), Quantile: oneOf(g.random, 0, 0.25, 0.875, 1)}
	v, depth := inventor{g.random, in.fields}, oneOf(g.random, 0, 0, 2)
	switch a.Function {
	case "rowNumber", "rank":
	case "closure":
		a.Name, a.Of = closureResult, Field(closureField, tuple.Int)
	case "countIf":
		a.Of = v.condition()
	case "sum", "avg", "median", "quantile", "stddev":
		a.Of = v.value(depth, tuple.Type.IsNumber)
	case "min", "max":
		a.Of = v.value(depth, hasOrder)
	default:
		if a.Function != "count" || g.chance(50) {
			a.Of = v.value(depth, anyType)
		}
	}
	return a
}

// keysLike chooses fields of a stream with the types of some keys.
func (g *generator) keysLike(keys tuple.Fields, in *stream) []string {
	return mapped(keys, func(key tuple.Field) string { return oneOf(g.random, namesOf(in.fields, is(key.Type))...) })
}

func (g *generator) joinKeys(all ...*stream) []string {
	shared := sharedNames(all...)
	by := g.keys(&stream{used: shared})
	if len(by) == 0 {
		return []string{oneOf(g.random, shared...)}
	}
	return by
}

func (g *generator) join(in *stream, with string) Join {
	right := g.streams[with]
	j := Join{
		With: with, Prefix: g.newName("r") + "_", NullsMatch: g.chance(20), Strategy: oneOf(g.random, plan.Auto, plan.Hash, plan.CoGroup),
		Kind: oneOf(g.random, weir.InnerJoin, weir.InnerJoin, weir.LeftJoin, weir.RightJoin, weir.OuterJoin, weir.SemiJoin, weir.AntiJoin, weir.CrossJoin),
	}
	switch {
	case j.Kind == weir.CrossJoin:
	case g.chance(65):
		j.By = g.joinKeys(in, right)
	default:
		j.By = someOf(g.random, in.used, g.between(1, 2))
		j.RightBy = g.keysLike(pick(in.fields, j.By), right)
	}
	if g.chance(30) {
		v := inventor{g.random, j.paired([]*stream{in, right})}
		if j.Where = v.condition(); g.chance(40) {
			fallible := Form(tuple.Int, "%s %% %s", v.field(is(tuple.Int)), v.field(is(tuple.Int)))
			j.Where = v.comparison(fallible, v.literal(tuple.Int))
		}
	} else if bare := j; g.chance(50) {
		if bare.Prefix = ""; attempt(func() { newStage("", bare, []*stream{in, right}, 0) }) == nil {
			return bare
		}
	}
	return j
}

// chainedJoin is one of several joins in a row. Most are inner ones with a table that has each key once,
// as those are what a planner can reorder.
func (g *generator) chainedJoin(in *stream) []Step {
	j := g.join(in, oneOf(g.random, g.Sources...).Name)
	if len(j.By) > 0 && g.chance(70) {
		j.Kind = weir.InnerJoin
	}
	if keys := distinct(j.right().by); len(keys) > 0 && j.Where == nil && g.chance(60) {
		j.With = g.project(j.With, Group{Reduce, Grouping{By: keys}, []Aggregate{{Name: g.newName("a"), Function: "count"}}})
	}
	return []Step{j}
}

func (g *generator) coGroup(in *stream) Step {
	var others []string
	for range g.between(1, 3) {
		others = append(others, g.earlier())
	}
	by, alike := g.joinKeys(slices.Concat([]*stream{in}, g.streams.all(others))...), g.chance(60)
	step := CoGroup{Sides: []Side{{By: by, Optional: g.chance(40)}}, Hash: g.chance(50)}
	for _, name := range others {
		d := Side{From: name, By: by, Optional: g.chance(50), Prefix: g.newName("r") + "_"}
		if !alike {
			d.By = g.keysLike(pick(in.fields, by), g.streams[name])
		}
		step.Sides = append(step.Sides, d)
	}
	return step
}
