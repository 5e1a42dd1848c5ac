package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
)

// Incremental makes a source read only what its flow's [Append] sinks have not had. It follows files that grow,
// move or are compressed, as logs do when they are rotated.
func Incremental() FileOption { return func(t *FileTap) { t.incremental = true } }

// IsIncremental reports whether the tap has the option [Incremental].
func (t *FileTap) IsIncremental() bool { return t.incremental }

// Appends reports whether the tap's mode is [Append].
func (t *FileTap) Appends() bool { return t.mode == Append }

// incrementalInput stands in a stamp for the listing of an incremental source, which a ledger keeps track of.
const incrementalInput = "incremental"

// findFollowed picks out the incremental sources. To a job with no append sink, one that another job has narrowed
// is an ordinary source of those records.
func (o *outlook) findFollowed() error {
	appends := slices.ContainsFunc(fileTaps(o.job.Sinks), (*FileTap).Appends)
	for _, listing := range o.job.Listings {
		l, isFiles := listing.(*fileListing)
		switch {
		case !isFiles || !l.tap.incremental:
		case appends:
			o.followed = append(o.followed, l)
		case !l.narrowed:
			return fmt.Errorf("%s is incremental, so the flow needs a sink with mode append to keep its place", l.tap)
		}
	}
	return nil
}

func (o *outlook) appendSinks() []*destination {
	return slices.DeleteFunc(slices.Clone(o.destinations), func(d *destination) bool { return d.trap || d.mode != Append })
}

// follow narrows the incremental sources to what the append sinks have not had. A listing is not taken in an instant,
// so one that a rotation may have cut across is made again.
func (o *outlook) follow(ctx context.Context) error {
	const attempts, attemptsAfterError = 10, 3
	for attempt := 1; len(o.followed) > 0; attempt++ {
		s, err := o.compareLedgers(ctx)
		if err == nil && !slices.ContainsFunc(s.files, func(t *tracked) bool { return !t.known }) {
			o.narrow(s)
			break
		}
		if ctx.Err() != nil || err != nil && attempt >= attemptsAfterError && !errors.Is(err, store.ErrChanged) {
			return cmp.Or(ctx.Err(), err)
		}
		again, steady, same, listErr := o.listAgain(ctx)
		switch {
		case listErr != nil:
			return cmp.Or(err, listErr)
		// The first listing was made before the lock was taken, so another run may have had more of a file than it shows.
		case err == nil && steady && (same || attempt > 1 || !slices.ContainsFunc(s.earlier, s.isReplaced)):
			o.narrow(s)
			return nil
		case err != nil && same && !errors.Is(err, store.ErrChanged):
			return err
		case attempt == attempts:
			return cmp.Or[error](err, &replacedError{"a file of " + o.followed[0].tap.String()})
		}
		for i, l := range o.followed {
			l.time, l.matched, l.sample = again[i].time, again[i].matched, again[i].sample
		}
	}
	return nil
}

// listAgain lists the incremental sources anew. They are steady if files have only been added or added to.
func (o *outlook) listAgain(ctx context.Context) (again []*fileListing, steady, same bool, err error) {
	steady, same = true, true
	for _, l := range o.followed {
		listing, err := l.tap.List(ctx, l.query)
		if err != nil {
			return nil, false, false, err
		}
		fresh := listing.(*fileListing)
		before := map[string]*file{}
		for _, f := range l.matched {
			before[f.name] = f
		}
		for _, f := range fresh.matched {
			was := before[f.name]
			if delete(before, f.name); was == nil {
				same, steady = false, steady && !slices.ContainsFunc(l.matched, func(live *file) bool { return live.name == rotatedFrom(f.name) })
			} else if f.ID != was.ID || f.Size != was.Size || f.Version != was.Version {
				same, steady = false, steady && f.ID == was.ID && f.Size >= was.Size
			}
		}
		again, steady, same = append(again, fresh), steady && len(before) == 0, same && len(before) == 0
	}
	return again, steady, same, nil
}

// compareLedgers works out what is new to each append sink, which must be the same for all.
func (o *outlook) compareLedgers(ctx context.Context) (first *succession, err error) {
	sinks := o.appendSinks()
	firstLedger := sinks[0].ledger()
	if first, err = succeed(ctx, o.followed, firstLedger); err != nil {
		return nil, err
	}
	sinks[0].followed = first.ledger()
	for _, d := range sinks[1:] {
		ledger := d.ledger()
		if d.followed = sinks[0].followed; slices.Equal(ledger, firstLedger) {
			continue
		}
		s, err := succeed(ctx, o.followed, ledger)
		if err != nil {
			return nil, err
		}
		for i, t := range s.files {
			if t.describeNew() != first.files[i].describeNew() {
				return nil, fmt.Errorf("%s and %s have had different records of %s, so one run cannot add to both: delete both to start again, or give each a flow of its own",
					sinks[0].tap, d.tap, t.name)
			}
		}
		d.followed = s.ledger()
	}
	return first, nil
}

func (t *tracked) describeNew() string {
	if !t.hasNew {
		return ""
	}
	return t.span.String()
}

func (s *span) String() string {
	if s == nil {
		return ""
	}
	return fmt.Sprint(s.Sample, s.Range)
}

// narrow leaves each listing only the files that have new records, oldest first.
func (o *outlook) narrow(s *succession) {
	var layouts []commit.Layout
	if m := o.appendSinks()[0].manifest; m != nil && m.Ledger != nil {
		layouts = m.Ledger.Sources
	}
	for i, l := range o.followed {
		l.narrowed, l.files, l.earlier = true, nil, nil
		var sample *tracked
		for _, t := range s.files {
			if t.listing != l {
				continue
			}
			if t.hasNew {
				l.files = append(l.files, t.file)
			} else if sample == nil || t.readable() > sample.readable() {
				sample = t
			}
		}
		slices.SortStableFunc(l.files, func(a, b *file) int { return writtenAt(a).Compare(writtenAt(b)) })
		if continuer, continues := l.scheme.(scheme.Continuer); continues {
			if i < len(layouts) && layouts[i].Format == hashOf(l.scheme.String()) {
				l.earlier = commit.LoadFields(layouts[i].Fields)
			}
			l.scheme = continuer.Continuing(l.earlier)
		}
		if len(l.files) > 0 {
			l.sample = nil
		} else if sample != nil {
			l.sample = sample.asSample()
		}
	}
}

// readable is how far a file is known to hold nothing unfinished.
func (t *tracked) readable() int64 {
	switch {
	case t.span != nil && t.span.Range != nil:
		return t.span.Range.To
	case t.next.Length == 0 && t.known && !t.next.Waiting:
		return t.Size
	}
	return cmp.Or(t.next.Next.Offset, t.next.Length)
}

// asSample is the file for a scheme to learn the fields from, where no file has new records.
func (t *tracked) asSample() *file {
	f := t.unread()
	if _, follows := t.listing.scheme.(scheme.Follower); follows {
		f.span = &span{Range: &scheme.Range{To: t.readable()}}
		if len(t.listing.earlier) > 0 { // Only a header can add to what is known.
			f.span.Range.From = scheme.Position{Offset: t.readable(), Line: 1}
		}
	}
	return f
}

// newRecords says which incremental source has records to add, or is "".
func (o *outlook) newRecords() string {
	for _, l := range o.followed {
		switch len(l.files) {
		case 0:
		case 1:
			return l.files[0].name + " has new records"
		default:
			return fmt.Sprintf("%d files of %s have new records", len(l.files), l.tap)
		}
	}
	return ""
}

// onlyAppends reports whether a job can change nothing but by adding its incremental sources' new records.
func (o *outlook) onlyAppends() bool {
	return len(o.followed) > 0 && len(o.appendSinks()) == len(o.job.Sinks)
}

// restartTraps drops what the traps hold if the append sinks have been deleted, since those records will come again.
func (o *outlook) restartTraps() {
	if slices.ContainsFunc(o.appendSinks(), func(d *destination) bool { return d.manifest != nil }) {
		return
	}
	for _, d := range o.destinations {
		for _, batch := range d.batches() {
			d.supersedes[batch.Run] = d.trap
		}
	}
}
