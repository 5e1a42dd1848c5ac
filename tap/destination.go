package tap

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/glob"
	"github.com/weir/weir/tap/store"
)

// destination is the place of a file sink or trap, and what is there now.
type destination struct {
	commit.Place
	tap  *FileTap
	trap bool
	// mode is the tap's, except that a trap beside an append sink appends too.
	mode WriteMode
	// logic is the hash of the job's logic and of which of its sinks this is, so that two cannot swap paths unseen.
	logic string
	lock  store.Lock

	// manifest is nil if weir has no output there.
	manifest *commit.Manifest
	// pending is true if a commit has yet to be completed.
	pending bool
	// present has the files that readers would see, by their names in a manifest.
	present map[string]store.Info
	success *store.Info

	// supersedes has the runs whose batches this run appends again, and sources has what it appends.
	supersedes map[string]bool
	sources    [][]commit.Input
	// followed is what its ledger will hold after this run.
	followed []commit.Followed
}

// checkKind refuses a file where a folder is wanted, and the reverse.
func (d *destination) checkKind(ctx context.Context) error {
	info, err := d.Store.Stat(ctx, d.Location.Path)
	switch {
	case err != nil:
		return unlessMissing(err)
	case d.Folder && info.Kind != store.Folder:
		return fmt.Errorf("%s is a file, not a folder: remove it, or leave the / off the path", d.tap)
	case !d.Folder && info.Kind == store.Folder:
		return fmt.Errorf("%s is a folder: to write part files into it, end the path with /", d.tap)
	}
	return nil
}

// load reads what is there.
func (d *destination) load(ctx context.Context) error {
	state, err := d.State(ctx)
	if errors.Is(err, commit.ErrDamaged) {
		if d.Folder {
			return fmt.Errorf("%w: delete the output to start again", err)
		}
	} else if err != nil {
		return err
	}
	d.manifest, d.pending = state.Manifest, state.Pending != nil
	if err := d.survey(ctx); err != nil {
		return err
	}
	if len(d.present) == 0 && d.success == nil { // The output was deleted, all but its hidden names.
		d.manifest = nil
	}
	return nil
}

// survey finds the files that are present. It follows no link, so nothing beyond one is ever deleted.
func (d *destination) survey(ctx context.Context) error {
	d.present, d.success = map[string]store.Info{}, nil
	if !d.Folder {
		info, err := d.Store.Stat(ctx, d.Location.Path)
		if err == nil {
			d.present[""] = info
		}
		return unlessMissing(err)
	}
	for level := []string{""}; len(level) > 0; {
		listed, err := listAll(ctx, d.Store, len(level), func(i int) string { return d.Path(level[i]) })
		if err != nil {
			return err
		}
		var next []string
		for i, infos := range listed {
			for _, info := range infos {
				switch name := path.Join(level[i], path.Base(info.Path)); {
				case name == commit.Success:
					d.success = &info
				case glob.Hidden(path.Base(name)):
				case info.Kind == store.Folder && !info.Link:
					next = append(next, name)
				default:
					d.present[name] = info
				}
			}
		}
		level = next
	}
	return nil
}

func (d *destination) batches() []commit.Batch {
	if d.manifest == nil {
		return nil
	}
	return d.manifest.Batches
}

func (d *destination) lastBatch() commit.Batch { return d.manifest.Batches[len(d.manifest.Batches)-1] }

// foreign returns the names, in order, of a folder's files that weir did not write.
func (d *destination) foreign() []string {
	if !d.Folder {
		return nil
	}
	others := maps.Clone(d.present)
	for f := range d.manifest.Files() {
		if !others[f.Name].Link {
			delete(others, f.Name)
		}
	}
	return slices.Sorted(maps.Keys(others))
}

// checkForeign refuses to replace what weir did not write.
func (d *destination) checkForeign(replaced func(name string) bool) error {
	others := slices.DeleteFunc(d.foreign(), func(name string) bool { return !replaced(name) })
	if d.success != nil && d.success.Size > 0 {
		others = append(others, commit.Success)
	}
	if len(others) == 0 {
		return nil
	}
	more := ""
	if len(others) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(others)-1)
	}
	return fmt.Errorf("cannot replace %s: it holds %s%s, which weir did not write and so will not delete: move that away, or write to another folder",
		d.tap, others[0], more)
}

// admit refuses a run that the mode does not allow, as far as that is known before its fields are.
func (d *destination) admit() error {
	if d.mode == Keep && (len(d.present) > 0 || d.success != nil) {
		return fmt.Errorf("%s already exists, and its mode is keep: delete it, or choose another mode", d.tap)
	}
	if d.mode == Append && d.manifest == nil && slices.ContainsFunc(d.foreign(), ownPart.MatchString) {
		return fmt.Errorf("%s holds parts that weir wrote, but not the hidden .weir-manifest that says what they came from, so appending could add records twice: "+
			"put that file back, or move the parts away until this run has ended", d.tap)
	}
	return d.checkForeign(func(string) bool { return d.mode == Replace })
}

// checkFields refuses to add files that could not be read together with those that stay.
func (d *destination) checkFields(ctx context.Context, e *encoding) error {
	if !d.Folder || d.mode == Replace || len(d.present) == 0 {
		return nil
	}
	var has, gets string
	switch m := d.manifest; {
	case m == nil:
		return d.checkForeignFields(ctx, e)
	case len(m.Fields) == 0: // Its source had no records yet, and so no fields.
		return nil
	case !slices.Equal(m.Written(), e.fields):
		has, gets = "the fields "+m.Written().String(), e.fields.String()
	case !slices.Equal(m.Partition, d.tap.partition):
		has, gets = fmt.Sprintf("the partition %q", m.Partition), fmt.Sprintf("%q", d.tap.partition)
	case m.Extension != e.extension:
		has, gets = "the format "+strings.TrimPrefix(m.Extension, "."), strings.TrimPrefix(e.extension, ".")
	default:
		return nil
	}
	return d.mismatch(has, gets)
}

// checkForeignFields compares only names, since text files have no types.
func (d *destination) checkForeignFields(ctx context.Context, e *encoding) error {
	s, err := d.tap.sinkScheme()
	if err != nil {
		return err
	}
	var input Input
	listing, err := Files(d.tap.paths[0], s).List(ctx, Query{})
	if err == nil {
		input, err = listing.Open(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot add to %s, whose files weir did not write: %w", d.tap, err)
	}
	defer input.Close()
	has, gets := input.Fields().Names(), e.fields.Pick(slices.Concat(e.rest, e.keys)).Names()
	if slices.Equal(has, gets) && slices.Equal(keyNames(listing.(*fileListing).probed()[0].keys), d.tap.partition) {
		return nil
	}
	return d.mismatch(fmt.Sprintf("the fields %q", has), fmt.Sprintf("%q, with the partition %q", gets, d.tap.partition))
}

func (d *destination) mismatch(has, gets string) error {
	return fmt.Errorf("%s has %s, but this run would add %s: with mode %s they must agree, so write to another folder or delete this one",
		d.tap, has, gets, d.mode)
}
