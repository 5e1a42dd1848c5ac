package taptest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// Staging describes the suite's records to a sink, for that many workers.
func Staging(workers int) tap.Staging {
	return tap.Staging{Fields: Fields(), Workers: workers, Memory: 64 << 20}
}

// Write passes records to a sink's output as the engine does: in turn from each worker, and in order if the
// sink is [tap.Clustered].
func Write(ctx context.Context, sink tap.Sink, output tap.Output, records []Record, workers int) error {
	const batchSize = 50
	ordered := false
	if clustered, ok := sink.(tap.Clustered); ok && len(clustered.ClusterBy()) > 0 {
		records, ordered = clusterBy(records, clustered.ClusterBy()), true
	}
	batches := slices.Collect(slices.Chunk(records, batchSize))
	// Ordered batch i is flushed once turns[i] is closed.
	turns := make([]chan struct{}, len(batches)+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			w, err := output.NewWriter()
			for i := worker; i < len(batches) && err == nil; i += workers {
				if err = writeBatch(w, batches[i]); err == nil && ordered {
					err = flush(ctx, w, turns[i])
				} else if err == nil && w.Full() {
					err = flush(ctx, w, turns[0])
				}
				close(turns[i+1])
			}
			if err != nil {
				return err
			}
			return flush(ctx, w, turns[0])
		})
	}
	return group.Wait()
}

func clusterBy(records []Record, names []string) []Record {
	key := func(r Record) string {
		values := map[string]string{"id": fmt.Sprint(r.ID), "note": fmt.Sprint(r.NoNote, r.Note), "group": r.Group}
		var joined strings.Builder
		for _, name := range names {
			joined.WriteString(values[name] + "\x00")
		}
		return joined.String()
	}
	return slices.SortedStableFunc(slices.Values(records), func(a, b Record) int { return strings.Compare(key(a), key(b)) })
}

// writeBatch spoils the batch's memory afterwards, as the engine's reuse of it would.
func writeBatch(w tap.Writer, records []Record) error {
	b := tuple.NewBatch(Fields(), nil)
	b.Reset(len(records))
	var arena tuple.Arena
	for row, r := range records {
		b.Columns[0].Ints[row], b.Columns[1].Strings[row], b.Columns[2].Strings[row] = r.ID, arena.Copy(r.Note), arena.Copy(r.Group)
		if r.NoNote {
			b.Columns[1].SetNull(row)
		}
	}
	var faults tuple.Faults
	err := w.Write(b, &faults)
	clear(b.Columns[0].Ints)
	for _, s := range slices.Concat(b.Columns[1].Strings, b.Columns[2].Strings) {
		clear(tuple.ViewBytes(s))
	}
	if err == nil && faults.Len() > 0 {
		return faults.All()[0].Err
	}
	return err
}

func flush(ctx context.Context, w tap.Writer, turn <-chan struct{}) error {
	if err := w.Seal(); err != nil {
		return err
	}
	select {
	case <-turn:
		return w.Flush(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Publish writes records to a sink and commits them.
func Publish(ctx context.Context, sink tap.Sink, records []Record) error {
	const workers = 2
	output, err := sink.Stage(ctx, Staging(workers))
	if err != nil {
		return err
	}
	if err = Write(ctx, sink, output, records, workers); err == nil {
		err = output.Prepare(ctx)
	}
	if err != nil {
		return errors.Join(err, output.Abort(ctx))
	}
	return output.Commit(ctx)
}
