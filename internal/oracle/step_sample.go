package oracle

import (
	"context"

	"github.com/weir/weir"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Sample keeps the records of some keys. The contract does not say which, so the interpreter asks the engine about
// each key once, away from the rest of the case. What is checked is that the choice depends on the key alone.
type Sample struct {
	By       []string
	Fraction float64
	Seed     int64
}

func (o Sample) fields(in []*stream) tuple.Fields {
	pick(in[0].fields, o.By)
	return in[0].fields
}

func (o Sample) needs(in []*stream, used []string) [][]string {
	return [][]string{append(namedOrAll(in[0], o.By), used...)}
}

func namedOrAll(in *stream, names []string) []string {
	if len(names) == 0 {
		return in.fields.Names()
	}
	return pick(in.fields, names).Names()
}

func (o Sample) interpret(s *stage) {
	by := namedOrAll(s.in[0], o.By)
	keys := mapped(groupsOf(s.in[0].rows, by), func(group []row) Record { return group[0].asKey(by) })
	var kept memorySink
	flow, err := weir.Bind(
		weir.Source("keys", memorySource{source: Source{Name: "keys", Fields: pick(s.in[0].fields, by), Records: keys}}),
		weir.Sink(o.build(weir.NewPipe("keys"), nil), &kept), weir.Workers(1), weir.Memory(plenty),
	)
	if err == nil {
		_, err = flow.Run(context.Background())
	}
	if err != nil {
		panic(err)
	}
	chosen := map[string]bool{}
	for _, key := range kept.records {
		chosen[key.key(by)] = true
	}
	s.each(func(r Record) ([]Record, bool) { return keptIf(chosen[r.key(by)], r), true })
}

func (o Sample) build(p *weir.Pipe, _ *builder) *weir.Pipe {
	return p.Each(op.Sample(o.Fraction, o.Seed, o.By...))
}
