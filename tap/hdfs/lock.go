package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

const (
	holderAttribute = "user.weir.v1.holder"
	// signingTime is how long a holder that has only just taken the lock is given to sign it.
	signingTime = 500 * time.Millisecond
)

var (
	errLockLost  = errors.New("the lock was not renewed in time and another run took it, or someone deleted it")
	errContended = errors.New("the lock keeps changing hands: try again")
)

// lock is an empty file that is kept open for writing. The name node allows one writer, for as long as its
// session renews the lease, and lets another append a minute after that stops.
type lock struct {
	cluster *cluster
	path    string
	// made lists the folders that were missing, innermost first.
	made []string
	// clients names the sessions of all attempts to take the lock.
	clients []string

	session  *session
	file     *hdfs.FileWriter
	unlocked atomic.Bool
}

func (c *cluster) Lock(ctx context.Context, name, holder string) (store.Lock, error) {
	l := &lock{cluster: c, path: name}
	err := c.call(ctx, l.findMissingFolders)
	if err == nil {
		err = c.retry(ctx, func() error { return l.take(ctx, holder) })
	}
	if _, held := errors.AsType[*store.HeldError](err); held {
		return nil, err
	}
	if err != nil {
		return nil, c.explain(name, err)
	}
	return l, nil
}

func (l *lock) findMissingFolders(s *session) error {
	l.made = nil
	for folder := path.Dir(l.path); folder != "/"; folder = path.Dir(folder) {
		if _, err := s.stat(folder); !isMissing(err) {
			return err
		}
		l.made = append(l.made, folder)
	}
	return nil
}

func (l *lock) take(ctx context.Context, holder string) (err error) {
	s, err := l.cluster.acquire(ctx)
	if err != nil {
		return err
	}
	l.clients = append(l.clients, s.Name())
	if l.file, err = l.cluster.createNew(s, l.path, 0o666&^l.cluster.umask); errors.Is(err, fs.ErrExist) {
		l.file, err = l.takeOver(ctx, s)
	}
	if err == nil {
		err = s.SetXAttr(l.path, holderAttribute, holder)
	}
	if err == nil && !s.detach() { // The lease outlasts ctx.
		err = context.Cause(ctx)
	}
	if err != nil {
		s.discard()
		if isMissing(err) { // The last holder deleted the file or its folder just now.
			return errContended
		}
		return err
	}
	l.session = s
	return nil
}

func (l *lock) takeOver(ctx context.Context, s *session) (*hdfs.FileWriter, error) {
	file, err := s.Append(l.path)
	name, message := exception(err)
	advice := "its lock ends within a minute"
	switch {
	case errors.Is(err, fs.ErrPermission):
		advice = "delete its lock, " + l.path + ", which is another user's"
	case name == "RecoveryInProgressException":
		return nil, errContended
	case name != "AlreadyBeingCreatedException":
		return file, err
	case slices.ContainsFunc(l.clients[:len(l.clients)-1], func(earlier string) bool { return strings.Contains(message, earlier) }):
		// The holder is an earlier attempt, whose reply was lost.
		if _, err := s.RecoverLease(l.path); err != nil {
			return nil, err
		}
		return l.takeOver(ctx, s)
	}
	return nil, fmt.Errorf("%w; if that run has died, %s", &store.HeldError{Holder: l.readHolder(ctx, s)}, advice)
}

func (l *lock) readHolder(ctx context.Context, s *session) string {
	holder := "another run"
	_ = retry.Do(ctx, signingTime, func(error) bool { return true }, func() error {
		attributes, err := s.GetXAttrs(l.path, holderAttribute)
		if err == nil {
			holder = attributes[holderAttribute]
		}
		return err
	})
	return holder
}

// confirm makes a request that the name node grants only to the lease's holder.
func (l *lock) confirm() error {
	err := l.file.Hsync()
	if name, _ := exception(err); isMissing(err) || name == "LeaseExpiredException" {
		return errLockLost
	}
	return err
}

func (l *lock) Check(ctx context.Context) error {
	if l.unlocked.Load() {
		return l.cluster.explain(l.path, fs.ErrClosed)
	}
	return l.cluster.explain(l.path, l.cluster.retry(ctx, l.confirm))
}

func (l *lock) Unlock(ctx context.Context) error {
	if l.unlocked.Swap(true) {
		return nil
	}
	defer l.session.discard()
	err := l.cluster.retry(ctx, func() error {
		// Another run may hold the lock as soon as one attempt has worked.
		if err := l.confirm(); err != nil {
			return err
		}
		return l.session.Remove(l.path)
	})
	if err != nil && !errors.Is(err, errLockLost) && !isMissing(err) {
		return l.cluster.explain(l.path, err)
	}
	for _, folder := range l.made {
		_ = l.cluster.Remove(ctx, folder)
	}
	return nil
}
