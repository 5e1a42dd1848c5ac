package weir

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/weir/weir/internal/direct"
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

// lockCheckpoints is for flows that no sink's lock keeps apart, as those that write to standard output.
func lockCheckpoints(ctx context.Context, folder, flow string) (store.Lock, error) {
	s, at, err := store.Connect(ctx, folder)
	if err != nil {
		return nil, err
	}
	lock, err := s.Lock(ctx, path.Join(at.Path, checkpointsLock), fmt.Sprintf("another run of the flow %q", flow))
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
	s, at, err := store.Connect(ctx, folder)
	if err == nil {
		_, err = s.Stat(ctx, at.Path)
	}
	if err != nil {
		return err
	}
	lock, err := lockCheckpoints(ctx, folder, flow)
	if err != nil {
		return err
	}
	inside, err := s.List(ctx, at.Path)
	for _, info := range inside {
		if path.Base(info.Path) != checkpointsLock {
			err = errors.Join(err, s.RemoveAll(ctx, info.Path))
		}
	}
	return errors.Join(err, lock.Unlock(ctx), s.Remove(ctx, at.Path))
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
	if err := direct.Write(ctx, writer, record); err != nil {
		return err
	}
	return direct.Flush(ctx, writer)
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
			if err := direct.Write(ctx, writers[output], picked); err != nil {
				return err
			}
		}
		return nil
	})
	for _, writer := range writers {
		err = cmp.Or(err, direct.Flush(ctx, writer))
	}
	return err
}

// readAll reads a source on this goroutine.
func readAll(ctx context.Context, from tap.Source, take direct.Receiver) error {
	listing, err := from.List(ctx, tap.Query{})
	if err != nil {
		return err
	}
	input, err := listing.Open(ctx)
	if err != nil {
		return err
	}
	defer input.Close()
	return direct.Read(ctx, input, scheme.Request{Used: slices.Repeat([]bool{true}, len(input.Fields())), BatchSize: tuple.BatchSize}, take)
}
