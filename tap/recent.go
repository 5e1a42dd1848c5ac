package tap

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"time"

	"github.com/weir/weir/tap/store"
)

const (
	// fineTick covers the clocks of file systems that keep fractions of a second, and coarseTick all others.
	fineTick   = 50 * time.Millisecond
	coarseTick = 2 * time.Second
	// cheapToHash is the size up to which a file gets the coarse tick in any case.
	cheapToHash = 1 << 20
)

// isRecent reports whether the file could be written again, after it was listed, and keep its time.
func (l *fileListing) isRecent(f *file) bool {
	if f.Kind != store.File || f.Modified.IsZero() {
		return false
	}
	age := l.time.Sub(f.Modified)
	if f.Size <= cheapToHash {
		return age < coarseTick
	}
	return age.Abs() < fineTick || age.Abs() < coarseTick && f.Modified.Nanosecond() == 0
}

// inputs yields the job's input files.
func (o *outlook) inputs() iter.Seq2[*fileListing, *file] {
	return func(yield func(*fileListing, *file) bool) {
		for _, listing := range o.job.Listings {
			if l, ok := listing.(*fileListing); ok && !slices.Contains(o.followed, l) {
				for _, f := range l.files {
					if !yield(l, f) {
						return
					}
				}
			}
		}
	}
}

// recentHashes hashes the inputs whose times cannot vouch for them. It is called before they are read.
func (o *outlook) recentHashes(ctx context.Context) (hashes map[string]string, err error) {
	hashes = map[string]string{}
	for l, f := range o.inputs() {
		if l.isRecent(f) {
			if hashes[f.name], err = o.hash(ctx, f); err != nil {
				return nil, err
			}
		}
	}
	return hashes, nil
}

// sameContent reports whether the inputs that an earlier run hashed still have those hashes.
func (o *outlook) sameContent(ctx context.Context, hashes map[string]string) (bool, error) {
	if len(hashes) == 0 {
		return true, nil
	}
	for _, f := range o.inputs() {
		if then, hashed := hashes[f.name]; hashed {
			if now, err := o.hash(ctx, f); err != nil || now != then {
				return false, err
			}
		}
	}
	return true, nil
}

func (o *outlook) hash(ctx context.Context, f *file) (string, error) {
	if known, ok := o.hashes[f.name]; ok {
		return known, nil
	}
	stored, err := f.open(ctx)
	if err != nil {
		return "", err
	}
	defer stored.Close()
	hash := sha256.New()
	if _, err := copyChunks(ctx, hash, stored); err != nil {
		return "", err
	}
	o.hashes[f.name] = hex.EncodeToString(hash.Sum(nil))
	return o.hashes[f.name], nil
}

// forgetHashes spares later checks the reading of inputs that have been found unchanged after their tick.
// The job is up to date whether or not that works.
func (o *outlook) forgetHashes(ctx context.Context) {
	for l, f := range o.inputs() {
		if l.isRecent(f) {
			return
		}
	}
	for _, d := range o.destinations {
		if batch, _ := o.sameBatch(ctx, d); batch != nil && len(batch.Stamp.Recent) > 0 {
			batch.Stamp.Recent = nil
			_ = d.Amend(ctx, d.manifest)
		}
	}
}
