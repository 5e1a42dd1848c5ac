package hashtable

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/tuple"
)

func batchOf(c tuple.Column) *tuple.Batch {
	return &tuple.Batch{Len: c.Len(), Columns: []*tuple.Column{&c}}
}

func TestAssemblyFindsTheKeysOfEveryPart(t *testing.T) {
	const count, partitionsInPart, absentFrom = 20_000, 50, 200
	layout := NewLayout([]tuple.Type{tuple.String})
	keys, all := layout.NewKeys(NewSeed()), make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf("%0*d", 5+i%20, i)
	}
	set := func(values ...string) { keys.Set(batchOf(tuple.Column{Type: tuple.String, Strings: values}), []int{0}) }
	set(all...)
	partitions := keys.Partitions(nil)
	whole := NewAssembly(layout, 1, count, 25*count, absentFrom/partitionsInPart)
	for lo := 0; lo < absentFrom; lo += partitionsInPart {
		part := New(layout, 1)
		for i, key := range all {
			if int(partitions[i])/partitionsInPart == lo/partitionsInPart {
				set(key)
				at := part.Insert(keys, nil)[0]
				part.States()[at] = uint64(i)
			}
		}
		whole.Add(part, lo, lo+partitionsInPart)
	}
	set(all...)
	for i, at := range whole.Find(keys, nil) {
		if absent := partitions[i] >= absentFrom; absent != (at == Absent) || !absent && whole.States()[at] != uint64(i) {
			t.Fatalf("%s, of the partition %d, was found at %d", all[i], partitions[i], at)
		}
	}
}

func BenchmarkInsert(b *testing.B) {
	for _, count := range []int64{1 << 8, 1 << 16, 1 << 21} {
		b.Run(fmt.Sprint(count, " keys"), func(b *testing.B) {
			layout := NewLayout([]tuple.Type{tuple.Int})
			table, keys := New(layout, 2), layout.NewKeys(NewSeed())
			defer table.Free()
			batch := batchOf(tuple.Column{Type: tuple.Int, Ints: make([]int64, tuple.BatchSize)})
			var at []uint32
			for b.Loop() {
				for row := range batch.Len {
					batch.Columns[0].Ints[row] = rand.Int64N(count)
				}
				keys.Set(batch, []int{0})
				at = table.Insert(keys, at)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*tuple.BatchSize), "ns/key")
		})
	}
}
