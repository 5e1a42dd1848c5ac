package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Local returns the local disk. Its relative paths start at the working directory.
func Local() Store { return local{} }

type local struct{}

func (local) Traits() Traits { return Traits{Parallel: 4} }

func (local) Resolve(_ context.Context, name string) (string, error) {
	if !filepath.IsAbs(name) {
		// The working directory is resolved first, since ".." leads to its real parent.
		here, err := os.Getwd()
		if err == nil {
			here, err = filepath.EvalSymlinks(here)
		}
		if err != nil {
			return "", err
		}
		name = filepath.Join(here, name)
	}
	resolved, err := followLinks(filepath.FromSlash(name))
	return filepath.ToSlash(resolved), err
}

// followLinks is filepath.EvalSymlinks for a path that may be missing, or be a link to a missing path.
func followLinks(name string) (string, error) {
	resolved, err := filepath.EvalSymlinks(name)
	folder, base := filepath.Split(strings.TrimRight(name, string(filepath.Separator)))
	if !isMissing(err) || folder == "" {
		return resolved, err
	}
	if folder, err = followLinks(folder); err != nil {
		return "", err
	}
	name = filepath.Join(folder, base)
	target, err := os.Readlink(name)
	if err != nil {
		return name, nil
	}
	if !filepath.IsAbs(target) {
		target = folder + string(filepath.Separator) + target
	}
	return followLinks(target)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// orMissing reports a path below a file as missing.
func orMissing(err error, name string) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return err
}

func (local) Stat(_ context.Context, name string) (Info, error) {
	stat, err := os.Stat(name)
	if err != nil {
		return Info{}, orMissing(err, name)
	}
	return describe(name, stat), nil
}

func describe(name string, stat fs.FileInfo) Info {
	switch {
	case stat.IsDir():
		return Info{Path: name, Kind: Folder}
	case !stat.Mode().IsRegular() || isDescriptor(name):
		return Info{Path: name, Kind: Pipe}
	}
	version := strconv.FormatInt(stat.ModTime().UnixNano(), 10)
	return Info{Path: name, Size: stat.Size(), Version: version, Modified: stat.ModTime(), ID: inode(stat)}
}

// isDescriptor reports a name for something that the process has open, whatever that is connected to.
func isDescriptor(name string) bool {
	return name == "/dev/stdin" || name == "/dev/stdout" || name == "/dev/stderr" ||
		strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

func (l local) List(ctx context.Context, folder string) ([]Info, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, orMissing(err, folder)
	}
	infos := make([]Info, 0, len(entries))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, link := Info{Path: name, Kind: Folder}, entry.Type()&fs.ModeSymlink != 0
		if !entry.IsDir() {
			info, err = l.Stat(ctx, name)
			switch {
			case err != nil && link:
				info = Info{Path: name, Kind: Broken}
			case isMissing(err):
				continue
			case err != nil:
				return nil, err
			}
		}
		info.Link = link
		infos = append(infos, info)
	}
	return infos, ctx.Err()
}

func (local) Open(_ context.Context, file Info) (Reader, error) {
	f, err := os.OpenFile(file.Path, readFlags, 0)
	if err != nil {
		return nil, err
	}
	stat, err := f.Stat()
	if err == nil {
		now := describe(file.Path, stat)
		same := now.Version == file.Version && now.Size == file.Size
		if same || file.ID != 0 && now.ID == file.ID && now.Size >= file.Size {
			return f, nil
		}
		err = fmt.Errorf("%s: %w", file.Path, ErrChanged)
	}
	f.Close()
	return nil, err
}

func (local) Create(_ context.Context, name, successorOf string) (Writer, error) {
	old, err := writableFile(successorOf)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	// Only a new file is opened, so that nothing is written through a link that someone left at the name.
	create := func() (*os.File, error) { return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode) }
	f, err := create()
	if errors.Is(err, fs.ErrExist) && os.Remove(name) == nil || isMissing(err) && os.MkdirAll(filepath.Dir(name), 0o777) == nil {
		f, err = create()
	}
	if err != nil {
		return nil, err
	}
	if old != nil {
		copyOwner(f, old)
		_ = f.Chmod(mode) // Undoes the umask, on file systems that have modes.
	}
	return localWriter{f}, nil
}

// writableFile describes a file that is about to be replaced, if there is one, and refuses as the shell's > would.
func writableFile(name string) (fs.FileInfo, error) {
	if name == "" {
		return nil, nil
	}
	stat, err := os.Stat(name)
	if err != nil {
		return nil, nil
	}
	return stat, checkWritable(name, stat)
}

type localWriter struct{ *os.File }

func (w localWriter) Abandon() { w.Close() }

func (w localWriter) Finish() (Info, error) {
	if err := w.Close(); err != nil {
		return Info{}, err
	}
	// The kernel stamps files with a coarse clock. After this finer stamp, even an edit in the same tick shows.
	_ = os.Chtimes(w.Name(), time.Time{}, time.Now())
	return local{}.Stat(context.Background(), w.Name())
}

func (l local) Move(ctx context.Context, from, to string) (Info, error) {
	info, err := l.Stat(ctx, from)
	if err != nil {
		return Info{}, err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return Info{}, err
	}
	info.Path = to
	return info, os.Rename(from, to)
}

func (local) Remove(_ context.Context, name string) error {
	// A folder that is not empty is reported as fs.ErrExist.
	if err := os.Remove(name); !isMissing(err) && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func (local) RemoveAll(_ context.Context, name string) error { return os.RemoveAll(name) }
