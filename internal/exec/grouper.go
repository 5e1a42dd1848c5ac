package exec

import (
	"fmt"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// grouper is one worker's table of an aggregation.
type grouper struct {
	w     *worker
	of    *aggregation
	keys  *hashtable.Keys
	table *hashtable.Table
	limit int64
	folds []fold
	at    []uint32
	// partial and output are filled from the table.
	partial, output *tuple.Batch
	partitions      []uint8
	arguments       []*tuple.Column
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
	g.table = hashtable.New(a.layout, word)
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

func (g *grouper) states(f *fold) op.States {
	return op.States{Words: g.table.States()[f.word:], At: g.at}
}

func (f *fold) partials(b *tuple.Batch) []*tuple.Column {
	return b.Columns[f.column:][:len(f.Partials)]
}

func (g *grouper) add(b *tuple.Batch) error {
	g.keys.Set(b, g.of.keys)
	g.at = g.table.Insert(g.keys, g.at)
	for i := range g.folds {
		f := &g.folds[i]
		g.arguments = b.Pick(g.arguments, f.Arguments)
		if err := f.Add(g.states(f), g.arguments); err != nil {
			return err
		}
	}
	return nil
}

func (g *grouper) merge(b *tuple.Batch) error {
	g.keys.Set(b, g.of.partial.Positions[:len(g.of.keys)])
	g.at = g.table.Insert(g.keys, g.at)
	for i := range g.folds {
		f := &g.folds[i]
		if err := f.Merge(g.states(f), f.partials(b)); err != nil {
			return err
		}
	}
	return g.w.reading.Err()
}

// empty fills a batch with the keys of some groups at a time, for do to complete, and then clears the table.
func (g *grouper) empty(b *tuple.Batch, do func() error) error {
	step := g.w.run.job.BatchSize
	for lo := 0; lo < g.table.Len(); lo += step {
		g.at = g.table.Positions(g.at, lo, min(lo+step, g.table.Len()))
		b.Reset(len(g.at))
		g.table.Decode(g.at, b.Columns[:len(g.of.keys)])
		if err := do(); err != nil {
			return err
		}
	}
	g.table.Clear()
	for _, f := range g.folds {
		f.Reset()
	}
	return nil
}

func (g *grouper) flush(to *spill.Scatter) error {
	return g.empty(g.partial, func() error {
		for i := range g.folds {
			f := &g.folds[i]
			if err := f.Export(g.states(f), f.partials(g.partial)); err != nil {
				return err
			}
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
	return g.empty(g.output, func() error {
		for i := range g.folds {
			f := &g.folds[i]
			if err := f.Result(g.states(f), f.ResultsIn(g.output)); err != nil {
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
