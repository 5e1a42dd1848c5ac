package tap

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/commit"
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

func newHistory(batches []commit.Batch, params string) *history {
	h := &history{byPath: map[string][]earlierInput{}, byHash: map[string][]earlierInput{}}
	for _, batch := range batches {
		for _, in := range slices.Concat(batch.Sources...) {
			if in.Hash != "" {
				earlier := earlierInput{Input: in, sameParams: batch.Stamp.Params == params}
				h.byPath[in.Path], h.byHash[in.Hash] = append(h.byPath[in.Path], earlier), append(h.byHash[in.Hash], earlier)
				h.lengths = append(h.lengths, in.Length)
			}
		}
	}
	slices.Sort(h.lengths)
	h.lengths = slices.Compact(h.lengths)
	return h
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
		if starts, err = h.digest(ctx, l.tap, f, &in.Input); err != nil {
			return err
		}
		if in.empty = in.Length == 0 || in.Length <= longestHeader && l.isEmpty(ctx, f); in.empty {
			return nil
		}
	}
	for _, hash := range append(starts, in.Hash) {
		for _, earlier := range h.byHash[hash] {
			if same, err := earlier.mayBeAt(ctx, in.Path); err != nil {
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

// digest sets the length and hash of a file's content. It returns the hashes of earlier inputs that it starts with.
func (h *history) digest(ctx context.Context, t *FileTap, f *file, in *commit.Input) (starts []string, err error) {
	content, err := t.content(ctx, f)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	buffer := chunkBuffers.Get().(*[chunkSize]byte)
	defer chunkBuffers.Put(buffer)
	hash := sha256.New()
	for _, length := range append(slices.Clip(h.lengths), math.MaxInt64) {
		n, err := io.CopyBuffer(hash, io.LimitReader(cancellable{ctx, content}, length-in.Length), buffer[:])
		if err != nil {
			return nil, err
		}
		if in.Length, in.Hash = in.Length+n, hex.EncodeToString(hash.Sum(nil)); in.Length < length {
			break
		}
		if h.byHash[in.Hash] != nil {
			starts = append(starts, in.Hash)
		}
	}
	return starts, nil
}

// mayBeAt reports whether the earlier input can be the file that is now at path.
func (e earlierInput) mayBeAt(ctx context.Context, path string) (bool, error) {
	if e.Path == path {
		return true, nil
	}
	s, location, err := connect(ctx, e.Path)
	if err != nil {
		return false, err
	}
	info, err := s.Stat(ctx, location.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return info.Size != e.Size || info.Version != e.Version, err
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
