package exec

import (
	"fmt"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// mostGrowth is about what stays in a core's cache.
const mostGrowth = 1 << 20

// grouper is one worker's table of an aggregation.
type grouper struct {
	w     *worker
	of    *aggregation
	keys  *hashtable.Keys
	table *hashtable.Table
	memo  keyMemo
	limit int64
	folds []fold
	words int // of a group's states
	at    []uint32
	// partial and output are filled from the table, and arriving from a kept one.
	partial, output, arriving *tuple.Batch
	known, unknown            []int32
	// lone has the states of records that bypass the table.
	lone       []uint64
	partitions []uint8
	arguments  []*tuple.Column
}

// fold is an aggregator on one worker.
type fold struct {
	op.BoundFold
	op.Accumulator
	// word and column are where it starts in a group's state and in a batch of partial states.
	word, column int
}

func newGrouper(w *worker, a *aggregation) *grouper {
	g := &grouper{w: w, of: a, keys: a.layout.NewKeys(a.seed), limit: min(w.share*3/4, hashtable.MostBytes)}
	g.partial, _ = a.partial.NewBatch()
	g.output = tuple.NewBatch(a.element.Fields, a.element.Used)
	word, column := 0, len(a.keys)
	for _, bound := range a.folds {
		g.folds = append(g.folds, fold{bound, bound.Start(w), word, column})
		word, column = word+bound.Words, column+len(bound.Partials)
	}
	g.table, g.words = hashtable.New(a.layout, word), word
	w.free(g.table.Free)
	return g
}

func (g *grouper) newScatter(to *spill.Partitions) *spill.Scatter {
	return to.NewScatter(g.of.partial.Types(), g.w.share/4)
}

// isFull reports whether the table must be flushed before it takes that many records.
func (g *grouper) isFull(more int) bool {
	// Room that the table already has costs nothing more, even if one large batch took it past the limit.
	size, outside := g.table.Size(more), g.table.TextSize()
	for i := range g.folds {
		outside += g.folds[i].Size()
	}
	return g.table.Len() > 1 && size+outside > g.limit && (size > g.table.Size(0) || outside > g.limit/4)
}

// hasGrown reports whether states that keep something of every record are due to be exported. Holding them
// longer would save only their keys, and one that takes all records would have no bound.
func (g *grouper) hasGrown() bool {
	for i := range g.folds {
		if f := &g.folds[i]; f.Grows && f.Size() > min(mostGrowth, g.limit) {
			return true
		}
	}
	return false
}

func (f *fold) states(words []uint64, at []uint32) op.States {
	return op.States{Words: words[f.word:], At: at}
}

func (f *fold) partials(b *tuple.Batch) []*tuple.Column {
	return b.Columns[f.column:][:len(f.Partials)]
}

func (g *grouper) add(b *tuple.Batch) error {
	if g.arguments = b.Pick(g.arguments, g.of.keys); g.memo.suits(g.arguments) {
		g.insertByCodes(g.arguments, b.Len)
	} else {
		g.keys.Set(b, g.of.keys)
		g.at = g.table.Insert(g.keys, g.at)
	}
	return g.fold(b, g.table.States())
}

// fold adds each record to the state that g.at gives it.
func (g *grouper) fold(b *tuple.Batch, words []uint64) error {
	for i := range g.folds {
		f := &g.folds[i]
		g.arguments = b.Pick(g.arguments, f.Arguments)
		if err := f.Add(f.states(words, g.at), g.arguments); err != nil {
			return err
		}
	}
	return nil
}

// bypass scatters each record as a group of its own.
func (g *grouper) bypass(b *tuple.Batch, to *spill.Scatter) error {
	if g.table.Len() > 0 {
		if err := g.flush(to); err != nil {
			return err
		}
		g.table.Free()
	}
	defer g.resetFolds()
	g.lone, g.at = tuple.Resize(g.lone, b.Len*g.words), tuple.Resize(g.at, b.Len)
	clear(g.lone)
	for row := range g.at {
		g.at[row] = uint32(row * g.words)
	}
	if err := g.fold(b, g.lone); err != nil {
		return err
	}
	g.partial.Reset(b.Len)
	if err := g.exportStates(g.lone, g.at, g.partial); err != nil {
		return err
	}
	g.keys.Set(b, g.of.keys)
	g.arguments = append(b.Pick(g.arguments, g.of.keys), g.partial.Columns[len(g.of.keys):]...)
	g.partitions = g.keys.Partitions(g.partitions)
	return to.Add(g.arguments, g.partitions)
}

func (g *grouper) merge(b *tuple.Batch) error {
	g.keys.Set(b, g.of.partial.Positions[:len(g.of.keys)])
	g.at = g.table.Insert(g.keys, g.at)
	return g.mergeStates(b)
}

// mergeKnown merges the partial states whose keys the table has, and scatters the others.
func (g *grouper) mergeKnown(b *tuple.Batch, others *spill.Scatter) error {
	g.keys.Set(b, g.of.partial.Positions[:len(g.of.keys)])
	g.at, g.partitions = g.table.Find(g.keys, g.at), g.keys.Partitions(g.partitions)
	g.known, g.unknown = g.known[:0], g.unknown[:0]
	for row, at := range g.at {
		if at == hashtable.Absent {
			g.partitions[len(g.unknown)] = g.partitions[row]
			g.unknown = append(g.unknown, int32(row))
		} else {
			g.at[len(g.known)] = at
			g.known = append(g.known, int32(row))
		}
	}
	g.partial.Gather(b, g.unknown)
	if err := others.Add(g.partial.Columns, g.partitions[:len(g.unknown)]); err != nil {
		return err
	}
	g.partial.Gather(b, g.known)
	g.at = g.at[:len(g.known)]
	return g.mergeStates(g.partial)
}

// mergeStates adds each partial state to the one that g.at gives it.
func (g *grouper) mergeStates(b *tuple.Batch) error {
	for i := range g.folds {
		f := &g.folds[i]
		if err := f.Merge(f.states(g.table.States(), g.at), f.partials(b)); err != nil {
			return err
		}
	}
	return g.w.reading.Err()
}

// export fills a batch with the keys and partial states of some of a table's entries.
func (g *grouper) export(from *hashtable.Table, at []uint32, b *tuple.Batch) error {
	b.Reset(len(at))
	from.Decode(at, b.Columns[:len(g.of.keys)])
	return g.exportStates(from.States(), at, b)
}

func (g *grouper) exportStates(words []uint64, at []uint32, b *tuple.Batch) error {
	for i := range g.folds {
		f := &g.folds[i]
		if err := f.Export(f.states(words, at), f.partials(b)); err != nil {
			return err
		}
	}
	return nil
}

// empty calls do with g.at set to some groups at a time, and then clears the table.
func (g *grouper) empty(do func() error) error {
	step := g.w.run.job.BatchSize
	for lo := 0; lo < g.table.Len(); lo += step {
		g.at = g.table.Positions(g.at, lo, min(lo+step, g.table.Len()))
		if err := do(); err != nil {
			return err
		}
	}
	g.table.Clear()
	g.memo.forget()
	g.resetFolds()
	return nil
}

func (g *grouper) resetFolds() {
	for _, f := range g.folds {
		f.Reset()
	}
}

func (g *grouper) flush(to *spill.Scatter) error {
	return g.empty(func() error {
		if err := g.export(g.table, g.at, g.partial); err != nil {
			return err
		}
		g.partitions = g.table.Partitions(g.partitions, g.at)
		return to.Add(g.partial.Columns, g.partitions)
	})
}

func (g *grouper) finish(to *spill.Scatter) error {
	if err := g.flush(to); err != nil {
		return err
	}
	return to.Close()
}

func (g *grouper) emit(out operator) error {
	for _, f := range g.folds {
		f.ResultsIn(g.output)
	}
	return g.empty(func() error {
		g.output.Reset(len(g.at))
		g.table.Decode(g.at, g.output.Columns[:len(g.of.keys)])
		for i := range g.folds {
			f := &g.folds[i]
			if err := f.Result(f.states(g.table.States(), g.at), f.ResultsIn(g.output)); err != nil {
				return fmt.Errorf("%s: %w", g.of.element.Place, err)
			}
		}
		return out(g.output)
	})
}

// emitEmptyGroup gives the one record of a grouping with no keys and no records.
func (g *grouper) emitEmptyGroup(out operator) error {
	g.keys.Set(&tuple.Batch{Len: 1}, nil)
	g.table.Insert(g.keys, nil)
	return g.emit(out)
}
