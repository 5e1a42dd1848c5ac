package tap

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/glob"
	"github.com/weir/weir/tap/store"
)

// root is a source's path, cut into its fixed part and the pattern below that.
type root struct {
	store   store.Store
	fixed   store.Location
	pattern glob.State
	// literal is true if there is no pattern.
	literal bool
}

// findRoot takes a name that exists as it is, so that "report [final].csv" needs no escapes.
func findRoot(ctx context.Context, name string) (root, error) {
	s, location, err := store.Connect(ctx, name)
	if err != nil {
		return root{}, err
	}
	var pattern []string
	for glob.HasWildcard(location.Path) {
		if _, err := s.Stat(ctx, location.Path); err == nil {
			break
		}
		pattern = append(pattern, path.Base(location.Path))
		if location.Path = path.Dir(location.Path); location.Path == filepath.VolumeName(location.Path) {
			location.Path += "/" // On Windows, "C:" alone is that drive's working directory.
		}
	}
	slices.Reverse(pattern)
	for len(pattern) > 0 && !glob.HasWildcard(pattern[0]) {
		location.Path, pattern = path.Join(location.Path, pattern[0]), pattern[1:]
	}
	start, err := glob.Start(pattern)
	if err != nil {
		return root{}, fmt.Errorf("%s: %w", name, err)
	}
	return root{store: s, fixed: location, pattern: start, literal: len(pattern) == 0}, nil
}

// below returns the names that lead from outer down to inner, if inner is outer or is inside it.
func below(outer, inner store.Location) (names []string, ok bool) {
	if outer == inner {
		return nil, true
	}
	rest, ok := strings.CutPrefix(inner.Path, strings.TrimSuffix(outer.Path, "/")+"/")
	if !ok || outer.At("") != inner.At("") {
		return nil, false
	}
	return strings.Split(rest, "/"), true
}

func within(outer, inner store.Location) bool {
	_, ok := below(outer, inner)
	return ok
}
