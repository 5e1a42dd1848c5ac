package exec

import (
	"slices"

	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// keptTable is a worker's last table, which the merge reads where it lies.
type keptTable struct {
	table *hashtable.Table
	// order lists the entries by partition, and starts has where each partition's are in it.
	order    []uint32
	starts   [spill.PartitionCount + 1]int
	reserved int64
}

// keep hands the table over to the merge, if the budget allows and its words hold all of its states.
func (g *grouper) keep() bool {
	a, size := g.of, g.table.Size(0)+g.table.TextSize()
	if slices.ContainsFunc(a.folds, func(f op.BoundFold) bool { return !f.InWords }) || !g.w.run.job.Budget.Reserve(size) {
		return false
	}
	kept := &keptTable{table: g.table.Retire(), reserved: size}
	kept.order = kept.table.ByPartition(&kept.starts)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.kept = append(a.kept, kept)
	return true
}

func (k *keptTable) SizeOf(partition int) int64 {
	return int64(k.starts[partition+1]-k.starts[partition]) * k.table.SizeOfKey()
}

func (k *keptTable) free(budget *memory.Budget) {
	k.table.Free()
	memory.Free(k.order)
	budget.Release(k.reserved)
}

// readKept passes the partial states in a range of partitions to each.
func (g *grouper) readKept(k *keptTable, r [2]int, each operator) error {
	if g.arriving == nil {
		g.arriving, _ = g.of.partial.NewBatch()
	}
	for at := range slices.Chunk(k.order[k.starts[r[0]]:k.starts[r[1]]], min(g.w.run.job.BatchSize, tuple.BatchSize)) {
		k.table.Prefetch(at)
		if err := g.export(k.table, at, g.arriving); err != nil {
			return err
		}
		if err := each(g.arriving); err != nil {
			return err
		}
	}
	return nil
}
