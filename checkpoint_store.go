package weir

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

const (
	checkpointsEnding = ".weir-restart"
	checkpointsLock   = "lock"
)

// Checkpoints is the folder, in any store, below which the flow's checkpoints are stored. By default, which "" also
// means, they are hidden beside its first output that is files.
func Checkpoints(folder string) Option { return setting(func(s *settings) { s.checkpoints = folder }) }

// checkpointFolders returns where the flow's checkpoints go, and then where else an earlier run may have put them.
func (f *Flow) checkpointFolders(ctx context.Context) (folders []string, err error) {
	if f.checkpoints != "" {
		location, err := store.Parse(f.checkpoints)
		if err != nil {
			return nil, err
		}
		identity := sha256.Sum256(fmt.Appendf(nil, "%q %q", f.name, f.Sinks()))
		folders = append(folders, location.At(path.Join(location.Path, fmt.Sprintf(".%x%s", identity[:8], checkpointsEnding))).String())
	}
	for _, sink := range f.Sinks() {
		if files, isFiles := sink.(*tap.FileTap); isFiles {
			if folder, err := files.Beside(ctx, checkpointsEnding); err != nil {
				return nil, err
			} else if folder != "" {
				folders = append(folders, folder)
			}
		}
	}
	return folders, nil
}

func connect(ctx context.Context, folder string) (store.Store, string, error) {
	location, err := store.Parse(folder)
	if err != nil {
		return nil, "", err
	}
	s, err := location.Store(ctx)
	return s, location.Path, err
}

// lockCheckpoints is for flows that no sink's lock keeps apart, as those that write to standard output.
func lockCheckpoints(ctx context.Context, folder, flow string) (store.Lock, error) {
	s, name, err := connect(ctx, folder)
	if err != nil {
		return nil, err
	}
	lock, err := s.Lock(ctx, path.Join(name, checkpointsLock), fmt.Sprintf("another run of the flow %q", flow))
	if err != nil {
		return nil, fmt.Errorf("cannot store checkpoints in %s: %w", folder, err)
	}
	return lock, nil
}

// removeCheckpoints is for a flow whose outputs are complete. What it cannot remove is left for the next run.
func (f *Flow) removeCheckpoints(ctx context.Context) {
	folders, _ := f.checkpointFolders(ctx)
	for _, folder := range folders {
		_ = removeFolder(ctx, folder, f.name)
	}
}

func removeFolder(ctx context.Context, folder, flow string) error {
	s, name, err := connect(ctx, folder)
	if err == nil {
		_, err = s.Stat(ctx, name)
	}
	if err != nil {
		return err
	}
	lock, err := lockCheckpoints(ctx, folder, flow)
	if err != nil {
		return err
	}
	inside, err := s.List(ctx, name)
	for _, info := range inside {
		if path.Base(info.Path) != checkpointsLock {
			err = errors.Join(err, s.RemoveAll(ctx, info.Path))
		}
	}
	return errors.Join(err, lock.Unlock(ctx), s.Remove(ctx, name))
}

var countsFields = tuple.Fields{{Name: "counts", Type: tuple.JSON}}

func writeCounts(ctx context.Context, transaction *tap.Transaction, to tap.Sink, counts exec.Counts) error {
	encoded, err := json.Marshal(counts)
	if err != nil {
		return err
	}
	output, err := transaction.Stage(ctx, to, tap.Staging{Fields: countsFields, Workers: 1})
	if err != nil {
		return err
	}
	writer, err := output.NewWriter()
	if err != nil {
		return err
	}
	record := &tuple.Batch{Len: 1, Columns: []*tuple.Column{{Type: tuple.JSON, Strings: []string{string(encoded)}}}}
	return writeAll(ctx, writer, record, true)
}

func readCounts(ctx context.Context, from tap.Source) (counts exec.Counts, err error) {
	err = readAll(ctx, from, func(b *tuple.Batch) error { return json.Unmarshal([]byte(b.Columns[0].Strings[0]), &counts) })
	return counts, err
}

// copyTrapped passes the bad records that a part has stored on to the flow's own traps.
func (f *Flow) copyTrapped(ctx context.Context, c *cutter, part int, staged exec.Job) error {
	if len(c.cut(part).traps) == 0 {
		return nil
	}
	writers, picked := map[exec.Output]tap.Writer{}, tuple.NewBatch(exec.TrapFields, nil)
	err := readAll(ctx, c.trapsOf(part), func(b *tuple.Batch) (err error) {
		rows := map[exec.Output][]int32{}
		for row, pipe := range b.Columns[0].Strings[:b.Len] {
			t, _ := f.trapOf(pipe)
			output := staged.Traps[t.name].Output
			rows[output] = append(rows[output], int32(row))
		}
		for output := range rows {
			if writers[output] == nil {
				if writers[output], err = output.NewWriter(); err != nil {
					return err
				}
			}
			picked.Gather(b, rows[output])
			if err := writeAll(ctx, writers[output], picked, false); err != nil {
				return err
			}
		}
		return nil
	})
	for _, writer := range writers {
		err = cmp.Or(err, flush(ctx, writer))
	}
	return err
}

// writeAll writes records of which none may be refused.
func writeAll(ctx context.Context, writer tap.Writer, b *tuple.Batch, last bool) error {
	var faults tuple.Faults
	switch err := writer.Write(b, &faults); {
	case err != nil:
		return err
	case faults.Len() > 0:
		return faults.All()[0].Err
	case last || writer.Full():
		return flush(ctx, writer)
	}
	return nil
}

func flush(ctx context.Context, writer tap.Writer) error {
	if err := writer.Seal(); err != nil {
		return err
	}
	return writer.Flush(ctx)
}

// readAll reads a source on this goroutine.
func readAll(ctx context.Context, from tap.Source, take batchFunc) error {
	listing, err := from.List(ctx, tap.Query{})
	if err != nil {
		return err
	}
	input, err := listing.Open(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	splits, err := input.Splits(ctx, scheme.Request{Used: slices.Repeat([]bool{true}, len(input.Fields())), BatchSize: tuple.BatchSize})
	if err != nil {
		return err
	}
	defer splits.Close()
	for {
		split, err := splits.Next(ctx)
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = cmp.Or(split.Read(ctx, take), ctx.Err())
		}
		if err != nil {
			return err
		}
	}
}

// batchFunc is a [scheme.Receiver] for files that hold no bad records.
type batchFunc func(*tuple.Batch) error

func (f batchFunc) Batch(b *tuple.Batch) error                       { return f(b) }
func (batchFunc) Reject(_ tuple.Place, _ string, reason error) error { return reason }
func (batchFunc) Count(string, int64)                                {}
