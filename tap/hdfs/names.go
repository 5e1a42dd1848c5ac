package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/store"
)

func (c *cluster) Traits() store.Traits { return traits }

func (c *cluster) Resolve(_ context.Context, name string) (string, error) { return name, nil }

// Sync has nothing to do: the name node logs each change before it replies, and writers sync their data.
func (c *cluster) Sync(context.Context, []string) error { return nil }

func statusOf(stat fs.FileInfo) *hdfs.FileStatus { return stat.Sys().(*hdfs.FileStatus) }

func describe(name string, stat fs.FileInfo) store.Info {
	if stat.IsDir() {
		return store.Info{Path: name, Kind: store.Folder}
	}
	id := statusOf(stat).GetFileId()
	version := fmt.Sprintf("%d-%d", id, stat.ModTime().UnixMilli())
	return store.Info{Path: name, Size: stat.Size(), Version: version, Modified: stat.ModTime(), ID: id}
}

// stat reports a path below a file as missing, which the name node reports as one that may not be entered.
func (s *session) stat(name string) (fs.FileInfo, error) {
	stat, err := s.Stat(name)
	if errors.Is(err, fs.ErrPermission) && name != "/" {
		if above, err := s.stat(path.Dir(name)); isMissing(err) || err == nil && !above.IsDir() {
			return nil, fs.ErrNotExist
		}
	}
	if isMissing(err) {
		return nil, fs.ErrNotExist
	}
	return stat, err
}

func (s *session) describe(name string) (store.Info, error) {
	stat, err := s.stat(name)
	if err != nil {
		return store.Info{}, err
	}
	return describe(name, stat), nil
}

func (c *cluster) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = c.call(ctx, func(s *session) error {
		info, err = s.describe(name)
		return err
	})
	return info, c.explain(name, err)
}

func (c *cluster) List(ctx context.Context, folder string) (infos []store.Info, err error) {
	err = c.call(ctx, func(s *session) error {
		if stat, err := s.stat(folder); err != nil || !stat.IsDir() {
			return err
		}
		entries, err := s.ReadDir(folder)
		for _, entry := range entries {
			infos = append(infos, describe(path.Join(folder, entry.Name()), entry))
		}
		return err
	})
	return infos, c.explain(folder, err)
}

func (c *cluster) makeFolder(s *session, folder string) error {
	err := s.MkdirAll(folder, fs.ModePerm&^c.umask)
	if name, _ := exception(err); errors.Is(err, fs.ErrExist) || name == "ParentNotDirectoryException" {
		return errIsFile
	}
	return err
}

func (c *cluster) Move(ctx context.Context, from, to string) (store.Info, error) {
	info, err := c.Stat(ctx, from)
	if err != nil || from == to {
		return info, err
	}
	info.Path = to
	err = c.call(ctx, func(s *session) error {
		if err := c.makeFolder(s, path.Dir(to)); err != nil {
			return err
		}
		err := s.Rename(from, to)
		if isMissing(err) { // An attempt whose reply was lost may have moved it.
			if there, err := s.describe(to); !isMissing(err) && (err != nil || there.ID == info.ID) {
				return err
			}
		}
		return err
	})
	return info, c.explain(to, err)
}

func (c *cluster) Remove(ctx context.Context, name string) error {
	return c.remove(ctx, name, (*session).Remove)
}

func (c *cluster) RemoveAll(ctx context.Context, name string) error {
	return c.remove(ctx, name, (*session).RemoveAll)
}

func (c *cluster) remove(ctx context.Context, name string, remove func(*session, string) error) error {
	err := c.call(ctx, func(s *session) error {
		if _, err := s.stat(name); err != nil {
			return err
		}
		return remove(s, name)
	})
	if isMissing(err) || errors.Is(err, syscall.ENOTEMPTY) {
		return nil
	}
	return c.explain(name, err)
}
