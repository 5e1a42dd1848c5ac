// Package suggest words the error for a name that is not known.
package suggest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// mostListed keeps the message for a wide table readable.
const mostListed = 12

// Closest returns the known name that is fewest edits from name, and whether name could be a slip for it.
func Closest(name string, known []string) (nearest string, isNear bool) {
	edits := math.MaxInt
	for _, candidate := range known {
		if d := distance(name, candidate); d < edits {
			nearest, edits = candidate, d
		}
	}
	return nearest, edits <= max(2, len(name)/3) && edits < len(name)
}

// distance counts two swapped letters as one edit. It looks only at the start of a long name, as its time is quadratic.
func distance(a, b string) int {
	const most = 100
	a, b = strings.ToLower(a[:min(len(a), most)]), strings.ToLower(b[:min(len(b), most)])
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return edits
}

// Unknown reports that there is no such kind of thing ("field", "key") by that name, and what was probably meant.
func Unknown(kind, name string, known []string) error {
	nearest, isNear := Closest(name, known)
	switch {
	case len(known) == 0:
		return fmt.Errorf("unknown %s %q: there are none here", kind, name)
	case isNear:
		return fmt.Errorf("unknown %s %q: did you mean %q?", kind, name, nearest)
	case len(known) > mostListed:
		return fmt.Errorf("unknown %s %q: the nearest of the %d known is %q", kind, name, len(known), nearest)
	}
	return fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(known, ", "))
}
