// Package suggest words the error for a name that is not known.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostListed keeps the message for a wide table readable.
const mostListed = 12

// Nearest returns the known name that is fewest edits from name, or "" if none is known.
func Nearest(name string, known []string) string {
	nearest, _ := closest(name, known)
	return nearest
}

func closest(name string, known []string) (nearest string, edits int) {
	for i, candidate := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if i == 0 || d < edits {
			nearest, edits = candidate, d
		}
	}
	return nearest, edits
}

// Unknown reports that there is no such kind of thing ("field", "key") by that name, and what was probably meant.
func Unknown(kind, name string, known []string) error {
	nearest, edits := closest(name, known)
	switch {
	case len(known) == 0:
		return fmt.Errorf("unknown %s %q: there are none here", kind, name)
	case edits <= max(2, len(name)/3) && edits < len(name):
		return fmt.Errorf("unknown %s %q: did you mean %q?", kind, name, nearest)
	case len(known) > mostListed:
		return fmt.Errorf("unknown %s %q: the nearest of the %d known is %q", kind, name, len(known), nearest)
	}
	return fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(known, ", "))
}
