package plan

import (
	"iter"
	"slices"
)

// Pattern describes an element and, through [Pattern.From], the elements above it. A limit that is all that reads a
// sort, with any number of Each elements between them, is:
//
//	plan.Is[plan.Limit]().From(plan.Is[plan.Sort]().Unshared().Past(plan.Is[plan.Each]().Unshared()))
type Pattern struct {
	tests  []func(g *Graph, e *Element) bool
	inputs []Pattern
	past   *Pattern
}

// Match is where a pattern matched.
type Match struct {
	// Elements has one for each Is or Any of the pattern, in the order in which they are written, but for those in Past.
	Elements []*Element
	// With says in which way to apply a choice that has several. It may come from a proof, so the rule must check it.
	With string
}

// Any matches every element.
func Any() Pattern { return Pattern{}.Where(func(*Graph, *Element) bool { return true }) }

// Is matches an element whose operator has that type, and meets the conditions.
func Is[O Operator](conditions ...func(O) bool) Pattern {
	return Pattern{}.Where(func(_ *Graph, e *Element) bool {
		operator, matches := e.Operator.(O)
		for _, holds := range conditions {
			matches = matches && holds(operator)
		}
		return matches
	})
}

// Where adds a condition.
func (p Pattern) Where(holds func(g *Graph, e *Element) bool) Pattern {
	p.tests = append(slices.Clip(p.tests), holds)
	return p
}

// Unshared requires that the element has just one consumer.
func (p Pattern) Unshared() Pattern {
	return p.Where(func(g *Graph, e *Element) bool { return len(g.Consumers(e.ID)) == 1 })
}

// From requires that the element's first inputs match these patterns.
func (p Pattern) From(inputs ...Pattern) Pattern {
	p.inputs = inputs
	return p
}

// Past lets the element be further up: it is the first, by way of first inputs, that skipped does not match.
func (p Pattern) Past(skipped Pattern) Pattern {
	p.past = &skipped
	return p
}

// Match tries the pattern at an element.
func (p Pattern) Match(g *Graph, at *Element) (Match, bool) {
	elements, matches := p.bind(g, at, nil)
	return Match{Elements: elements}, matches
}

func (p Pattern) isWhole() bool { return p.tests == nil }

func (p Pattern) bind(g *Graph, e *Element, bound []*Element) (_ []*Element, matches bool) {
	for p.past != nil && len(e.Inputs) > 0 {
		if _, skips := p.past.bind(g, e, nil); !skips {
			break
		}
		e = g.Input(e)
	}
	for _, holds := range p.tests {
		if !holds(g, e) {
			return nil, false
		}
	}
	bound, matches = append(bound, e), len(e.Inputs) >= len(p.inputs)
	for port := 0; matches && port < len(p.inputs); port++ {
		bound, matches = p.inputs[port].bind(g, g.Element(e.Inputs[port]), bound)
	}
	return bound, matches
}

// Matches yields each match of the rule's pattern in order of ID, in g as it is at that moment.
func (r Rule) Matches(g *Graph) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if r.Pattern.isWhole() {
			yield(Match{})
			return
		}
		for e := range g.All() {
			if m, matches := r.Pattern.Match(g, e); matches && !yield(m) {
				return
			}
		}
	}
}

func (r Rule) matchAt(g *Graph, step ProofStep) (m Match, matches bool) {
	if r.Pattern.isWhole() {
		matches = len(step.At) == 0
	} else if len(step.At) > 0 && g.Element(step.At[0]) != nil {
		m, matches = r.Pattern.Match(g, g.Element(step.At[0]))
	}
	m.With = step.With
	return m, matches && (r.Choice || step.With == "")
}
