package tap

import (
	"fmt"
	"slices"

	"github.com/weir/weir/tap/internal/commit"
)

// namesRead returns what a run in another mode notes of its input files, whose content it does not hash.
func (o *outlook) namesRead() (hashes []string) {
	for _, listing := range o.job.Listings {
		if l, isFiles := listing.(*fileListing); isFiles {
			for _, f := range l.files {
				hashes = append(hashes, shortHash(f.name))
			}
		}
	}
	return hashes
}

// checkEarlierMode refuses to append what a run in another mode seems to have written there.
func (o *outlook) checkEarlierMode(d *destination) error {
	if d.mode != Append || d.trap || len(o.followed) > 0 && d.manifest != nil && d.manifest.Ledger != nil {
		return nil
	}
	for _, batch := range d.batches() {
		if batch.Incremental || len(batch.Sources) > 0 || len(batch.Files) == 0 || d.supersedes[batch.Run] {
			continue
		}
		if name := o.readAgain(batch); name != "" {
			return fmt.Errorf("%s was written from %s before its mode was append, so appending could add records twice: "+
				"delete the output to start again, or write to another folder", d.tap, name)
		}
	}
	return nil
}

// readAgain names a file that an earlier run read too. Without incremental sources, the job is a new batch if its
// parameters or one source are new, as beside a lookup table.
func (o *outlook) readAgain(earlier commit.Batch) (name string) {
	read := map[string]bool{}
	for _, hash := range earlier.Read {
		read[hash] = true
	}
	for _, l := range earlier.Stamp.Listed {
		read[l.Ends[0]], read[l.Ends[1]] = true, true
	}
	wasRead := func(f *file) bool { return read[shortHash(f.name)] }
	for _, l := range o.followed {
		if at := slices.IndexFunc(l.matched, wasRead); at >= 0 {
			return l.matched[at].name
		}
	}
	if len(o.followed) > 0 || earlier.Stamp.Params != o.stamp.Params {
		return ""
	}
	for _, listing := range o.job.Listings {
		l, isFiles := listing.(*fileListing)
		if !isFiles || l.Fingerprint() == "" {
			return ""
		}
		at := slices.IndexFunc(l.files, wasRead)
		if at < 0 {
			return ""
		}
		name = l.files[at].name
	}
	return name
}
