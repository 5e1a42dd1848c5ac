// Package regex gives the results of package regexp, faster and without allocating.
//
// A pattern becomes a few coarse steps, such as "a run of these characters, then this text", which a backtracker
// follows. It may do work in proportion to the length of its input. Past that, and for the few patterns that the
// steps cannot express, regexp does the job, so no input takes much longer than it would there.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	standard *regexp.Regexp
	program  *program // nil if only regexp can run the pattern
}

var beyondRE2 = regexp.MustCompile(`^(\(\?<?[=!]|\\[1-9k])`)

// Compile reads a pattern in the syntax of package regexp.
func Compile(pattern string) (*Pattern, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok && beyondRE2.MatchString(wrong.Expr) {
		return nil, fmt.Errorf("%w: RE2 has no lookahead, lookbehind or backreferences; match that text too, and put a group around the part you want", err)
	} else if err != nil {
		return nil, err
	}
	standard, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return &Pattern{standard: standard, program: compile(tree)}, nil
}

// Names returns the name of each group, as [regexp.Regexp.SubexpNames] does.
func (p *Pattern) Names() []string { return p.standard.SubexpNames() }

func (p *Pattern) String() string { return p.standard.String() }

// Matcher applies a pattern. It is for one goroutine.
type Matcher struct {
	Pattern
	slots  []int // where each group starts and ends
	stack  []choice
	budget int      // the work left for this input; negative once it has been given up
	_      [64]byte // keeps other cores' matchers off this one's cache lines
}

// NewMatcher returns a Matcher of its own for the caller.
func (p *Pattern) NewMatcher() *Matcher {
	n := 2 * len(p.Names())
	return &Matcher{Pattern: *p, slots: make([]int, n, (n+15)&^15)} // whole cache lines
}

// allow sets the budget for an input, in steps. It is about what regexp would spend.
func (m *Matcher) allow(s string) { m.budget = 256 + 16*len(s) }

// Match reports whether s holds a match.
func (m *Matcher) Match(s string) bool {
	m.allow(s)
	return m.search(s, 0) || m.budget < 0 && m.standard.MatchString(s)
}

// Find is [regexp.Regexp.FindStringSubmatchIndex]. The next call reuses the result.
func (m *Matcher) Find(s string) []int {
	m.allow(s)
	if m.search(s, 0) {
		return m.slots
	}
	if m.budget < 0 {
		return m.standard.FindStringSubmatchIndex(s)
	}
	return nil
}

// AppendAll appends every match that is not empty.
func (m *Matcher) AppendAll(dst []string, s string) []string {
	if m.program != nil && m.program.token != nil {
		return m.program.token.appendRuns(dst, s)
	}
	had := len(dst)
	m.allow(s)
	for at := 0; at < len(s) && m.search(s, at); at = m.afterMatch(s) {
		if start, end := m.slots[0], m.slots[1]; start < end {
			dst = append(dst, s[start:end])
		}
	}
	if m.budget >= 0 {
		return dst
	}
	dst = dst[:had]
	for _, match := range m.standard.FindAllString(s, -1) {
		if match != "" {
			dst = append(dst, match)
		}
	}
	return dst
}

// AppendReplaced appends what [regexp.Regexp.ReplaceAllString] returns.
func (m *Matcher) AppendReplaced(dst []byte, s, template string) []byte {
	had, copied := len(dst), 0
	m.allow(s)
	for at := 0; at <= len(s) && m.search(s, at); at = m.afterMatch(s) {
		// An empty match right after another match does not count.
		if start, end := m.slots[0], m.slots[1]; end > copied || at == 0 {
			dst = m.standard.ExpandString(append(dst, s[copied:start]...), template, s, m.slots)
			copied = end
		}
	}
	if m.budget < 0 {
		return append(dst[:had], m.standard.ReplaceAllString(s, template)...)
	}
	return append(dst, s[copied:]...)
}

// afterMatch returns where to look for the match after the latest one.
func (m *Matcher) afterMatch(s string) int {
	if start, end := m.slots[0], m.slots[1]; start < end {
		return end
	}
	return nextCharacter(s, m.slots[1])
}
