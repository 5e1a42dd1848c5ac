//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// readFlags changes nothing for a file, but spares the calls in which Go sets and clears that flag for each one.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func inode(stat fs.FileInfo) uint64 { return stat.Sys().(*syscall.Stat_t).Ino }

func checkWritable(name string, _ fs.FileInfo) error {
	if err := unix.Access(name, unix.W_OK); err != nil {
		return &fs.PathError{Op: "write", Path: name, Err: err}
	}
	return nil
}

// copyOwner gives f as much of old's ownership as this user may.
func copyOwner(f *os.File, old fs.FileInfo) {
	owner := old.Sys().(*syscall.Stat_t)
	if f.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = f.Chown(-1, int(owner.Gid))
	}
}

func syncPath(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	// Some file systems cannot sync a folder.
	if err := f.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func tryLock(f *os.File) (taken bool, err error) {
	err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// dropLock deletes the file while it is still locked, so that it never deletes the next holder's.
func dropLock(f *os.File) error { return errors.Join(os.Remove(f.Name()), f.Close()) }
