package tap

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/tap/internal/commit"
)

// difference says why the job is not the one that wrote a destination's last batch.
func (o *outlook) difference(d *destination) string {
	last := d.lastBatch().Stamp
	switch {
	case last.Params != o.stamp.Params:
		return "its parameters have changed"
	case last.Logic != d.logic || len(last.Inputs) != len(o.stamp.Inputs):
		return "its logic has changed"
	}
	for i, fingerprint := range o.stamp.Inputs {
		if fingerprint != last.Inputs[i] {
			return nameOf(o.job.Listings[i]) + " has changed" + howChanged(o.job.Listings[i], last.Listed, i)
		}
	}
	return "an input's content has changed"
}

func howChanged(listing Listing, earlier []commit.Listed, i int) string {
	l, isFiles := listing.(*fileListing)
	if !isFiles || i >= len(earlier) {
		return ""
	}
	then, now := earlier[i], summarise(l)
	switch {
	case now.Count == then.Count && now.Names != then.Names && !slices.ContainsFunc(l.files, func(f *file) bool { return f.manifest == nil }):
		return ": weir has written it again"
	case now.Count > then.Count:
		return ": " + countFiles(now.Count-then.Count) + " been added"
	case now.Count < then.Count:
		return ": " + countFiles(then.Count-now.Count) + " been deleted"
	case now.Names != then.Names:
		return ": its files have other names"
	case now.Newest.IsZero():
		return ""
	}
	for _, f := range l.files {
		switch {
		case !writtenAt(f).After(then.Newest):
		case f.name == l.String():
			return ""
		default:
			return ": " + f.name + " is newer"
		}
	}
	return ": a file has been restored or replaced"
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file has"
	}
	return fmt.Sprintf("%d files have", n)
}

// writtenAt is zero if the store does not say.
func writtenAt(f *file) time.Time { return cmp.Or(f.Modified, f.Uploaded) }

func summarise(listing Listing) (summary commit.Listed) {
	l, isFiles := listing.(*fileListing)
	if !isFiles || l.tap.incremental {
		return summary
	}
	names := make([]string, len(l.files))
	for i, f := range l.files {
		// JSON cannot hold a time beyond the year 9999.
		if names[i] = f.name; writtenAt(f).After(summary.Newest) && writtenAt(f).Year() < 9999 {
			summary.Newest = writtenAt(f).UTC()
		}
	}
	summary.Count, summary.Names = len(names), shortHash(names...)
	return summary
}

func shortHash(names ...string) string { return hashOf(names...)[:16] }
