package regex

import "regexp/syntax"

// optimize works out which choices the next byte settles, and joins neighbouring steps.
func optimize(p *program, steps []*step) {
	a := analysis{firsts: map[*step]byteSet{}, scanners: map[byteSet]*scanner{}}
	for _, s := range steps {
		if s.op == opBranch {
			s.onward, s.otherwise = a.scanner(a.first(s.next)), a.scanner(a.first(s.other))
		} else if s.class != nil {
			a.specialize(s)
		}
	}
	if first := a.first(p.start); first != everything {
		p.barren = a.scanner(first.not())
	}
	lead := skipSaves(p.start)
	p.anchored = lead.context == syntax.EmptyBeginText
	if p.anchored && lead == p.start {
		p.start = lead.next
	}
	if lead.class != nil && lead.op != opLazy && lead.min <= 1 && lead.max == unbounded && skipSaves(lead.next).op == opMatch {
		p.token = lead.class
	}
	for lead.op == opContext {
		lead = skipSaves(lead.next)
	}
	p.prefix = lead.text.string
	for _, s := range steps {
		for s.absorbNext() {
		}
	}
}

func skipSaves(s *step) *step {
	for s.op == opPass && s.text.string == "" {
		s = s.next
	}
	return s
}

type analysis struct {
	firsts   map[*step]byteSet
	scanners map[byteSet]*scanner
}

func (a *analysis) scanner(set byteSet) *scanner {
	if a.scanners[set] == nil {
		a.scanners[set] = newScanner(set)
	}
	return a.scanners[set]
}

// first returns what can be at a position from which s leads to a match. It ends, since every loop consumes text.
func (a *analysis) first(s *step) byteSet {
	set, known := a.firsts[s]
	switch {
	case known:
	case s.op == opMatch:
		set = everything
	case s.op == opBranch:
		set = a.first(s.next).or(a.first(s.other))
	case s.class != nil && s.min > 0:
		set = s.class.first
	case s.class != nil:
		set = s.class.first.or(a.first(s.next))
	case s.text.string != "":
		set.add(s.text.string[0])
	case s.context == syntax.EmptyEndLine:
		set.add('\n')
		fallthrough
	case s.context == syntax.EmptyEndText:
		set.end = true
		set = set.and(a.first(s.next))
	default:
		set = a.first(s.next)
	}
	a.firsts[s] = set
	return set
}

// specialize chooses the cheapest op for a run.
func (a *analysis) specialize(s *step) {
	onward := a.first(s.next)
	s.onward = a.scanner(onward)
	if s.min == 1 && s.max == 1 && a.returnsTo(s) {
		s.max, s.possessive = unbounded, true
	}
	s.bytewise = !s.class.first.high || !s.class.mixed && s.min <= 1 && s.max == unbounded
	s.possessive = s.possessive || s.min == s.max || s.class.first.and(onward) == byteSet{} || s.op == opGreedy && cannotFail(s.next)
	switch {
	case s.min == s.max && s.max <= 8:
		s.op = opFixed
	case s.possessive && s.bytewise:
		s.op = opSpan
	case s.possessive:
		s.op = opGreedy
	case s.op == opLazy:
		s.idle = a.scanner(byteSet{ascii: s.class.first.and(onward.not()).ascii})
	}
}

// returnsTo reports whether, after s, another member of its class can only lead back to s, as [^"\\] does in
// (?:[^"\\]|\\.)*".
func (a *analysis) returnsTo(s *step) bool {
	on := s.next
	for on.op == opBranch {
		switch (byteSet{}) {
		case s.class.first.and(a.first(on.other)):
			on = on.next
		case s.class.first.and(a.first(on.next)):
			on = on.other
		default:
			return false
		}
	}
	return on == s
}

// cannotFail reports whether s plainly leads to a match from any position.
func cannotFail(s *step) bool {
	for s = skipSaves(s); s.class != nil && s.min == 0; {
		s = skipSaves(s.next)
	}
	return s.op == opMatch
}

// absorbNext makes s do the work of the next step too, if the two fit in one. That step stays for others that lead to it.
func (s *step) absorbNext() bool {
	if s.op == opBranch || s.op == opMatch {
		return false
	}
	next := s.next
	switch {
	case s.op == opPass && s.close == 0 && s.text.string == "" && (s.open == 0 || next.open == 0):
		open := s.open + next.open
		*s = *next
		s.open = open
	case next.op == opPass && next.open == 0 && s.text.string == "" && (s.close == 0 || next.close == 0):
		s.close, s.text, s.next = s.close+next.close, next.text, next.next
	default:
		return false
	}
	return true
}
