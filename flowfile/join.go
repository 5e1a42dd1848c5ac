package flowfile

import (
	"go.yaml.in/yaml/v4"

	"github.com/weir/weir"
	"github.com/weir/weir/plan"
)

func join(p *weir.Pipe, v value) *weir.Pipe {
	o := v.options("with", "by", "where", "kind", "prefix", "strategy", "nulls")
	with := o.need("with")
	right := v.b.input(with.name(), with)
	on := weir.On{
		Kind:       plan.JoinKind(o.get("kind").text()),
		Strategy:   plan.Strategy(o.get("strategy").text()),
		Prefix:     o.get("prefix").text(),
		NullsMatch: o.get("nulls").choice("match", "distinct") == "match",
	}
	if by := o.get("by"); by.is(yaml.MappingNode) {
		for _, e := range by.mapping().entries {
			on.By, on.RightBy = append(on.By, e.key), append(on.RightBy, e.name())
		}
	} else {
		on.By = by.words()
	}
	if where := o.get("where"); where.given() {
		on.Where = where.expression()
	}
	return p.Join(right, on)
}
