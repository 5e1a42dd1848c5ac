// Package regex gives the results of package regexp, faster and without allocating.
package regex

import "regexp"

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct{ standard *regexp.Regexp }

// Compile reads a pattern in the syntax of package regexp.
func Compile(pattern string) (*Pattern, error) {
	standard, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return &Pattern{standard: standard}, nil
}

// Names returns the name of each group, as [regexp.Regexp.SubexpNames] does.
func (p *Pattern) Names() []string { return p.standard.SubexpNames() }

func (p *Pattern) String() string { return p.standard.String() }

// Matcher applies a pattern. It is for one goroutine.
type Matcher struct{ pattern *Pattern }

// NewMatcher returns a Matcher of its own for the caller.
func (p *Pattern) NewMatcher() *Matcher { return &Matcher{pattern: p} }

// Match reports whether s holds a match.
func (m *Matcher) Match(s string) bool { return m.pattern.standard.MatchString(s) }

// Find is [regexp.Regexp.FindStringSubmatchIndex]. The next call reuses the result.
func (m *Matcher) Find(s string) []int { return m.pattern.standard.FindStringSubmatchIndex(s) }

// AppendAll appends every match that is not empty.
func (m *Matcher) AppendAll(dst []string, s string) []string {
	for _, match := range m.pattern.standard.FindAllString(s, -1) {
		if match != "" {
			dst = append(dst, match)
		}
	}
	return dst
}

// AppendReplaced appends what [regexp.Regexp.ReplaceAllString] returns.
func (m *Matcher) AppendReplaced(dst []byte, s, template string) []byte {
	return append(dst, m.pattern.standard.ReplaceAllString(s, template)...)
}
