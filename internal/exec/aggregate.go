package exec

import (
	"slices"
	"sync"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/op"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

const (
	// splitBytes is about the least of stored rows that is worth a split of its own.
	splitBytes = 256 << 10
	// deepest ends the dividing of partitions, where a budget is too small for even a few keys.
	deepest = 4
)

// aggregation is the state of an Aggregate. Each worker folds records into a table of its own. When that is full, it
// scatters the partial states to partitions. One worker later merges each partition, with its part of the last tables.
type aggregation struct {
	element *element
	planned plan.Aggregate
	keys    []int // in the input
	layout  *hashtable.Layout
	seed    hashtable.Seed
	folds   []op.BoundFold
	// partial is the shape of the keys, and then each fold's partial state.
	partial    rows.Shape
	partitions *spill.Partitions
	budget     *memory.Budget
	mu         sync.Mutex
	kept       []*keptTable
}

func newAggregation(r *Run, e *element, planned plan.Aggregate) *aggregation {
	a := &aggregation{
		element: e, planned: planned, keys: planned.KeysInUse(e.Used), seed: hashtable.NewSeed(),
		folds: planned.Folds.InUse(e.Used), partitions: e.space.NewPartitions(), budget: r.job.Budget,
	}
	fields := r.input(e, 0).Fields.Pick(a.keys)
	a.layout = hashtable.NewLayout(fields.Types())
	for _, fold := range a.folds {
		for _, t := range fold.Partials {
			fields = append(fields, tuple.Field{Type: t})
		}
	}
	a.partial = rows.ShapeOf(fields, nil)
	return a
}

func (a *aggregation) release() {
	a.partitions.Release()
	for _, kept := range a.kept {
		kept.free(a.budget)
	}
	a.kept = nil
}

func (a *aggregation) newOperator(w *worker, _ int) (operator, error) {
	g := newGrouper(w, a)
	scatter := g.newScatter(a.partitions)
	w.onFinish(func() error {
		defer g.table.Free()
		if g.keep() {
			return scatter.Close()
		}
		return g.finish(scatter)
	})
	var t trial
	return func(b *tuple.Batch) error {
		if t.bypasses(b.Len) {
			return g.bypass(b, scatter)
		}
		if t.endsTable(g, b.Len) {
			if err := g.flush(scatter); err != nil {
				return err
			}
		}
		return g.add(b)
	}, nil
}

func (a *aggregation) drain(p *pipeline) (head, error) {
	parts := []spill.Partitioned{a.partitions}
	for _, kept := range a.kept {
		parts = append(parts, kept)
	}
	ranges := spill.Ranges(min(splitBytes, p.share/16), parts...)
	if len(ranges) == 0 && len(a.keys) == 0 && len(a.planned.Members) > 0 {
		return &numbered{count: 1, start: func(w *worker, out operator) func(int) error {
			return func(int) error { return newGrouper(w, a).emitEmptyGroup(out) }
		}}, nil
	}
	return &numbered{count: len(ranges), start: func(w *worker, out operator) func(int) error {
		g, reader := newGrouper(w, a), spill.NewReader(a.partial, w.run.job.BatchSize)
		return func(i int) error {
			return g.mergeAll(reader, a.partitions, a.kept, ranges[i], 0, out)
		}
	}}, nil
}

// mergeAll emits the groups of a range of partitions. Once the table is full, the keys that it lacks are divided again.
func (g *grouper) mergeAll(reader *spill.Reader, stored *spill.Partitions, kept []*keptTable, r [2]int, depth int, out operator) error {
	g.keys.Seed = hashtable.NewSeed()
	var overflow *spill.Partitions
	var scatter *spill.Scatter
	defer func() {
		if overflow != nil {
			overflow.Release()
		}
	}()
	crowded := g.isCrowded(stored)
	merge := func(b *tuple.Batch) error {
		if overflow == nil && depth < deepest && (crowded || g.isFull(b.Len)) {
			overflow = g.of.element.space.NewPartitions()
			scatter = g.newScatter(overflow)
		}
		if overflow != nil {
			return g.mergeKnown(b, scatter)
		}
		return g.merge(b)
	}
	err := reader.ReadBlocks(stored.Range(r[0], r[1]), merge)
	for i := 0; i < len(kept) && err == nil; i++ {
		err = g.readKept(kept[i], r, merge)
	}
	if err != nil {
		return err
	}
	if err := g.emit(out); err != nil || overflow == nil {
		return err
	}
	if err := scatter.Close(); err != nil {
		return err
	}
	for _, r := range spill.Ranges(g.limit/8, overflow) {
		if err := g.mergeAll(reader, overflow, nil, r, depth+1, out); err != nil {
			return err
		}
	}
	return nil
}

// isCrowded reports whether states that grow would outgrow the table even if it took no more keys once it was full.
// That is so if the other partitions are large too. One that stands out has a few giant groups, which dividing cannot help.
func (g *grouper) isCrowded(stored *spill.Partitions) bool {
	if !slices.ContainsFunc(g.of.folds, func(f op.BoundFold) bool { return f.Grows }) {
		return false
	}
	var sizes [spill.PartitionCount]int64
	for i := range sizes {
		sizes[i] = stored.SizeOf(i)
	}
	slices.Sort(sizes[:])
	return sizes[len(sizes)/2] > g.limit/4
}
