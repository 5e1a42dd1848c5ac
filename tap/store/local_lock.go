package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// errLockGone reports a lock's file or folder that its last holder deleted at just the wrong moment.
var errLockGone = errors.New("the lock's file was deleted")

type localLock struct {
	file *os.File
	made []string // the folders that were missing, innermost first
}

func (local) Lock(_ context.Context, name, holder string) (Lock, error) {
	const attempts = 100
	lock := &localLock{made: missingFolders(filepath.Dir(name))}
	err := errLockGone
	for attempt := 0; attempt < attempts && (errors.Is(err, errLockGone) || errors.Is(err, os.ErrNotExist)); attempt++ {
		err = lock.take(name, holder)
	}
	if err != nil {
		lock.removeFolders()
		return nil, err
	}
	return lock, nil
}

func missingFolders(folder string) (missing []string) {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(folder); !errors.Is(err, os.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	return missing
}

func (l *localLock) take(name, holder string) (err error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if l.file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	taken, err := tryLock(l.file)
	switch {
	case err != nil:
		err = &os.PathError{Op: "lock", Path: name, Err: err}
	case !taken:
		err = &HeldError{Holder: readHolder(l.file)}
	case !l.isAtItsName():
		err = errLockGone
	default:
		if err = l.sign(holder); err != nil {
			_ = dropLock(l.file)
		}
		return err
	}
	l.file.Close()
	return err
}

func (l *localLock) sign(holder string) error {
	if _, err := l.file.WriteString(holder); err != nil {
		return err
	}
	return l.file.Truncate(int64(len(holder)))
}

// readHolder waits a moment for a holder that has only just taken the lock to sign it.
func readHolder(f *os.File) string {
	for range 200 {
		if holder, _ := io.ReadAll(f); len(holder) > 0 {
			return string(holder)
		}
		time.Sleep(time.Millisecond)
	}
	return "another run"
}

// isAtItsName is also false for a symbolic link, whose target must not be written.
func (l *localLock) isAtItsName() bool {
	held, err := l.file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(l.file.Name())
	return err == nil && os.SameFile(held, named)
}

func (l *localLock) Check(context.Context) error {
	if !l.isAtItsName() {
		return fmt.Errorf("%s: %w", l.file.Name(), errLockGone)
	}
	return nil
}

func (l *localLock) Unlock(context.Context) error {
	defer l.removeFolders()
	if !l.isAtItsName() {
		return l.file.Close()
	}
	return dropLock(l.file)
}

// removeFolders removes those that are still empty.
func (l *localLock) removeFolders() {
	for _, folder := range l.made {
		_ = os.Remove(folder)
	}
}
