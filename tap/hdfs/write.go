package hdfs

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

const (
	// chunkSize is how much a writer holds until the data nodes have confirmed it.
	chunkSize = 8 << 20
	// recoveryTime is a little over the usual interval of the heartbeats that carry orders to data nodes.
	recoveryTime = 4 * time.Second
)

var errRecovering = errors.New("the name node is still recovering the file after a broken connection")

// writer sends a file in chunks. After a fault, it has the name node close the file, and appends what is missing.
type writer struct {
	ctx     context.Context
	cluster *cluster
	path    string
	// predecessor is the file whose permissions it takes, if there is one.
	predecessor fs.FileInfo

	// session and file are nil after a fault.
	session *session
	file    *hdfs.FileWriter
	id      uint64
	// chunk is what follows the bytes that are confirmed.
	chunk     []byte
	confirmed int64
	err       error
}

func (c *cluster) Create(ctx context.Context, name, successorOf string) (store.Writer, error) {
	w := &writer{ctx: ctx, cluster: c, path: name}
	if successorOf != "" {
		err := c.call(ctx, func(s *session) (err error) {
			w.predecessor, err = s.stat(successorOf)
			return err
		})
		if err != nil && !isMissing(err) {
			return nil, c.explain(successorOf, err)
		}
	}
	if err := w.send(false); err != nil {
		return nil, c.explain(name, err)
	}
	return w, nil
}

func (w *writer) Write(p []byte) (int, error) {
	written := 0
	for w.err == nil && written < len(p) {
		if len(w.chunk) == chunkSize {
			w.err = w.send(false)
			continue
		}
		n := min(chunkSize-len(w.chunk), len(p)-written)
		w.chunk = append(w.chunk, p[written:written+n]...)
		written += n
	}
	return written, w.cluster.explain(w.path, w.err)
}

func (w *writer) Finish() (store.Info, error) {
	if w.err == nil {
		w.err = w.send(true)
	}
	if w.chunk = nil; w.err != nil {
		return store.Info{}, w.cluster.explain(w.path, w.err)
	}
	w.cluster.release(w.session, nil)
	w.session, w.file = nil, nil
	info, err := w.cluster.Stat(w.ctx, w.path)
	if err == nil && (info.ID != w.id || info.Size != w.confirmed) {
		err = w.cluster.explain(w.path, errDataLost)
	}
	return info, err
}

func (w *writer) Abandon() {
	w.disconnect()
	w.chunk = nil
}

func (w *writer) disconnect() {
	if w.session == nil {
		return
	}
	w.session.sever()
	if w.file != nil {
		_ = w.file.Abandon() // With the session severed, this only ends the file's goroutines.
	}
	w.session.discard()
	w.session, w.file = nil, nil
}

// send has the chunk confirmed, and the file closed if it is the last, as often as it takes.
func (w *writer) send(last bool) error {
	err := w.cluster.retry(w.ctx, func() error {
		err := w.trySend(last)
		if err != nil {
			w.disconnect()
		}
		return err
	})
	w.confirmed += int64(len(w.chunk))
	w.chunk = w.chunk[:0]
	return err
}

func (w *writer) trySend(last bool) (err error) {
	if w.session == nil {
		if w.session, err = w.cluster.acquire(w.ctx); err != nil {
			return err
		}
	}
	unsent := w.chunk
	switch {
	case w.file != nil:
	case w.confirmed == 0:
		err = w.create()
	default:
		if unsent, err = w.salvage(); err != nil || len(unsent) == 0 {
			return err
		}
		w.file, err = w.session.Append(w.path)
	}
	if err == nil && len(unsent) > 0 {
		if _, err = w.file.Write(unsent); err == nil {
			err = w.file.Sync()
		}
	}
	if err != nil || !last {
		return err
	}
	return retry.Do(w.ctx, w.cluster.patience, hdfs.IsErrReplicating, w.file.Close)
}

// salvage has the name node close the file, and returns the part of the chunk that it lacks.
func (w *writer) salvage() (unsent []byte, err error) {
	closed, err := w.session.RecoverLease(w.path)
	if err != nil {
		return nil, err
	}
	if !closed {
		// To ask again too soon would start the recovery anew.
		select {
		case <-time.After(recoveryTime):
		case <-w.ctx.Done():
		}
		return nil, errRecovering
	}
	now, err := w.session.describe(w.path)
	if err != nil {
		return nil, err
	}
	arrived := now.Size - w.confirmed
	if now.ID != w.id || arrived < 0 || arrived > int64(len(w.chunk)) {
		return nil, errDataLost
	}
	return w.chunk[arrived:], nil
}

func (w *writer) create() (err error) {
	c, s := w.cluster, w.session
	mode := 0o666 &^ c.umask
	if w.predecessor != nil {
		mode = w.predecessor.Mode().Perm()
	}
	if w.file, err = c.createNew(s, w.path, mode); errors.Is(err, fs.ErrExist) {
		if stat, err := s.stat(w.path); err == nil && stat.IsDir() {
			return errIsFolder
		}
		if err := s.Remove(w.path); err != nil && !isMissing(err) {
			return err
		}
		w.file, err = c.createNew(s, w.path, mode)
	}
	if err != nil {
		return err
	}
	stat, err := s.stat(w.path)
	if err != nil {
		return err
	}
	status := statusOf(stat)
	if status.GetEcPolicy() != nil {
		return errErasureCoded
	}
	w.id = status.GetFileId()
	if w.predecessor == nil || statusOf(w.predecessor).GetGroup() == status.GetGroup() {
		return nil
	}
	if err = s.Chown(w.path, "", statusOf(w.predecessor).GetGroup()); errors.Is(err, fs.ErrPermission) {
		// What one group was allowed is not passed on to another.
		return s.Chmod(w.path, mode&^0o070|mode&0o007<<3)
	}
	return err
}

// createNew makes a file and the folders above it, or fails with fs.ErrExist.
func (c *cluster) createNew(s *session, name string, mode fs.FileMode) (*hdfs.FileWriter, error) {
	if err := c.makeFolder(s, path.Dir(name)); err != nil {
		return nil, err
	}
	return s.CreateFile(name, c.defaults.Replication, c.defaults.BlockSize, mode)
}
