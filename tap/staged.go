package tap

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// stagedOutput is the files that a run writes to a destination's work folder.
type stagedOutput struct {
	*encoding
	*destination
	tx *Transaction
	// carried are the earlier batches whose records were copied into a one-file trap. Ours start at offset.
	carried []commit.Batch
	offset  int64
	journal *commit.Journal
}

func (tx *Transaction) stageFiles(ctx context.Context, d *destination, e *encoding) (*stagedOutput, error) {
	o := &stagedOutput{encoding: e, destination: d, tx: tx}
	if err := d.checkFields(ctx, e); err != nil {
		return nil, err
	}
	successorOf := d.Location.Path
	if d.Folder {
		ending := e.extension
		if e.archive != nil {
			ending += e.archive.extension
		}
		successorOf, e.parts.name = "", func(n int) string { return partName(tx.run, n, ending) }
	}
	e.parts.create = func(n int) (store.Writer, error) { return d.Store.Create(ctx, d.Staged(tx.run, n), successorOf) }
	e.parts.finishing.SetLimit(d.Store.Traits().Parallel)
	if d.Folder {
		return o, nil
	}
	// A file that may not be written is refused before the work is done.
	if e.parts.begin(""); e.parts.err == nil && d.mode == Append {
		e.parts.fail(o.carry(ctx))
	}
	if err := e.parts.err; err != nil {
		e.parts.abandon()
		return nil, err
	}
	o.offset = e.parts.current.size
	return o, nil
}

// Prepare may be called again, and then does nothing.
func (o *stagedOutput) Prepare(ctx context.Context) (err error) {
	if o.journal != nil {
		return nil
	}
	batch := commit.Batch{Run: o.tx.run, Stamp: o.tx.stamp, Sources: o.sources}
	batch.Stamp.Logic = o.logic
	if o.Folder && o.mode != Append && !o.trap {
		batch.Read = o.tx.namesRead()
	}
	if batch.Files, err = o.parts.finish(len(o.keys) == 0); err != nil {
		return err
	}
	next := commit.Manifest{Run: o.tx.run, Fields: commit.StoreFields(o.fields), Partition: o.tap.partition, Extension: o.extension}
	var removed []string
	if !o.Folder {
		batch.Offset, batch.Size, next.Batches = o.offset, o.parts.records, o.carried
	} else if next.Batches, removed, err = o.makeRoom(ctx, batch.Files); err != nil {
		return err
	}
	if next.Batches = append(next.Batches, batch); isBlank(&next) {
		footer, err := o.parts.format.Footer(nil)
		if err != nil {
			return err
		}
		next.Blank = slices.Concat(o.parts.format.Header(), footer)
	}
	o.tx.keepLedger(o.destination, &next)
	journal, err := o.Place.Prepare(ctx, next, removed, o.tx.places())
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", o.tap, err)
	}
	o.journal = journal
	return nil
}

// makeRoom returns what stays of a folder's earlier batches, and the files that go.
func (o *stagedOutput) makeRoom(ctx context.Context, added []commit.File) (kept []commit.Batch, removed []string, err error) {
	if err := o.survey(ctx); err != nil { // Files may have come or gone during the run.
		return nil, nil, err
	}
	partitions := map[string]bool{}
	for _, f := range added {
		partitions[path.Dir(f.Name)] = true
	}
	replaced := func(name string) bool {
		return o.mode == Replace || o.mode == Keep || o.mode == ReplacePartitions && inAny(partitions, name)
	}
	if err := o.checkForeign(replaced); err != nil {
		return nil, nil, err
	}
	for _, batch := range o.batches() {
		had, superseded := len(batch.Files), o.mode == Append && o.supersedes[batch.Run]
		batch.Files = slices.DeleteFunc(slices.Clone(batch.Files), func(f commit.File) bool {
			goes := superseded || replaced(f.Name)
			if _, present := o.present[f.Name]; goes && present {
				removed = append(removed, f.Name)
			}
			return goes
		})
		if len(batch.Files) < had {
			batch.Stamp = commit.Stamp{Params: batch.Stamp.Params} // Its run's output is no longer whole.
		}
		if len(batch.Files) > 0 || o.mode == Append && !superseded {
			kept = append(kept, batch)
		}
	}
	if o.Location.Scheme == "" && (runtime.GOOS == "darwin" || runtime.GOOS == "windows") {
		for _, batch := range kept {
			added = append(slices.Clip(added), batch.Files...)
		}
		err = o.checkLetterCase(added)
	}
	return kept, removed, err
}

func inAny(folders map[string]bool, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if folders[name] {
			return true
		}
	}
	return false
}

// checkLetterCase is for systems whose disks would take k=a and k=A for one folder.
func (o *stagedOutput) checkLetterCase(files []commit.File) error {
	spellings := map[string]string{}
	for _, f := range files {
		for folder := path.Dir(f.Name); folder != "."; folder = path.Dir(folder) {
			folded := strings.ToLower(folder)
			if other, seen := spellings[folded]; seen && other != folder {
				return fmt.Errorf("%s: this system cannot keep the partitions %s and %s apart: set the field to lower() first", o.tap, other, folder)
			}
			spellings[folded] = folder
		}
	}
	return nil
}

// Commit is not for one output alone.
func (o *stagedOutput) Commit(context.Context) error {
	return errors.New("a transaction's outputs are committed together, by Transaction.Commit")
}

func (o *stagedOutput) Abort(context.Context) error {
	o.parts.abandon()
	o.journal = nil
	return nil
}
