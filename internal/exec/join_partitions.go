package exec

import (
	"cmp"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/tuple"
)

// partitionJoiner joins stored partitions on one worker.
type partitionJoiner struct {
	*prober
	table   *joinTable
	limit   int64
	readers [2]*spill.Reader
}

func newPartitionJoiner(w *worker, j *join, out operator) *partitionJoiner {
	p := &partitionJoiner{prober: newProber(w, j, out), table: newJoinTable(j, hashtable.NewSeed()), limit: min(w.share, hashtable.MostBytes/2)}
	for side := range p.readers {
		p.readers[side] = spill.NewReader(j.sides[side].shape, w.run.job.BatchSize)
	}
	w.free(p.table.free)
	return p
}

func (p *partitionJoiner) joinRange(stored [2]*spill.Partitions, r [2]int, depth int) error {
	sides := [2]spill.Blocks{stored[left].Range(r[0], r[1]), stored[right].Range(r[0], r[1])}
	if len(sides[left]) == 0 && !p.planned.Kind.KeepsRight() {
		return nil
	}
	size := p.table.estimate(sides[right])
	if size <= p.limit {
		return p.joinFitting(sides)
	}
	// Dividing does not help a partition that is mostly one key, as shows when it holds most of what was divided.
	if depth >= deepest || size <= 2*p.limit || 2*size > p.table.estimate(stored[right].Range(0, spill.PartitionCount)) && depth > 0 {
		return p.joinInChunks(sides)
	}
	return p.divide(sides, depth)
}

func (p *partitionJoiner) joinFitting(sides [2]spill.Blocks) error {
	if _, err := p.table.load(sides[right], hashtable.MostBytes); err != nil {
		return err
	}
	if err := p.readers[left].ReadBlocks(sides[left], func(b *tuple.Batch) error { return p.join(b, p.table) }); err != nil {
		return err
	}
	return p.emitLoneRight(p.table)
}

func (p *partitionJoiner) divide(sides [2]spill.Blocks, depth int) error {
	var divided [2]*spill.Partitions
	seed := hashtable.NewSeed()
	for side, blocks := range sides {
		divided[side] = p.of.element.space.NewPartitions()
		defer divided[side].Release()
		store, finish := p.of.newScatter(p.w, side, seed, divided[side])
		if err := cmp.Or(p.readers[side].ReadBlocks(blocks, store), finish()); err != nil {
			return err
		}
	}
	for _, r := range spill.Ranges(p.limit/8, divided[left], divided[right]) {
		if err := p.joinRange(divided, r, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// joinInChunks takes the left side past one chunk of the right after another, with a byte for each left record's fate.
func (p *partitionJoiner) joinInChunks(sides [2]spill.Blocks) error {
	_, count := sides[left].Size()
	fates := make([]fate, count)
	eachLeft := func(do func(b *tuple.Batch, fates []fate) error) error {
		rest := fates
		return p.readers[left].ReadBlocks(sides[left], func(b *tuple.Batch) error {
			own := rest[:b.Len]
			rest = rest[b.Len:]
			return do(b, own)
		})
	}
	for _, pass := range p.passes() {
		for rest := sides[right]; len(rest) > 0; {
			var err error
			if rest, err = p.table.load(rest, p.limit); err != nil {
				return err
			}
			if err := eachLeft(func(b *tuple.Batch, fates []fate) error { return p.probe(b, p.table, fates, pass) }); err != nil {
				return err
			}
			if pass == matching {
				if err := p.emitLoneRight(p.table); err != nil {
					return err
				}
			}
		}
	}
	if kind := p.planned.Kind; kind.GivesPairs() && !kind.KeepsLeft() {
		return nil
	}
	return eachLeft(p.emitLeft)
}
