package tap

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tuple"
)

// longestHeader is the size up to which a file is read to see whether it has any records.
const longestHeader = 64 << 10

// history is all that an append sink has had.
type history struct {
	byPath, byHash map[string][]earlierInput
	// lengths has each length of content, in order.
	lengths []int64
}

type earlierInput struct {
	commit.Input
	sameParams bool
}

func newHistory(d *destination, params string) *history {
	h := &history{byPath: map[string][]earlierInput{}, byHash: map[string][]earlierInput{}}
	for _, batch := range d.batches() {
		for _, in := range slices.Concat(batch.Sources...) {
			h.add(earlierInput{Input: in, sameParams: batch.Stamp.Params == params})
		}
	}
	if d.manifest != nil && d.manifest.Ledger != nil {
		for _, f := range d.manifest.Ledger.Files {
			// The hash of a file with a record left in it is not that of its whole content.
			if f.Recent = f.Recent || f.Waiting; f.Next.Offset > 0 || h.byHash[f.Hash] == nil {
				h.add(earlierInput{Input: f.Input, sameParams: true})
			}
		}
	}
	slices.Sort(h.lengths)
	h.lengths = slices.Compact(h.lengths)
	return h
}

func (h *history) add(in earlierInput) {
	if in.Hash != "" {
		h.byPath[in.Path], h.byHash[in.Hash] = append(h.byPath[in.Path], in), append(h.byHash[in.Hash], in)
		h.lengths = append(h.lengths, in.Length)
	}
}

// recogniseFile takes a file for an earlier one if it begins with all of that one's content, and that one has
// since changed or gone. Beside an original that is still in place, a copy is new data.
func (h *history) recogniseFile(ctx context.Context, l *fileListing, f *file, in *recognised) error {
	resolved, err := f.resolve(ctx)
	if err != nil {
		return err
	}
	in.Input = commit.Input{Path: resolved.String(), Size: f.Size, Version: f.Version, Recent: l.isRecent(f)}
	for _, earlier := range h.byPath[in.Path] {
		if earlier.Size == f.Size && earlier.Version == f.Version && !earlier.Recent {
			in.Length, in.Hash = earlier.Length, earlier.Hash
		}
	}
	var starts []string
	if in.Hash == "" {
		whole, err := l.tap.digest(ctx, f, digesting{lengths: h.lengths})
		if err != nil {
			return err
		}
		in.Length, in.Hash, starts = whole.length, whole.hash, whole.starts
		if in.empty = in.Length == 0 || in.Length <= longestHeader && l.isEmpty(ctx, f); in.empty {
			return nil
		}
	}
	for _, hash := range append(starts, in.Hash) {
		for _, earlier := range h.byHash[hash] {
			if f.wasAddedAfter(earlier.Path) {
				continue
			}
			if same, err := mayBeAt(ctx, earlier.Input, in.Path); err != nil {
				return err
			} else if same && hash == in.Hash {
				in.added, in.grown, in.sameParams = true, false, in.sameParams || earlier.sameParams
			} else if same {
				in.grown = true
			}
		}
	}
	return nil
}

// mayBeAt reports whether an earlier input can be the file that is now at path.
func mayBeAt(ctx context.Context, earlier commit.Input, path string) (bool, error) {
	if earlier.Path == path {
		return true, nil
	}
	info, err := stat(ctx, earlier.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return info.Size != earlier.Size || info.Version != earlier.Version, err
}

func stat(ctx context.Context, name string) (store.Info, error) {
	s, location, err := store.Connect(ctx, name)
	if err != nil {
		return store.Info{}, err
	}
	return s.Stat(ctx, location.Path)
}

// isEmpty reports whether a file can be read to its end without meeting a record.
func (l *fileListing) isEmpty(ctx context.Context, f *file) bool {
	input, err := (&fileListing{tap: l.tap, scheme: l.scheme, files: []*file{f}}).Open(ctx)
	if err != nil {
		return false
	}
	defer input.Close()
	splits, err := input.Splits(ctx, scheme.Request{Used: make([]bool, len(input.Fields())), SplitSize: f.Size, BatchSize: 1})
	if err != nil {
		return false
	}
	defer splits.Close()
	for {
		split, err := splits.Next(ctx)
		if err != nil {
			return err == io.EOF
		}
		if split.Read(ctx, noRecords{}) != nil {
			return false
		}
	}
}

// noRecords stops at the first record.
type noRecords struct{}

var errRecord = errors.New("there is a record")

func (noRecords) Reject(tuple.Place, string, error) error { return errRecord }
func (noRecords) Count(string, int64)                     {}

func (noRecords) Batch(b *tuple.Batch) error {
	if b.Len > 0 {
		return errRecord
	}
	return nil
}
