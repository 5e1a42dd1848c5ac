package s3

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

const (
	claimVersion    = 1
	claimLimit      = 64 << 10
	renewalsPerTerm = 6
)

var (
	errLeaseLost = errors.New("the lock was not renewed in time and another run took it, or someone deleted it")
	errContended = errors.New("the lock keeps changing hands: try again")
	errNoLocks   = errors.New("this store ignores conditional writes (If-None-Match), so two runs could spoil each other's output: " +
		"upgrade it, or write elsewhere")
)

// claim is the content of a lock's object.
type claim struct {
	Version int    `json:"version"`
	Holder  string `json:"holder"`
	// Token tells a lease's own claim from all others.
	Token string `json:"token"`
	// Renewals gives each renewal a new ETag.
	Renewals int     `json:"renewals"`
	Seconds  float64 `json:"seconds"`
}

// storedClaim is a claim as it was found. Its version is empty if there was none.
type storedClaim struct {
	claim
	object store.Info
	// left is what remains of its term by the store's clock, so that no two machines' clocks need agree.
	left time.Duration
}

type lease struct {
	bucket       *bucket
	path         string
	stopRenewing context.CancelFunc

	mutex  sync.Mutex
	claim  claim
	object store.Info
}

func (b *bucket) Lock(ctx context.Context, name, holder string) (store.Lock, error) {
	l := &lease{
		bucket: b, path: name,
		claim: claim{Version: claimVersion, Holder: holder, Token: rand.Text(), Seconds: b.leaseTerm.Seconds()},
	}
	if err := retry.Do(ctx, b.leaseTerm/renewalsPerTerm, isContended, func() error { return l.take(ctx) }); err != nil {
		if _, held := errors.AsType[*store.HeldError](err); held {
			return nil, err
		}
		return nil, b.explain(name, err)
	}
	// The object exists now, so a store that checks conditions refuses this.
	if err := l.write(ctx, store.Info{}); !isContended(err) {
		_ = b.delete(context.WithoutCancel(ctx), name)
		if err == nil {
			err = errNoLocks
		}
		return nil, b.explain(name, err)
	}
	ctx, l.stopRenewing = context.WithCancel(context.WithoutCancel(ctx))
	go l.keepRenewing(ctx)
	return l, nil
}

func isContended(err error) bool { return errors.Is(err, errContended) }

func (l *lease) take(ctx context.Context) error {
	found, err := l.read(ctx)
	switch {
	case err != nil:
		return err
	case found.left > 0 && found.Token != l.claim.Token:
		return fmt.Errorf("%w; if that run has died, its lock ends in %s", &store.HeldError{Holder: found.Holder}, found.left.Round(time.Second))
	}
	return l.write(ctx, found.object)
}

func (l *lease) read(ctx context.Context) (found storedClaim, err error) {
	b := l.bucket
	var object *s3.GetObjectOutput
	var content []byte
	err = retry.Do(ctx, 0, func(error) bool { return object != nil }, func() error {
		if object, err = b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: keyOf(l.path)}); err != nil {
			return err
		}
		defer object.Body.Close()
		content, err = io.ReadAll(io.LimitReader(object.Body, claimLimit))
		return err
	})
	if isMissing(err) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	// A claim that cannot be understood still counts, for the usual term.
	found.claim = claim{Holder: "another run", Seconds: b.leaseTerm.Seconds()}
	_ = json.Unmarshal(content, &found.claim)
	found.object = describe(l.path, object.ContentLength, object.ETag)
	now, ok := awsmiddleware.GetServerTime(object.ResultMetadata)
	if !ok {
		now = time.Now()
	}
	// Both times are in whole seconds.
	found.left = time.Duration((found.Seconds+1)*float64(time.Second)) - now.Sub(aws.ToTime(object.LastModified))
	return found, nil
}

// write puts a fresh claim in place of that version of the object, or fails with errContended.
func (l *lease) write(ctx context.Context, over store.Info) error {
	condition := s3.PutObjectInput{IfNoneMatch: aws.String("*")}
	if over.Version != "" {
		condition = s3.PutObjectInput{IfMatch: etagOf(over)}
	}
	l.claim.Renewals++
	content, err := json.Marshal(l.claim)
	if err != nil {
		return err
	}
	object, err := l.bucket.put(ctx, l.path, content, condition)
	switch {
	case isUnmet(err):
		return errContended
	case err == nil:
		l.object = object
	}
	return err
}

// isUnmet reports a conditional request that lost to another.
func isUnmet(err error) bool {
	return statusOf(err) == http.StatusPreconditionFailed || statusOf(err) == http.StatusConflict || isMissing(err)
}

// whileHeld makes a request on the condition that the object is as the lease left it. A write of the lease's own
// can break that condition, if its reply was lost.
func (l *lease) whileHeld(ctx context.Context, request func() error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return retry.Do(ctx, l.bucket.leaseTerm/renewalsPerTerm, isContended, func() error {
		if err := request(); !isContended(err) {
			return err
		}
		found, err := l.read(ctx)
		switch {
		case err != nil:
			return err
		case found.Token != l.claim.Token:
			return errLeaseLost
		}
		l.object = found.object
		return errContended
	})
}

func (l *lease) renew(ctx context.Context) error {
	return l.whileHeld(ctx, func() error { return l.write(ctx, l.object) })
}

func (l *lease) keepRenewing(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(l.bucket.leaseTerm / renewalsPerTerm):
		}
		// A request that hangs must not use up the term.
		attempt, cancel := context.WithTimeout(ctx, l.bucket.leaseTerm/2)
		err := l.renew(attempt)
		if cancel(); errors.Is(err, errLeaseLost) {
			return
		}
	}
}

func (l *lease) Check(ctx context.Context) error { return l.bucket.explain(l.path, l.renew(ctx)) }

func (l *lease) Unlock(ctx context.Context) error {
	l.stopRenewing()
	b := l.bucket
	// Some stores ignore a condition on deleting. After a renewal, the object is this lease's even there.
	err := l.renew(ctx)
	if err == nil {
		err = l.whileHeld(ctx, func() error {
			_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: keyOf(l.path), IfMatch: etagOf(l.object)})
			switch {
			case isUnmet(err):
				return errContended
			case statusOf(err) == http.StatusNotImplemented:
				return b.delete(ctx, l.path)
			}
			return err
		})
	}
	if err != nil && !errors.Is(err, errLeaseLost) {
		return b.explain(l.path, err)
	}
	b.removeHollowAbove(ctx, l.path)
	return nil
}
