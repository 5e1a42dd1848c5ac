package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// join is the state of a Join. The right side is stored in partitions. If it fits in memory it becomes one table, which
// all workers probe as the left side streams by. Otherwise, or until then, the left side is stored too, and the join's
// own pipeline does the work.
type join struct {
	run     *Run
	element *element
	planned plan.Join
	layout  *hashtable.Layout
	seed    hashtable.Seed
	sides   [2]joinSide
	stored  [2]*spill.Partitions

	building sync.Once
	failure  error
	// whole is the table of all of the right side, if there is one.
	whole    *joinTable
	reserved int64
}

type joinSide struct {
	shape rows.Shape
	keys  []int
}

const left, right = 0, 1

func newJoin(r *Run, e *element, planned plan.Join) *join {
	j := &join{run: r, element: e, planned: planned, seed: hashtable.NewSeed()}
	for side, keys := range [][]int{planned.LeftKeys, planned.RightKeys} {
		j.sides[side] = joinSide{shape: rows.ShapeOf(r.input(e, side).Fields, e.Needs[side]), keys: keys}
		j.stored[side] = e.space.NewPartitions()
	}
	j.layout = hashtable.NewLayout(r.input(e, left).Fields.Pick(planned.LeftKeys).Types())
	return j
}

func (j *join) release() {
	j.stored[left].Release()
	j.stored[right].Release()
	if j.whole != nil {
		j.whole.free()
	}
	j.run.job.Budget.Release(j.reserved)
	j.whole, j.reserved = nil, 0
}

// build makes the one table, if it can be, once the right side is complete.
func (j *join) build() error {
	j.building.Do(func() {
		blocks := j.stored[right].Range(0, spill.PartitionCount)
		table := newJoinTable(j, j.seed)
		size := table.estimate(blocks)
		if j.planned.Strategy == plan.CoGroup || size > hashtable.MostBytes/2 || !j.run.job.Budget.ReserveTable(size) {
			return
		}
		j.whole, j.reserved = table, size
		j.failure = table.assemble(j.stored[right], j.run.job.Workers)
		j.stored[right].Release()
	})
	return j.failure
}

func (j *join) newOperator(w *worker, side int) (operator, error) {
	if side == right {
		store, finish := j.newScatter(w, right, j.seed, j.stored[right])
		w.onFinish(finish)
		return store, nil
	}
	out, err := w.consumersOf(j.element.ID)
	if err != nil {
		return nil, err
	}
	p := newProber(w, j, out)
	if !slices.Contains(w.Deferred, j.element.ID) {
		if err := j.build(); err != nil {
			return nil, err
		}
		if j.whole != nil {
			return counting(j.element, func(b *tuple.Batch) error { return p.join(b, j.whole) }), nil
		}
	}
	store, finish := j.newScatter(w, left, j.seed, j.stored[left])
	w.onFinish(finish)
	return counting(j.element, func(b *tuple.Batch) error { return p.setAside(b, store) }), nil
}

// newScatter returns what adds one side's records to partitions, and what hands over the last of them.
func (j *join) newScatter(w *worker, side int, seed hashtable.Seed, to *spill.Partitions) (store operator, finish func() error) {
	s := j.sides[side]
	keys, scatter := j.layout.NewKeys(seed), to.NewScatter(s.shape.Types(), w.share/2)
	var columns []*tuple.Column
	var partitions []uint8
	return func(b *tuple.Batch) error {
		keys.Set(b, s.keys)
		columns, partitions = b.Pick(columns, s.shape.Positions), keys.Partitions(partitions)
		return scatter.Add(columns, partitions)
	}, scatter.Close
}

func (j *join) drain(p *pipeline) (head, error) {
	if err := j.build(); err != nil {
		return nil, err
	}
	if j.whole != nil {
		return j.drainWhole(), nil
	}
	ranges := spill.Ranges(min(splitBytes, p.share/16), j.stored[left], j.stored[right])
	return &numbered{count: len(ranges), start: func(w *worker, out operator) func(int) error {
		partitioned := newPartitionJoiner(w, j, out)
		return func(i int) error { return partitioned.joinRange(j.stored, ranges[i], 0) }
	}}, nil
}

// drainWhole joins the left records that came before the table, and then gives the right ones without a partner.
func (j *join) drainWhole() head {
	const blocksPerSplit = 16
	splits := slices.Collect(slices.Chunk(j.stored[left].Range(0, spill.PartitionCount), blocksPerSplit))
	if len(splits) == 0 && !j.planned.Kind.KeepsRight() {
		return nil
	}
	if len(splits) == 0 {
		return &numbered{count: len(j.whole.extents), start: func(w *worker, out operator) func(int) error {
			p := newProber(w, j, out)
			return func(i int) error { return p.emitLoneIn(j.whole, j.whole.extents[i:i+1]) }
		}}
	}
	var done atomic.Int64
	return &numbered{count: len(splits), start: func(w *worker, out operator) func(int) error {
		p, reader := newProber(w, j, out), spill.NewReader(j.sides[left].shape, w.run.job.BatchSize)
		return func(i int) error {
			err := reader.ReadBlocks(splits[i], func(b *tuple.Batch) error { return p.join(b, j.whole) })
			if err != nil || int(done.Add(1)) < len(splits) {
				return err
			}
			return p.emitLoneRight(j.whole)
		}
	}}
}
