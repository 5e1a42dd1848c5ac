package tap

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/parallel"
)

const (
	// A file that has gone is remembered in case it comes back: for goneWait, and then if it is among the goneKept latest.
	goneWait = 7 * 24 * time.Hour
	goneKept = 1000
	// asideChecked is how many files that the source no longer lists a run looks for, to find those that have gone.
	asideChecked = 64
)

// ledger returns the files that the destination has had, those from ordinary sources too.
func (d *destination) ledger() (files []commit.Followed) {
	if d.manifest == nil {
		return nil
	}
	if d.manifest.Ledger != nil {
		files = slices.Clone(d.manifest.Ledger.Files)
	}
	latest := map[string]int{}
	for i, f := range files {
		if f.Gone.IsZero() {
			latest[f.Path] = i
		}
	}
	for _, batch := range d.batches() {
		for _, in := range slices.Concat(batch.Sources...) {
			at, had := latest[in.Path]
			if batch.InLedger || in.Length == 0 || had && files[at].Hash == in.Hash {
				continue
			}
			if had {
				files[at].Gone = time.Unix(1, 0).UTC()
			}
			latest[in.Path], files = len(files), append(files, commit.Followed{Input: in})
		}
	}
	return files
}

// explainLosses settles what has become of each ancestor that has no heir.
func (s *succession) explainLosses(ctx context.Context) error {
	var replaced, unlisted, aside []*ancestor
	now := s.now.UTC().Truncate(time.Second)
	for _, a := range s.earlier {
		switch t := s.byPath[a.Path]; {
		case !a.isLost() || !a.Gone.IsZero():
		case s.isRewritten(a):
			return errRewritten(t.name)
		case t != nil:
			replaced = append(replaced, a)
		case a.Aside:
			aside = append(aside, a)
		default:
			unlisted = append(unlisted, a)
		}
	}
	for _, a := range replaced {
		a.Gone = now
	}
	rand.Shuffle(len(aside), func(i, j int) { aside[i], aside[j] = aside[j], aside[i] })
	unlisted = append(unlisted, aside[:min(len(aside), asideChecked)]...)
	return parallel.Each(ctx, len(unlisted), s.workers, func(i int) error {
		// A file that cannot be looked for is kept, which is always safe.
		a := unlisted[i]
		_, err := stat(ctx, a.Path)
		if a.Aside = err == nil || unlessMissing(err) != nil; !a.Aside {
			a.Gone = now
		}
		return nil
	})
}

// isLost reports whether records were taken from a file that is not among those listed.
func (a *ancestor) isLost() bool { return a.heir == nil && a.Length > 0 && !a.Copy }

// ledger returns the files as they will be once their spans have been taken.
func (s *succession) ledger() (files []commit.Followed) {
	var gone []commit.Followed
	for _, t := range s.files {
		files = append(files, t.next)
	}
	for _, a := range s.earlier {
		if !a.isLost() {
			continue
		} else if a.Gone.IsZero() {
			files = append(files, a.Followed)
		} else {
			gone = append(gone, commit.Followed{Input: a.Input, Next: a.Next, Waiting: a.Waiting, Gone: a.Gone})
		}
	}
	slices.SortStableFunc(gone, func(a, b commit.Followed) int { return a.Gone.Compare(b.Gone) })
	for len(gone) > goneKept && s.now.Sub(gone[0].Gone) > goneWait {
		gone = gone[1:]
	}
	return append(files, gone...)
}

// keepLedger gives a destination's next manifest its record of incremental sources.
func (o *outlook) keepLedger(d *destination, next *commit.Manifest) {
	if d.manifest != nil && (d.mode == Append || d.mode == ReplacePartitions) {
		next.Ledger = d.manifest.Ledger
	}
	if d.mode != Append || len(o.followed) == 0 {
		return
	}
	last := len(next.Batches) - 1
	next.Batches[last].Incremental = true
	next.Batches = append(d.mergeIncremental(next.Batches[:last]), next.Batches[last])
	if !d.trap {
		o.writeLedger(d, next)
	}
}

func (o *outlook) writeLedger(d *destination, m *commit.Manifest) {
	ledger := &commit.Ledger{Files: d.followed}
	for _, l := range o.followed {
		fields := l.earlier
		if _, continues := l.scheme.(scheme.Continuer); continues && l.found != nil {
			fields = l.found
		}
		ledger.Sources = append(ledger.Sources, commit.Layout{Format: hashOf(l.scheme.String()), Fields: commit.StoreFields(fields)})
	}
	m.Ledger = ledger
	for i := range m.Batches {
		m.Batches[i].InLedger = len(m.Batches[i].Sources) > 0
	}
}

// mergeIncremental makes one batch of neighbours that can never be run again, and forgets their parts that have been
// deleted. So a manifest grows only with the output.
func (d *destination) mergeIncremental(batches []commit.Batch) (merged []commit.Batch) {
	for _, batch := range batches {
		if !batch.Incremental {
			merged = append(merged, batch)
			continue
		}
		if len(merged) == 0 || !merged[len(merged)-1].Incremental {
			merged = append(merged, commit.Batch{Run: batch.Run, Offset: batch.Offset, Incremental: true})
		}
		into := &merged[len(merged)-1]
		into.Size += batch.Size
		for _, f := range batch.Files {
			if _, present := d.present[f.Name]; present {
				into.Files = append(into.Files, f)
			}
		}
	}
	return merged
}

// amendLedgers spares later runs the reading of files that have moved, or been compressed, and held nothing new.
// The job is up to date whether or not that works.
func (o *outlook) amendLedgers(ctx context.Context) {
	if len(o.followed) == 0 {
		return
	}
	for _, d := range o.appendSinks() {
		if had := d.manifest.Ledger; had == nil || !slices.Equal(had.Files, d.followed) {
			o.writeLedger(d, d.manifest)
			_ = d.Amend(ctx, d.manifest)
		}
	}
}
