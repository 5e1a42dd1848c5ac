package tap

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/weir/weir/tap/internal/commit"
)

func partName(run string, n int, ending string) string {
	return fmt.Sprintf("part-%s-%05d%s", run, n, ending)
}

var ownPart = regexp.MustCompile(`(?:^|/)part-(\d{8}T\d{9}-[a-z2-7]{8})-\d{5}[^/]*$`)

// runOf returns the run that wrote a part file, or "" for a name that is not weir's.
func runOf(name string) string {
	if match := ownPart.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// wasAddedAfter reports whether the file is a part that weir appended beside an earlier one, and not in its place.
// Its records are then new, even if they repeat that part's and that part has been deleted.
func (f *file) wasAddedAfter(earlier string) bool {
	own, other := runOf(f.name), runOf(earlier)
	if f.manifest == nil || own == "" || other == "" || path.Base(f.name) == path.Base(earlier) {
		return false
	}
	// A batch that is replaced leaves the manifest. Incremental ones never are, and are merged under their first run.
	return slices.ContainsFunc(f.manifest.Batches, func(b commit.Batch) bool { return b.Run == other || b.Incremental && b.Run < other })
}
