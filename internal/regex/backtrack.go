package regex

// choice is a place to go back to: a branch's other way, or a run that can end elsewhere. Without a step, it is
// the value (at) that a slot (bound) had before.
type choice struct {
	step *step
	at   int
	// bound is the first position at which a greedy run may end, or how many more members a lazy one may take.
	bound int
}

const (
	maxChoices   = 1 << 16
	bytesPerStep = 4 // scanning so many bytes costs no more than a step
)

// attempt follows the steps from one position.
func (m *Matcher) attempt(s string, start int) bool {
	for _, slot := range m.program.optional {
		m.slots[slot] = -1
	}
	m.stack = m.stack[:0]
	st, at := m.program.start, start
	for {
		if st.open != 0 {
			m.save(st.open, at)
		}
		switch st.op {
		case opSpan:
			count := span(st.class.whole, s[at:min(len(s), at+st.max)])
			m.budget -= int(uint(count) / bytesPerStep)
			if at += count; count < st.min {
				goto failed
			}
		case opFixed:
			if at = st.takeFixed(s, at); at < 0 {
				goto failed
			}
		case opGreedy:
			if at = m.takeMost(st, s, at); at < 0 {
				goto failed
			}
		case opLazy:
			if at = st.takeLeast(s, at); at < 0 {
				goto failed
			}
			if at = m.extend(st, s, at, st.max-st.min); at < 0 {
				goto failed
			}
		case opBranch:
			// Every loop passes here, and so does every way to make many choices.
			if m.budget--; m.budget < 0 || len(m.stack) > maxChoices {
				m.budget = -1
				return false
			}
			if !st.onward.admits(s, at) {
				st = st.other
				continue
			}
			if st.otherwise.admits(s, at) {
				m.stack = append(m.stack, choice{step: st, at: at})
			}
			st = st.next
			continue
		case opContext:
			if !holds(st.context, s, at) {
				goto failed
			}
		case opMatch:
			m.slots[0], m.slots[1] = start, at
			return true
		}
	done:
		if st.close != 0 {
			m.save(st.close, at)
		}
		if st.text.mask == 0 || st.text.isAt(s, at) {
			st, at = st.next, at+len(st.text.string)
			continue
		}
	failed:
		if len(m.stack) == 0 {
			return false
		}
		if st, at = m.backtrack(s); st == nil {
			return false
		} else if st.op != opBranch {
			goto done
		}
		st = st.other
	}
}

func (m *Matcher) save(slot, at int) {
	if len(m.stack) > 0 {
		m.stack = append(m.stack, choice{at: m.slots[slot], bound: slot})
	}
	m.slots[slot] = at
}

// backtrack returns the step of the latest choice that is still open, and the position to go on from.
func (m *Matcher) backtrack(s string) (*step, int) {
	for len(m.stack) > 0 {
		c := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		if c.step == nil {
			m.slots[c.bound] = c.at
			continue
		}
		if m.budget -= 2; m.budget < 0 {
			break
		}
		at := c.at
		switch c.step.op {
		case opGreedy:
			at = m.shorten(c.step, s, c.bound, at)
		case opLazy:
			end, count := c.step.class.take(s, at, min(c.bound, 1))
			if count == 0 {
				continue
			}
			at = m.extend(c.step, s, end, c.bound-1)
		}
		if at >= 0 {
			return c.step, at
		}
	}
	return nil, 0
}

// The functions below return where a run ends, or -1 if it cannot.

func (st *step) takeFixed(s string, at int) int {
	if len(s)-at < st.min {
		return -1
	}
	for _, c := range []byte(s[at : at+st.min]) {
		if c >= 0x80 {
			return st.takeLeast(s, at)
		} else if !st.class.whole.has[c] {
			return -1
		}
	}
	return at + st.min
}

func (st *step) takeLeast(s string, at int) int {
	if end, count := st.class.take(s, at, st.min); count == st.min {
		return end
	}
	return -1
}

func (m *Matcher) takeMost(st *step, s string, at int) int {
	var end int
	shortest := at + st.min
	if st.bytewise {
		end = at + span(st.class.whole, s[at:min(len(s), at+st.max)])
	} else if shortest = st.takeLeast(s, at); shortest < 0 {
		return -1
	} else if st.max == unbounded {
		end = st.class.runEnd(s, shortest)
	} else {
		end, _ = st.class.take(s, shortest, st.max-st.min)
	}
	m.budget -= (end - at) / bytesPerStep
	switch {
	case end < shortest:
		return -1
	case st.possessive:
		return end
	case !st.onward.admits(s, end):
		return m.shorten(st, s, shortest, end)
	case end > shortest:
		m.stack = append(m.stack, choice{step: st, at: end, bound: shortest})
	}
	return end
}

// shorten gives back members of a greedy run until what follows it could start.
func (m *Matcher) shorten(st *step, s string, shortest, end int) int {
	end = st.onward.last(s, shortest, end, &st.text)
	if end > shortest {
		m.stack = append(m.stack, choice{step: st, at: end, bound: shortest})
	}
	return end
}

// extend adds at most limit members to a lazy run, until what follows it could start.
func (m *Matcher) extend(st *step, s string, at, limit int) int {
	for {
		count := span(st.idle, s[at:min(len(s), at+limit)])
		at, limit = at+count, limit-count
		m.budget -= 1 + count/bytesPerStep
		if st.onward.admits(s, at) {
			m.stack = append(m.stack, choice{step: st, at: at, bound: limit})
			return at
		}
		if at, count = st.class.take(s, at, min(limit, 1)); count == 0 {
			return -1
		}
		limit--
	}
}
