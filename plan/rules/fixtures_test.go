package rules_test

import (
	"io"
	"maps"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/hadoop"
	"github.com/weir/weir/platform/local"
	"github.com/weir/weir/platform/spark"
	"github.com/weir/weir/platform/tez"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

var dataSources = map[string]string{
	"orders":   "{path: testdata/data/orders.csv, fields: {id: int, user: int, product: int, total: int}}",
	"users":    "{path: testdata/data/users.csv, fields: {user: int}}",
	"products": "{path: testdata/data/products.jsonl, fields: {product: int, title: string}}",
}

func sinkOf(pipe string) string {
	if pipe == "outByUser" {
		return "{path: never/users/, format: csv, partition: [user]}"
	}
	return "{path: never/" + pipe + ".csv}"
}

var connectors = map[string]platform.Connector{
	"local":              local.Connector(),
	"hadoop":             hadoop.Connector(),
	"spark":              spark.Connector(),
	"tez":                tez.Connector(),
	"hadoop-normalizing": hadoop.Connector(hadoop.Options{NormalizeSources: true}),
	"hadoop-csv": hadoop.Connector(hadoop.Options{Temporary: func(fields []tuple.Declaration) scheme.Scheme {
		return csv.Scheme(csv.Options{Fields: fields})
	}}),
	"hadoop-untyped-csv": hadoop.Connector(hadoop.Options{Temporary: func([]tuple.Declaration) scheme.Scheme { return csv.Scheme() }}),
}

// allRules lists each rule of each platform once.
func allRules() []plan.Rule {
	var rules []plan.Rule
	for _, name := range slices.Sorted(maps.Keys(connectors)) {
		for _, registry := range connectors[name].Planner.Registries {
			for _, rule := range registry.Rules {
				if !slices.ContainsFunc(rules, func(r plan.Rule) bool { return r.Name == rule.Name }) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules
}

// assemblies are those that a flow file cannot express.
var assemblies = map[string]func() []weir.Option{
	"every-without-grouping": ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.Every(op.Count("n")) }),
	"buffer-beside-aggregator": ofOrders(func(p *weir.Pipe) *weir.Pipe {
		return p.GroupBy("user").SortBy("id").Every(op.Count("n"), op.Take(1))
	}),
	"lone-group-assertion": ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.GroupBy("user").Every(op.AssertGroupSize(1, 9)) }),
	"group-assertion": ofOrders(func(p *weir.Pipe) *weir.Pipe {
		return p.GroupBy("user").Every(op.Count("n"), op.AssertGroupSize(1, 9))
	}),
	"take-without-sort":      ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.GroupBy("user").Every(op.Take(1)) }),
	"rank-outside-scan":      ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.GroupBy("user").SortBy("id").Every(op.Rank("place")) }),
	"aggregate-named-as-key": ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.GroupBy("user").Every(op.Count("user")) }),
	"bare-grouping":          ofOrders(func(p *weir.Pipe) *weir.Pipe { return p.GroupBy("user") }),
	"forked-every": ofOrders(func(p *weir.Pipe) *weir.Pipe {
		counted := p.GroupBy("user").Every(op.Count("n"))
		return weir.Union(counted.Every(op.CountOf("ids", "id")), counted)
	}),
	"debugging": ofOrders(func(p *weir.Pipe) *weir.Pipe {
		return p.Each(op.Debug(io.Discard, "kept")).Each(op.Debug(io.Discard, "removed").Verbose())
	}),
	"closure-on-hash-side": ofOrders(func(p *weir.Pipe) *weir.Pipe {
		checked := p.Each(op.Filter(func(struct{ User string }) (bool, error) { return true, nil }))
		return p.Join(checked, weir.On{By: []string{"user"}, Kind: weir.SemiJoin, Strategy: plan.Hash})
	}),
}

func ofOrders(steps weir.SubAssembly) func() []weir.Option {
	return func() []weir.Option {
		return []weir.Option{
			weir.Source("orders", tap.Files("testdata/data/orders.csv", csv.Scheme())),
			weir.Sink(weir.NewPipe("orders").Apply(steps).At(tuple.Place{File: "flow.go", Line: 7}), tap.Files("never/out.csv", csv.Scheme())),
		}
	}
}
