package hdfs

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

func (c *cluster) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	explain := func(err error) error { return c.explain(file.Path, err) }
	if file.Size == 0 { // There will be no read to notice a change.
		if err := c.call(ctx, func(s *session) error { return s.checkUnchanged(file) }); err != nil {
			return nil, explain(err)
		}
	}
	open := func(start, _ int64) (opened io.ReadCloser, err error) {
		err = c.retry(ctx, func() error {
			opened, err = c.openAt(ctx, file, start)
			return err
		})
		return opened, err
	}
	return retry.NewReader(ctx, retry.File{Size: file.Size, Open: open, Patience: c.patience, Explain: explain}), nil
}

func (s *session) checkUnchanged(file store.Info) error {
	now, err := s.describe(file.Path)
	switch {
	case isMissing(err):
		return fmt.Errorf("%w: %w", store.ErrChanged, fs.ErrNotExist)
	case err == nil && (now.ID != file.ID || now.Size < file.Size):
		return store.ErrChanged
	}
	return err
}

// stream reads to the end of a file, and holds a session meanwhile.
type stream struct {
	cluster *cluster
	session *session
	file    *hdfs.FileReader
	err     error
}

func (c *cluster) openAt(ctx context.Context, file store.Info, offset int64) (io.ReadCloser, error) {
	s, err := c.acquire(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := s.locate(file.Path, offset)
	// The blocks are looked up by path, so only a check after that shows whose they are.
	if changed := s.checkUnchanged(file); changed != nil {
		err = changed
	}
	if err != nil {
		c.release(s, err)
		return nil, err
	}
	return &stream{cluster: c, session: s, file: opened}, nil
}

// locate opens a file and fetches its list of blocks.
func (s *session) locate(name string, offset int64) (*hdfs.FileReader, error) {
	file, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	if statusOf(file.Stat()).GetEcPolicy() != nil {
		return nil, errErasureCoded
	}
	if _, err := file.Read(nil); err != nil {
		return nil, err
	}
	_, err = file.Seek(offset, io.SeekStart)
	return file, err
}

func (s *stream) Read(p []byte) (n int, err error) {
	n, s.err = s.file.Read(p)
	return n, s.err
}

func (s *stream) Close() error {
	defer s.cluster.release(s.session, s.err)
	return s.file.Close()
}
