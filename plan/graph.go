package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/weir/weir/op"
)

// Graph is an assembly of elements. It is a value: a copy costs nothing and is not affected by changes to the
// original, as the two share only what is immutable. A change costs time in proportion to what it touches.
type Graph struct {
	Settings Settings

	vertices vector[vertex]
	last     ID
	sum      digest // of the elements' digests
	steps    []Step
	stepsSum [sha256.Size]byte
}

// Settings are the choices that rules may consult.
type Settings struct {
	Assertions op.AssertionLevel
	Debug      op.DebugLevel
	// Trapped names the sources and pipes that have a trap, in order.
	Trapped []string
	// MixedFormats is true if the sources are not all of one format. Only plans for a cluster are told.
	MixedFormats bool
}

// AnyPipe stands in Trapped for all the sources and pipes that are not named.
const AnyPipe = "*"

// Traps reports whether a source or pipe has a trap.
func (s Settings) Traps(pipe string) bool {
	return slices.Contains(s.Trapped, pipe) || slices.Contains(s.Trapped, AnyPipe)
}

type vertex struct {
	element   *Element
	consumers []ID
	digest    digest
}

type digest [4]uint64

// Element returns the element with that ID, or nil.
func (g *Graph) Element(id ID) *Element { return g.vertices.get(int(id)).element }

// Consumers lists the elements that take one as input, each once. The caller must not change the list.
func (g *Graph) Consumers(id ID) []ID { return g.vertices.get(int(id)).consumers }

// Input returns an element's first input.
func (g *Graph) Input(e *Element) *Element { return g.Element(e.Inputs[0]) }

// All yields the elements in order of ID, also those that are added to g meanwhile.
func (g *Graph) All() iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		for id := ID(1); id <= g.last; id++ {
			if e := g.Element(id); e != nil && !yield(e) {
				return
			}
		}
	}
}

// Sorted returns the elements with each after its inputs.
func (g *Graph) Sorted() []*Element {
	var sorted []*Element
	seen := make([]bool, g.last+1)
	var visit func(id ID)
	visit = func(id ID) {
		if seen[id] {
			return
		}
		seen[id] = true
		e := g.Element(id)
		for _, input := range e.Inputs {
			visit(input)
		}
		sorted = append(sorted, e)
	}
	for e := range g.All() {
		visit(e.ID)
	}
	return sorted
}

// Add adds an element in the pipe and place of like, and returns its ID.
func (g *Graph) Add(like *Element, operator Operator, inputs ...ID) ID {
	g.last++
	g.Put(Element{ID: g.last, Operator: operator, Inputs: inputs, Pipe: like.Pipe, Place: like.Place})
	return g.last
}

// Replace gives an element another operator and inputs, and removes whatever that leaves with no consumer.
func (g *Graph) Replace(e *Element, operator Operator, inputs ...ID) {
	changed := *e
	changed.Operator, changed.Inputs = operator, inputs
	g.Put(changed)
}

// Bypass makes an element's consumers take another's records instead, and removes it.
func (g *Graph) Bypass(id, instead ID) { g.rewire(instead, g.EdgesFrom(id)) }

// Put stores an element in place of any with its ID, and removes whatever that leaves with no consumer.
func (g *Graph) Put(e Element) {
	old := g.Element(e.ID)
	g.last = max(g.last, e.ID)
	g.store(e.ID, &e)
	for _, input := range e.Inputs {
		if v := g.vertices.get(int(input)); !slices.Contains(v.consumers, e.ID) {
			v.consumers = append(slices.Clip(v.consumers), e.ID)
			g.vertices.set(int(input), v)
		}
	}
	if old != nil {
		g.release(old, e.Inputs)
	}
}

// release stops e from consuming its inputs, but for those that are kept.
func (g *Graph) release(e *Element, kept []ID) {
	for _, input := range e.Inputs {
		v := g.vertices.get(int(input))
		if v.element == nil || slices.Contains(kept, input) {
			continue
		}
		v.consumers = slices.DeleteFunc(slices.Clone(v.consumers), func(id ID) bool { return id == e.ID })
		if g.vertices.set(int(input), v); len(v.consumers) == 0 {
			g.store(input, nil)
			g.release(v.element, nil)
		}
	}
}

func (g *Graph) store(id ID, e *Element) {
	v := g.vertices.get(int(id))
	var d digest
	if e != nil {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %v %q %q %s %v %t", e.ID, e.Inputs, e.Pipe, e.Operator, e.Fields, e.Used, e.PerTask))
		_, _ = binary.Decode(sum[:], binary.BigEndian, d[:])
	}
	for i := range g.sum {
		g.sum[i] += d[i] - v.digest[i]
	}
	v.element, v.digest = e, d
	g.vertices.set(int(id), v)
}

// Hash covers structure, operators, types and settings, but not paths or places.
func (g *Graph) Hash() string {
	s := g.Settings
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %d %d %q %t %x", g.sum, s.Assertions, s.Debug, s.Trapped, s.MixedFormats, g.stepsSum)))
}
