package flowfile

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/suggest"
)

// stream is a source or a pipe: what from can name.
type stream struct {
	entry
	// pipe is nil until it has been built.
	pipe          *weir.Pipe
	started, read bool
}

func (b *builder) declareStreams(sources, pipes mapping) {
	for _, e := range slices.Concat(sources.entries, pipes.entries) {
		if source, taken := b.streams[e.key]; taken {
			e.failf("%q is both this pipe and the source on line %d: rename one of them", e.key, source.line)
		}
		if e.key == anyStream {
			e.failf("the name %q is kept for the trap that covers everything", anyStream)
		}
		b.streams[e.key] = &stream{entry: e}
	}
	for _, e := range sources.entries {
		b.streams[e.key].pipe = weir.NewPipe(e.key).At(e.place())
	}
}

// find returns the source or pipe that v names, or nil.
func (b *builder) find(name string, v value) *stream {
	s := b.streams[name]
	if s == nil && b.err == nil {
		v.fail(suggest.Unknown("source or pipe", name, slices.Sorted(maps.Keys(b.streams))))
	}
	return s
}

// input returns the pipe that v names, for a step or a sink to read.
func (b *builder) input(name string, v value) *weir.Pipe {
	s := b.find(name, v)
	if b.err == nil && s.started && s.pipe == nil {
		cycle := append(slices.Clone(b.building[slices.Index(b.building, name):]), name)
		v.failf("the pipes form a cycle: %s", strings.Join(cycle, " reads "))
	}
	if b.err != nil {
		return weir.NewPipe(name)
	}
	s.read = true
	b.build(s)
	return s.pipe
}

func (b *builder) build(s *stream) {
	if s.pipe != nil {
		return
	}
	s.started, b.building = true, append(b.building, s.key)
	s.pipe = b.assemble(s.entry)
	b.building = b.building[:len(b.building)-1]
}

func (b *builder) assemble(definition entry) *weir.Pipe {
	steps := definition.items()
	if !definition.is(yaml.SequenceNode) || len(steps) == 0 {
		definition.failf(`the pipe %q must be a list of steps, each after "- ", of which the first is from`, definition.key)
		return weir.NewPipe(definition.key)
	}
	p := b.from(steps[0]).Named(definition.key).At(definition.place())
	for _, step := range steps[1:] {
		p = addStep(p, step)
	}
	return p
}

func (b *builder) from(first value) *weir.Pipe {
	name, step := readStep(first)
	if name != "from" {
		step.failf("a pipe starts with from, which names the source or pipe that it reads")
	}
	from := step.get("from")
	var inputs []*weir.Pipe
	for _, item := range from.items() {
		inputs = append(inputs, b.input(item.word(), item))
	}
	union := step.get("union").bool()
	switch {
	case len(inputs) == 0:
		from.failf("from needs the name of a source or pipe")
		return weir.NewPipe("")
	case len(inputs) == 1:
		return inputs[0]
	case union:
		return weir.Union(inputs[0], inputs[1:]...).At(from.place())
	}
	return weir.Merge(inputs[0], inputs[1:]...).At(from.place())
}

// refuseUnread reports a dead end. With no cycles, all else reaches a sink.
func (b *builder) refuseUnread(streams []entry) {
	for _, e := range streams {
		if !b.streams[e.key].read {
			e.failf("%q reaches no sink: add one for it, read it in a pipe, or remove it", e.key)
			return
		}
	}
}
