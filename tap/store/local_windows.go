package store

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const readFlags = os.O_RDONLY

func inode(fs.FileInfo) uint64 { return 0 }

func checkWritable(name string, stat fs.FileInfo) error {
	if stat.Mode()&0o200 == 0 {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrPermission}
	}
	return nil
}

func copyOwner(*os.File, fs.FileInfo) {}

func syncPath(name string) error {
	if stat, err := os.Stat(name); err != nil || stat.IsDir() {
		return err // A folder cannot be synced.
	}
	f, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

func tryLock(f *os.File) (taken bool, err error) {
	// The locked byte is far past the end, so that others can read who holds the lock.
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err = windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

// dropLock closes the file first. Deleting it then fails only if the next holder has opened it.
func dropLock(f *os.File) error {
	err := f.Close()
	_ = os.Remove(f.Name())
	return err
}
