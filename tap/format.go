package tap

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/store"
)

func (t *FileTap) sinkScheme() (scheme.Scheme, error) {
	switch {
	case t.scheme != nil || t.choose == nil:
		return t.scheme, nil
	case t.paths[0] == standardStream:
		return t.choose(".csv")
	case t.isFolder():
		return nil, fmt.Errorf("%s: a folder needs a format, such as format: csv", t)
	}
	return t.schemeOf(t.paths)
}

// schemeOfPaths returns a source's scheme, if that does not depend on which files there are.
func (t *FileTap) schemeOfPaths() (scheme.Scheme, error) { return t.schemeOf(t.paths) }

// schemeOf returns the one scheme that all of the names call for.
func (t *FileTap) schemeOf(names []string) (scheme.Scheme, error) {
	if t.scheme != nil || t.choose == nil {
		return t.scheme, nil
	}
	var chosen scheme.Scheme
	var failure error
	var knownExtension string
	tried := map[string]bool{}
	for _, name := range names {
		extension := formatExtension(name)
		if tried[extension] {
			continue
		}
		tried[extension] = true
		s, err := t.choose(extension)
		if err == nil {
			knownExtension = cmp.Or(knownExtension, extension)
		}
		switch {
		case chosen != nil && (err != nil || chosen.String() != s.String()), failure != nil && err == nil:
			return nil, fmt.Errorf("%s and %s are of different formats: narrow the path, as in *%s, or set format",
				store.Redact(names[0]), store.Redact(name), knownExtension)
		case err == nil:
			chosen = s
		case failure == nil:
			failure = fmt.Errorf("%s: %w", store.Redact(name), err)
		}
	}
	return chosen, failure
}

// formatExtension passes over an archive's ending and a rotated log's number or date, as in access.log.2.gz.
func formatExtension(name string) string {
	name = strings.ToLower(path.Base(filepath.ToSlash(name)))
	return path.Ext(cmp.Or(rotatedFrom(name), unpackedName(name)))
}
