package flowfile

import (
	"slices"
	"strconv"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
)

// stepKind is one of the steps that a pipe can have.
type stepKind struct {
	name string
	// beside are the keys that may stand next to the step's own.
	beside []string
	// add returns p with the step, whose own key has the value v.
	add func(p *weir.Pipe, v value, step mapping) *weir.Pipe
}

// stepKinds is a function because a join builds other pipes, whose steps are looked up here.
func stepKinds() []stepKind {
	return append([]stepKind{
		{name: "from", beside: []string{"union"}, add: misplacedFrom},
		{name: "parse", add: each(parse)},
		{name: "tokenize", add: each(tokenize)},
		{name: "explode", add: each(explode)},
		{name: "unpivot", add: each(unpivot)},
		{name: "set", add: eachEntry(func(e entry) op.Function { return op.Set(e.key, e.expression()) })},
		{name: "cast", add: eachEntry(func(e entry) op.Function { return op.Cast(e.declaration()) })},
		{name: "filter", add: each(func(v value) op.Function { return op.Where(v.expression()) })},
		{name: "assert", beside: []string{"level"}, add: assert},
		{name: "keep", add: each(func(v value) op.Function { return op.Keep(v.someWords()...) })},
		{name: "drop", add: each(func(v value) op.Function { return op.Drop(v.someWords()...) })},
		{name: "rename", add: each(rename)},
		{name: "group", add: group},
		{name: "unique", add: whole(func(p *weir.Pipe, v value) *weir.Pipe { return p.Unique(v.words()...) })},
		{name: "sort", add: whole(func(p *weir.Pipe, v value) *weir.Pipe { return p.Sort(v.someWords()...) })},
		{name: "limit", add: whole(func(p *weir.Pipe, v value) *weir.Pipe { return p.Limit(v.count()) })},
		{name: "sample", add: each(sample)},
		{name: "join", add: whole(join)},
		{name: "checkpoint", add: whole(func(p *weir.Pipe, v value) *weir.Pipe { return p.Checkpoint(v.name()) })},
	}, registeredSteps...)
}

func stepNamed(name string) (stepKind, bool) {
	kinds := stepKinds()
	if at := slices.IndexFunc(kinds, func(k stepKind) bool { return k.name == name }); at >= 0 {
		return kinds[at], true
	}
	return stepKind{}, false
}

// readStep returns an item of a pipe, and the name of its step, which is "" after a mistake.
func readStep(item value) (name string, step mapping) {
	item.label = "a step"
	step = item.mapping()
	for _, e := range step.entries {
		kind, isStep := stepNamed(e.key)
		if !isStep {
			continue
		}
		for _, other := range step.entries {
			if _, isStep := stepNamed(other.key); isStep && other.key != e.key {
				other.failf(`%s and %s are two steps: start each with "- "`, e.key, other.key)
			} else if other.key != e.key && len(kind.beside) == 0 {
				other.failf("%q stands beside %s, which takes nothing there: indent it further, or if YAML cut a value at a comma, put that in single quotes", other.key, e.key)
			}
		}
		step.allow("key", append(kind.beside, e.key)...)
		return e.key, step
	}
	var names []string
	for _, kind := range stepKinds() {
		names = append(names, kind.name)
	}
	step.allow("step", names...)
	step.failf("a step is empty")
	return "", step
}

func addStep(p *weir.Pipe, item value) *weir.Pipe {
	name, step := readStep(item)
	if item.b.err != nil || name == "checkpoint" && item.b.preview != nil {
		return p
	}
	kind, _ := stepNamed(name)
	v := step.get(name)
	v.label = name
	return kind.add(p, v, step)
}

type addFunc = func(p *weir.Pipe, v value, step mapping) *weir.Pipe

// whole makes a step of a method of pipes.
func whole(add func(*weir.Pipe, value) *weir.Pipe) addFunc {
	return func(p *weir.Pipe, v value, _ mapping) *weir.Pipe { return add(p, v).At(v.place()) }
}

// each makes a step of one function.
func each(read func(value) op.Function) addFunc {
	return whole(func(p *weir.Pipe, v value) *weir.Pipe { return p.Each(read(v)) })
}

// eachEntry makes a step of a function for each of its entries in turn.
func eachEntry(read func(entry) op.Function) addFunc {
	return func(p *weir.Pipe, v value, _ mapping) *weir.Pipe {
		for _, e := range v.mapping().some() {
			p = p.Each(read(e)).At(e.place())
		}
		return p
	}
}

func misplacedFrom(p *weir.Pipe, v value, _ mapping) *weir.Pipe {
	v.failf("from can only be a pipe's first step: to merge several, write from: [a, b]")
	return p
}

func parse(v value) op.Function {
	o := v.options("field", "pattern", "fields")
	return op.Parse(o.need("field").name(), o.need("pattern").text(), o.get("fields").declarations()...)
}

func tokenize(v value) op.Function {
	o := v.options("field", "pattern", "as")
	return op.Tokenize(o.need("field").name(), o.need("pattern").text(), o.need("as").name())
}

func explode(v value) op.Function {
	o := v.options("field", "as")
	return op.Explode(o.need("field").name(), o.need("as").name())
}

func unpivot(v value) op.Function {
	o := v.options("fields", "name", "value")
	return op.Unpivot(o.need("fields").someWords(), o.need("name").name(), o.need("value").name())
}

func assert(p *weir.Pipe, v value, step mapping) *weir.Pipe {
	assertion := op.Assert(v.expression())
	if step.get("level").choice("valid", "strict") == "strict" {
		assertion = assertion.Strict()
	}
	return p.Each(assertion).At(v.place())
}

func rename(v value) op.Function {
	names := map[string]string{}
	for _, e := range v.mapping().some() {
		names[e.key] = e.name()
	}
	return op.Rename(names)
}

func sample(v value) op.Function {
	o := v.options("by", "fraction", "seed")
	fraction := parsed(o.need("fraction"), "a number from 0 to 1", func(s string) (float64, error) { return parseShare(s, 1) })
	return op.Sample(fraction, o.get("seed").integer(), o.get("by").words()...)
}

// parseShare reads a number from 0 to whole.
func parseShare(s string, whole float64) (float64, error) {
	if share, err := strconv.ParseFloat(s, 64); err == nil && share >= 0 && share <= whole {
		return share, nil
	}
	return 0, strconv.ErrRange
}
