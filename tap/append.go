package tap

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/parallel"
	"github.com/weir/weir/tap/store"
)

// admitBatch works out which earlier batch, if any, each destination that appends is about to get again,
// and refuses a batch that would add any data twice.
func (o *outlook) admitBatch(ctx context.Context) error {
	again := map[string]bool{}
	for _, d := range o.destinations {
		if d.mode != Append {
			continue
		}
		batch, err := o.sameBatch(ctx, d)
		if batch != nil {
			d.sources = batch.Sources
		}
		if err == nil && !d.trap && d.sources == nil {
			var same *commit.Batch
			same, err = o.compareInputs(ctx, d)
			batch = cmp.Or(batch, same)
		}
		if err != nil {
			return err
		}
		if batch != nil {
			d.supersedes[batch.Run], again[batch.Run] = true, true
		}
	}
	for _, d := range o.destinations {
		if d.trap {
			maps.Copy(d.supersedes, again)
		}
	}
	return nil
}

// compareInputs sets d.sources. It returns the batch that had the same content, though its files have been moved or
// touched since, or nil.
func (o *outlook) compareInputs(ctx context.Context, d *destination) (*commit.Batch, error) {
	h := newHistory(d, o.stamp.Params)
	d.sources = make([][]commit.Input, len(o.job.Listings))
	repeats, adds := false, false
	for i, listing := range o.job.Listings {
		inputs, err := h.recognise(ctx, listing, o.stamp.Inputs[i])
		if err != nil {
			return nil, err
		}
		var old, fresh *recognised
		for _, in := range inputs {
			if in.grown {
				return nil, errTwice("%s begins with data that %s has had, and goes on with new data", in.name, d.tap)
			} else if in.added {
				old = &in
			} else {
				fresh = &in
			}
			repeats, adds = repeats || in.sameParams, adds || !in.sameParams
			d.sources[i] = append(d.sources[i], in.Input)
		}
		if old != nil && fresh != nil {
			return nil, errTwice("%s holds both data that %s has had (%s) and new data (%s)", nameOf(listing), d.tap, old.name, fresh.name)
		}
	}
	if adds || !repeats {
		return nil, nil
	}
	batches, content := d.batches(), contentOf(d.sources)
	for i, batch := range batches {
		if batch.Stamp.Params == o.stamp.Params && contentOf(batch.Sources) == content {
			return &batches[i], nil
		}
	}
	return nil, errTwice("%s has had all of this run's data, in batches with other files", d.tap)
}

func errTwice(format string, values ...any) error {
	return fmt.Errorf("%s, so appending would add records twice: set incremental: true on the source, give it only new files, or delete the output to start again",
		fmt.Sprintf(format, values...))
}

// contentOf is the same for the same content in each source, whatever the files are called or the sources' order.
func contentOf(sources [][]commit.Input) string {
	var all []string
	for _, inputs := range sources {
		var hashes []string
		for _, in := range inputs {
			hashes = append(hashes, in.Hash)
		}
		slices.Sort(hashes)
		all = append(all, hashOf(hashes...))
	}
	slices.Sort(all)
	return hashOf(all...)
}

// recognised is an input, and what an append sink has had of it.
type recognised struct {
	commit.Input
	name string
	// added is true if the sink has had all of it, and grown if it has had only its start.
	added, grown bool
	// empty is true for a file of no records. Many files start with a header, and that makes none of them its successor.
	empty bool
	// sameParams is true if it was added with this run's parameters.
	sameParams bool
}

// recognise describes a source's inputs, other than files of no records.
func (h *history) recognise(ctx context.Context, listing Listing, fingerprint string) ([]recognised, error) {
	l, isFiles := listing.(*fileListing)
	if !isFiles {
		whole := recognised{Input: commit.Input{Hash: fingerprint}, name: nameOf(listing)}
		for _, earlier := range h.byHash[fingerprint] {
			whole.added, whole.sameParams = true, whole.sameParams || earlier.sameParams
		}
		return []recognised{whole}, nil
	}
	inputs := make([]recognised, len(l.files))
	err := parallel.Each(ctx, len(l.files), l.query.Workers, func(i int) (err error) {
		if inputs[i].name = l.files[i].name; l.files[i].Kind != store.Pipe {
			err = h.recogniseFile(ctx, l, l.files[i], &inputs[i])
		}
		return err
	})
	return slices.DeleteFunc(inputs, func(in recognised) bool { return in.empty }), err
}
