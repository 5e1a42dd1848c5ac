package rules_test

import (
	"maps"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/platform"
	"github.com/weir/weir/platform/local"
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
	"local": local.Connector(),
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
}

func ofOrders(steps weir.SubAssembly) func() []weir.Option {
	return func() []weir.Option {
		return []weir.Option{
			weir.Source("orders", tap.Files("testdata/data/orders.csv", csv.Scheme())),
			weir.Sink(weir.NewPipe("orders").Apply(steps).At(tuple.Place{File: "flow.go", Line: 7}), tap.Files("never/out.csv", csv.Scheme())),
		}
	}
}
