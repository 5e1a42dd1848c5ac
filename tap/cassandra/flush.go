package cassandra

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/tap/internal/table"
)

// Batches stay below what a node warns of by default: 10 partitions, or 5 KB in more than one.
const (
	batchPartitions = 10
	batchWeight     = 4 << 10
	partitionWeight = 32 << 10
)

func (w *writer) Flush(ctx context.Context) error {
	var batches [][]record
	for rest := w.records; len(rest) > 0; {
		count := w.limit.Most(batchLength(rest))
		batches, rest = append(batches, rest[:count]), rest[count:]
	}
	// In order, they would all go to one node at a time.
	rand.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	err := w.slots.Each(ctx, len(batches), func(ctx context.Context, i int) error {
		replicas := batches[i][0].replicas
		return table.Named(w.table, w.send(ctx, batches[i], startingAt(replicas, i%len(replicas))))
	})
	clear(w.records)
	w.records, w.weight = w.records[:0], 0
	return err
}

// batchLength returns how many of the first records go together. They have the same replicas, so the node that gets
// them has no more to do than if they came one by one.
func batchLength(records []record) int {
	partitions, weight := 1, records[0].weight
	for i := 1; i < len(records); i++ {
		if weight += records[i].weight; records[i].token != records[i-1].token {
			partitions++
		}
		if partitions > batchPartitions || weight > partitionWeight || partitions > 1 && weight > batchWeight ||
			!slices.Equal(records[i].replicas, records[0].replicas) {
			return i
		}
	}
	return len(records)
}

func (u *upserts) send(ctx context.Context, records []record, nodes []int) error {
	if err := u.limit.Wait(ctx, len(records)); err != nil {
		return err
	}
	return u.do(ctx, nodes, func(session *gocql.Session) error {
		batch := session.Batch(gocql.UnloggedBatch).DefaultTimestamp(false)
		for _, r := range records {
			if u.hasList {
				r.stamp = u.freshStamp()
			}
			batch.Query(r.statement, append(r.values, r.stamp)...)
		}
		return batch.ExecContext(ctx)
	})
}

// freshStamp is later than any before. A list that is written clears only what is older than itself, so with the same
// stamp a second write would double its elements.
func (u *upserts) freshStamp() int64 {
	for {
		last := u.lastStamp.Load()
		if next := max(last+1, time.Now().UnixMicro(), u.Stamps.Start); u.lastStamp.CompareAndSwap(last, next) {
			return next
		}
	}
}
