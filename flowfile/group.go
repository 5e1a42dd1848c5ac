package flowfile

import (
	"math"
	"slices"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
)

// groupActions are what a group can do, one at a time.
var groupActions = []string{"aggregate", "take", "scan", "window"}

func group(p *weir.Pipe, v value, _ mapping) *weir.Pipe {
	o := v.options(append([]string{"by", "sort"}, groupActions...)...)
	keys, order := o.get("by").words(), o.get("sort").words()
	var action entry
	for _, e := range o.entries {
		if !slices.Contains(groupActions, e.key) {
			continue
		}
		if action.given() {
			e.failf("a group cannot have both %s and %s: use a step for each", action.key, e.key)
		}
		action = e
	}
	if !action.given() {
		if len(keys) == 0 || len(order) > 0 {
			v.failf("this group needs one of aggregate, take, scan and window")
		}
		return p.Unique(keys...).At(v.place())
	}

	p = p.GroupBy(keys...).At(v.place())
	if len(order) > 0 {
		p = p.SortBy(order...)
	}
	switch action.key {
	case "take":
		return p.Every(op.Take(int(min(action.count(), math.MaxInt)))).At(action.place())
	case "scan":
		return p.Every(op.Scan(aggregators(action)...)).At(action.place())
	case "window":
		return p.Every(op.Window(aggregators(action)...)).At(action.place())
	}
	for _, e := range action.mapping().some() {
		p = p.Every(aggregator(e)).At(e.place())
	}
	return p
}

func aggregators(action entry) []op.Aggregator {
	var all []op.Aggregator
	for _, e := range action.mapping().some() {
		all = append(all, aggregator(e))
	}
	return all
}

func aggregator(e entry) op.Aggregator {
	a := op.Call(e.key, e.expression())
	e.fail(a.Err)
	return a
}
