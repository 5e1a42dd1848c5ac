package glob

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// matches is the plain, exponential way to match.
func matches(pattern, names []string) bool {
	switch {
	case len(pattern) == 0:
		return !slices.ContainsFunc(names, Hidden)
	case pattern[0] == anyFolders:
		return matches(pattern[1:], names) || len(names) > 0 && !Hidden(names[0]) && matches(pattern, names[1:])
	case len(names) == 0 || Hidden(names[0]) && !Hidden(pattern[0]):
		return false
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern[0], "[!", "[^"), names[0])
	return matched && matches(pattern[1:], names[1:])
}

func FuzzMatch(f *testing.F) {
	for _, seed := range [][2]string{{"**/a*/**/?.csv", "x/ab/y/z/1.csv"}, {"*", "_a"}, {"_*/[!a]", "_t/b/c"}, {"**/**", ".a"}, {"[", "["}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, joinedPattern, joinedNames string) {
		pattern, names := strings.Split(joinedPattern, "/"), strings.Split(joinedNames, "/")
		state, err := Start(pattern)
		if err != nil || len(pattern) > 8 || len(names) > 8 {
			return
		}
		for _, name := range names {
			state = state.Next(name)
		}
		if want := matches(pattern, names); state.Matched() != want {
			t.Fatalf("%q on %q gives %v", pattern, names, !want)
		}
	})
}
