package tap

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/tap/internal/commit"
)

// Job is one run of a flow, as far as its outputs are concerned.
type Job struct {
	// Name is shown to a second run that is refused.
	Name string
	// Logic changes with all that could change the results, other than the inputs and Params.
	// If it is "", the job is never up to date.
	Logic string
	// Params are stored only as a hash.
	Params map[string]string
	// Listings are those of the flow's sources, always in the same order.
	Listings []Listing
	Sinks    []Sink
	// Traps may list a tap several times.
	Traps []Sink
	// Force runs a job that is up to date.
	Force bool
	// CheckLogic, if set, is called if the logic is new but incremental sources have no records for it yet. The job is
	// up to date unless that fails.
	CheckLogic func(context.Context) error
}

// Status returns the reason why a job is stale, or "" if it is up to date. It takes no lock and writes nothing,
// and it ignores Force. Like [Begin], it narrows the listings of incremental sources to their new records.
func Status(ctx context.Context, job Job) (stale string, err error) {
	o, err := newOutlook(ctx, job)
	if err != nil {
		return "", err
	}
	if err := o.load(ctx); err != nil {
		return "", err
	}
	return o.staleness(ctx)
}

// outlook compares a job with what its outputs hold.
type outlook struct {
	job   Job
	stamp commit.Stamp
	// destinations are in order of location, so that of two runs that want the same locks, one gets them all.
	destinations []*destination
	// streams has the path of each file tap that is no destination.
	streams map[*FileTap]string
	// never says why the job cannot be up to date, whatever the outputs hold.
	never string
	// hashes are those of recent inputs.
	hashes map[string]string
	// followed are the listings of incremental sources.
	followed []*fileListing
}

func newOutlook(ctx context.Context, job Job) (*outlook, error) {
	o := &outlook{job: job, streams: map[*FileTap]string{}, hashes: map[string]string{}}
	if err := o.findFollowed(); err != nil {
		return nil, err
	}
	logic := []string{job.Logic}
	for _, listing := range job.Listings {
		files, isFiles := listing.(*fileListing)
		if isFiles {
			logic = append(logic, files.tap.logicWith(files.scheme))
		}
		fingerprint := incrementalInput
		if !slices.Contains(o.followed, files) {
			fingerprint = listing.Fingerprint()
		}
		if fingerprint == "" {
			o.never = nameOf(listing) + " cannot be compared with an earlier run's"
		} else {
			fingerprint = hashOf(fingerprint)
		}
		o.stamp.Inputs = append(o.stamp.Inputs, fingerprint)
	}
	for _, sink := range slices.Concat(job.Sinks, job.Traps) {
		if _, ok := sink.(*FileTap); !ok {
			o.never = fmt.Sprintf("%s keeps no record of what wrote it", sink)
		}
		logic = append(logic, sink.Logic())
	}
	if o.stamp.Logic = hashOf(logic...); job.Logic == "" {
		o.stamp.Logic, o.never = "", "its logic cannot be compared with an earlier run's"
	}
	var params []string
	for _, name := range slices.Sorted(maps.Keys(job.Params)) {
		params = append(params, name, job.Params[name])
	}
	o.stamp.Params = hashOf(params...)
	return o, o.findDestinations(ctx)
}

func nameOf(listing Listing) string {
	named, ok := listing.(fmt.Stringer)
	switch {
	case !ok:
		return "an input"
	case named.String() == standardStream:
		return "standard input"
	}
	return "the input " + named.String()
}

func (o *outlook) findDestinations(ctx context.Context) error {
	sinks := fileTaps(o.job.Sinks)
	appends := slices.ContainsFunc(sinks, (*FileTap).Appends)
	for i, t := range fileTaps(slices.Concat(o.job.Sinks, o.job.Traps)) {
		if err := t.ValidateSink(); err != nil {
			return err
		}
		to, err := t.target(ctx)
		if err != nil {
			return err
		}
		if to.stream {
			o.streams[t], o.never = to.Location.Path, "it writes to a stream"
			continue
		}
		d := &destination{Place: to.Place, tap: t, mode: t.mode, trap: !slices.Contains(sinks, t), supersedes: map[string]bool{}}
		if d.trap && appends && d.mode == Replace {
			d.mode = Append
		}
		if o.stamp.Logic != "" {
			d.logic = hashOf(o.stamp.Logic, strconv.Itoa(i))
		}
		o.destinations = append(o.destinations, d)
	}
	slices.SortFunc(o.destinations, func(a, b *destination) int { return strings.Compare(a.Location.String(), b.Location.String()) })
	if len(o.destinations) == 0 && o.never == "" {
		o.never = "it has no outputs"
	}
	return nil
}

func (o *outlook) load(ctx context.Context) error {
	for _, d := range o.destinations {
		if err := d.load(ctx); err != nil {
			return err
		}
	}
	return o.follow(ctx)
}

func (o *outlook) staleness(ctx context.Context) (string, error) {
	if o.never != "" && !o.onlyAppends() {
		return o.never, nil
	}
	for _, d := range o.destinations {
		if reason, err := o.stalenessOf(ctx, d); reason != "" || err != nil {
			return reason, err
		}
	}
	reason := o.newRecords()
	hasNewLogic := func(d *destination) bool { return d.lastBatch().Stamp.Logic != d.logic }
	if reason == "" && len(o.followed) > 0 && o.job.CheckLogic != nil && slices.ContainsFunc(o.appendSinks(), hasNewLogic) {
		return "", o.job.CheckLogic(ctx)
	}
	return reason, nil
}

func (o *outlook) stalenessOf(ctx context.Context, d *destination) (string, error) {
	switch {
	case d.pending:
		return fmt.Sprintf("the publishing of %s is not complete", d.tap), nil
	case d.manifest == nil && len(d.present) == 0:
		return fmt.Sprintf("%s does not exist", d.tap), nil
	case d.manifest == nil:
		return fmt.Sprintf("weir did not write %s", d.tap), nil
	case len(o.followed) > 0 && d.mode == Append: // Whatever else has changed applies only to new records.
		if d.Folder && d.success == nil {
			return fmt.Sprintf("%s has changed since it was written", d.tap), nil
		}
		return "", nil
	}
	batch, err := o.sameBatch(ctx, d)
	switch {
	case err != nil:
		return "", err
	case batch == nil:
		return o.difference(d), nil
	case batch.Stamp.Logic != d.logic:
		return "its logic has changed", nil
	case !d.intact(batch):
		return fmt.Sprintf("%s has changed since it was written", d.tap), nil
	}
	return "", nil
}

// sameBatch finds what was written from the same inputs and parameters, or nil.
func (o *outlook) sameBatch(ctx context.Context, d *destination) (*commit.Batch, error) {
	if slices.Contains(o.stamp.Inputs, "") {
		return nil, nil
	}
	batches := d.batches()
	for i := len(batches) - 1; i >= 0; i-- {
		if stamp := batches[i].Stamp; stamp.Params == o.stamp.Params && slices.Equal(stamp.Inputs, o.stamp.Inputs) {
			if same, err := o.sameContent(ctx, stamp.Recent); same || err != nil {
				return &batches[i], err
			}
		}
	}
	return nil, nil
}

// intact reports whether a batch is as its run left it.
func (d *destination) intact(batch *commit.Batch) bool {
	files := batch.Files
	if !d.Folder {
		files = d.lastBatch().Files
	} else if d.success == nil || d.mode == Replace && len(d.present) != len(files) {
		return false
	}
	return !slices.ContainsFunc(files, func(f commit.File) bool {
		info, present := d.present[f.Name]
		return !present || info.Size != f.Size || info.Version != f.Version
	})
}
