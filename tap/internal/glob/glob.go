// Package glob matches paths one name at a time, so that a walk enters only the folders that can hold a match.
package glob

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

const anyFolders = "**"

// HasWildcard reports whether a name may stand for others.
func HasWildcard(name string) bool { return strings.ContainsAny(name, "*?[") }

// Hidden reports whether folders and wildcards pass over a name.
func Hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// State is how far the names so far have got through a pattern. It is immutable, and the zero State matches nothing.
// A folder that matches brings all that is below it.
type State struct {
	pattern []string
	// places are in order. Each is a name of the pattern that may come next, or the pattern's end.
	places []int
}

// Start returns the state before the first name of a pattern. A pattern of no names matches everything.
func Start(pattern []string) (State, error) {
	s := State{pattern: make([]string, len(pattern))}
	for i, name := range pattern {
		s.pattern[i] = strings.ReplaceAll(name, "[!", "[^")
		if _, err := path.Match(s.pattern[i], ""); err != nil {
			return State{}, badPatternError(name)
		}
	}
	s.reach(0)
	return s, nil
}

// badPatternError matches [path.ErrBadPattern].
type badPatternError string

func (e badPatternError) Error() string {
	return fmt.Sprintf(`%q is not a valid pattern: close each "[", or write it as "[[]"`, string(e))
}

func (badPatternError) Is(target error) bool { return target == path.ErrBadPattern }

func (s *State) reach(place int) {
	for {
		if at, found := slices.BinarySearch(s.places, place); !found {
			s.places = slices.Insert(s.places, at, place)
		}
		if place == len(s.pattern) || s.pattern[place] != anyFolders {
			return
		}
		place++
	}
}

// Next returns the state after one more name.
func (s State) Next(name string) State {
	hidden := Hidden(name)
	if !hidden && len(s.places) == 1 && s.Matched() {
		return s
	}
	next := State{pattern: s.pattern}
	for _, place := range s.places {
		if place == len(s.pattern) || s.pattern[place] == anyFolders {
			if !hidden {
				next.reach(place)
			}
		} else if wanted := s.pattern[place]; !hidden || Hidden(wanted) {
			if matched, _ := path.Match(wanted, name); matched {
				next.reach(place + 1)
			}
		}
	}
	return next
}

// Matched reports whether a file at this point matches.
func (s State) Matched() bool { return s.Alive() && s.places[len(s.places)-1] == len(s.pattern) }

// Alive reports whether a folder at this point may hold a match.
func (s State) Alive() bool { return len(s.places) > 0 }
