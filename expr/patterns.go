package expr

import (
	"github.com/weir/weir/internal/regex"
	"github.com/weir/weir/tuple"
)

var patternOperators = family{
	"matches": {takes: []parameter{aString, aString}, bind: withPattern(tuple.Bool, match)},
}

var patternFunctions = family{
	"replaceRegex": {
		usage: "replaceRegex(s, pattern, new)", takes: []parameter{aString, aString, aString},
		bind: withPattern(tuple.String, replaceMatches),
	},
}

func newMatcher(pattern string) (*regex.Matcher, error) {
	p, err := regex.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return p.NewMatcher(), nil
}

// withPattern binds a function whose second argument is a pattern.
func withPattern(t tuple.Type, run func(f *frame, row int, m *regex.Matcher) error) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) { return withSetting(t, args, 1, newMatcher, run) }
}

func match(f *frame, row int, m *regex.Matcher) error {
	f.out.Bools[row] = m.Match(f.args[0].Strings[row])
	return nil
}

func replaceMatches(f *frame, row int, m *regex.Matcher) error {
	s, template := f.args[0].Strings[row], f.args[2].Strings[row]
	f.out.Strings[row] = f.arena.Keep(m.AppendReplaced(f.arena.Reserve(len(s)+len(template)), s, template))
	return nil
}
