package tap

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// fileListing is the files that a source matched.
type fileListing struct {
	tap    *FileTap
	query  Query
	scheme scheme.Scheme
	time   time.Time
	files  []*file
	// sample gives the fields where there are no files to read.
	sample *file
	// found has the fields that the scheme found, once the listing has been opened.
	found tuple.Fields

	// matched has all of the files. Once an incremental source has been narrowed, files has those with new records.
	matched  []*file
	narrowed bool
	// earlier has the fields of the records that earlier runs took, if the scheme needs them.
	earlier tuple.Fields
}

// List implements [Source].
func (t *FileTap) List(ctx context.Context, query Query) (Listing, error) {
	if err := t.ValidateSource(); err != nil {
		return nil, err
	}
	const attempts = 20
	for range attempts {
		l := &fileListing{tap: t, query: query, time: time.Now()}
		if settled, err := l.fill(ctx); err != nil {
			return nil, err
		} else if settled {
			l.matched = l.files
			return l, l.chooseScheme()
		}
	}
	return nil, fmt.Errorf("%s was published anew each time it was listed: run again once its writer has finished", t)
}

// fill finds the files. settled is false if an output was published meanwhile, so that they may be a mix.
func (l *fileListing) fill(ctx context.Context) (settled bool, err error) {
	views, prune := map[store.Location]*view{}, &pruner{tap: l.tap, conditions: l.query.Conditions}
	seen := map[string]bool{}
	var all matches
	var unmatched error
	for _, name := range l.tap.paths {
		found, err := matchPath(ctx, name, views, prune)
		if err != nil {
			return false, err
		}
		if len(found.files) == 0 && len(found.ruledOut) == 0 && found.blank == nil && unmatched == nil {
			unmatched = &noMatchError{path: name}
		}
		for _, f := range found.files {
			if !seen[f.name] {
				seen[f.name], l.files = true, append(l.files, f)
			}
		}
		if all.ruledOut = append(all.ruledOut, found.ruledOut...); found.blank != nil {
			all.blank = found.blank
		}
	}
	if len(l.files) == 0 && unmatched == nil {
		if l.sample, err = l.findSample(ctx, all); err != nil {
			return false, err
		} else if l.sample == nil {
			unmatched = &noMatchError{path: l.tap.String()}
		}
	}
	for _, v := range views {
		if holds, err := v.holds(ctx); !holds {
			return false, err
		}
	}
	return true, unmatched
}

func matchPath(ctx context.Context, name string, views map[store.Location]*view, prune *pruner) (matches, error) {
	if name == standardStream {
		return matches{files: []*file{{name: standardStream, entry: entry{Info: store.Info{Kind: store.Pipe}}}}}, nil
	}
	r, err := findRoot(ctx, name)
	if err != nil {
		return matches{}, err
	}
	top := r.fixed.At("")
	if views[top] == nil {
		views[top] = newView(r.store, top)
	}
	return views[top].match(ctx, r, func(f *folder) bool { return prune.rulesOut(ctx, f) })
}

func (l *fileListing) findSample(ctx context.Context, all matches) (*file, error) {
	for _, least := range []int64{1, 0} {
		sample, err := firstIn(ctx, all.ruledOut, func(f *file) bool { return f.Size >= least })
		if sample != nil || err != nil {
			return sample, err
		}
	}
	if all.blank == nil {
		return nil, nil
	}
	return blankFile(l.tap, all.blank), nil
}

// blankFile stands for the part files that an empty output lacks.
func blankFile(t *FileTap, m *commit.Manifest) *file {
	f := &file{name: t.String() + " (empty)" + m.Extension, manifest: m, blank: true}
	f.Size, f.Version = int64(len(m.Blank)), m.Run
	for _, key := range m.Partition {
		f.keys = append(f.keys, hive.Pair{Key: key, Null: true})
	}
	return f
}

// probed returns the files that give the fields.
func (l *fileListing) probed() []*file {
	if l.sample != nil {
		return []*file{l.sample}
	}
	return l.files
}

func (l *fileListing) chooseScheme() (err error) {
	if l.scheme, err = l.tap.schemeOfPaths(); err == nil {
		return nil
	}
	var names []string
	for _, f := range l.probed() {
		names = append(names, f.name)
	}
	if l.scheme, err = l.tap.schemeOf(names); err != nil {
		return err
	}
	return l.scheme.Validate()
}

func (l *fileListing) String() string { return l.tap.String() }

func (l *fileListing) Fingerprint() string {
	if slices.ContainsFunc(l.files, func(f *file) bool { return f.Kind == store.Pipe }) {
		return ""
	}
	parts := make([]string, 0, 1+3*len(l.probed()))
	parts = append(parts, strconv.Itoa(len(l.files)))
	if l.tap.incremental && !l.narrowed { // Which records it holds is not known yet.
		parts = append(parts, rand.Text())
	}
	for _, f := range l.probed() {
		parts = append(parts, f.name, strconv.FormatInt(f.Size, 10), f.Version+f.span.String())
	}
	return hashOf(parts...)
}

// hashOf differs for any two lists of strings.
func hashOf(parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = append(binary.AppendUvarint(joined, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:])
}
