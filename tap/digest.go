package tap

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math"

	"github.com/weir/weir/tap/internal/commit"
)

const (
	// sampleSize is how much of each end of a file goes into its sample.
	sampleSize = 4 << 10
	// midwayStep is the distance between the places at which a hash can be resumed.
	midwayStep = 64 << 10
	// alwaysRehashed is the size up to which a file that has grown is hashed from its start.
	alwaysRehashed = 16 << 20
)

// digest describes a file's unpacked content.
type digest struct {
	length int64
	hash   string
	// starts has the hash of each start of the content that was asked for.
	starts []string
	// midway is set for a large file that can be read from the middle.
	midway commit.Midway
}

// digesting says which part of a file to hash. The zero value is all of it.
type digesting struct {
	// from stands for the content before it.
	from commit.Midway
	// limit is where to stop, unless it is 0.
	limit int64
	// lengths are those of the starts to hash, in order.
	lengths []int64
}

// digest reads a file once, however many of its starts are asked for.
func (t *FileTap) digest(ctx context.Context, f *file, part digesting) (d digest, err error) {
	sum, err := resumeHash(part.from)
	if err != nil {
		return d, fmt.Errorf("%s: %w", f.name, err)
	}
	content, err := t.content(ctx, f)
	if err != nil {
		return d, err
	}
	defer func() { err = cmp.Or(content.Close(), err) }()
	end, midway := cmp.Or(part.limit, math.MaxInt64), int64(-1)
	var rest io.Reader = content
	if stored, seekable := content.(*snapshot); seekable {
		if end = min(end, f.Size); end > alwaysRehashed {
			midway = (end/midwayStep - 1) * midwayStep
		}
		if d.length, d.midway = part.from.Offset, part.from; d.length > 0 {
			rest = io.NewSectionReader(stored, d.length, end-d.length)
		}
	}
	check := checksum(part.from.Checksum)
	for lengths := part.lengths; ; {
		for ; len(lengths) > 0 && lengths[0] <= d.length; lengths = lengths[1:] {
			if lengths[0] == d.length {
				d.starts = append(d.starts, hex.EncodeToString(sum.Sum(nil)))
			}
		}
		stop := end
		if len(lengths) > 0 {
			stop = min(stop, lengths[0])
		}
		var to io.Writer = sum
		if midway > d.length {
			stop, to = min(stop, midway), io.MultiWriter(sum, &check)
		}
		n, err := copyChunks(ctx, to, io.LimitReader(rest, stop-d.length))
		if d.length += n; n == 0 || err != nil {
			d.hash = hex.EncodeToString(sum.Sum(nil))
			return d, err
		}
		if d.length == midway {
			state, _ := sum.MarshalBinary() // SHA-256 never fails to.
			d.midway = commit.Midway{Offset: midway, State: hex.EncodeToString(state), Checksum: uint32(check)}
		}
	}
}

// checksum is a CRC-32C that can go on from an earlier value.
type checksum uint32

func (c *checksum) Write(p []byte) (int, error) {
	*c = checksum(crc32.Update(uint32(*c), crc32.MakeTable(crc32.Castagnoli), p))
	return len(p), nil
}

// reaches reports whether the file still begins with the bytes that a midway stands for.
func (f *file) reaches(ctx context.Context, midway commit.Midway) (bool, error) {
	stored, err := f.open(ctx)
	if err != nil {
		return false, err
	}
	var check checksum
	_, err = copyChunks(ctx, &check, io.LimitReader(stored, midway.Offset))
	return uint32(check) == midway.Checksum, cmp.Or(err, stored.reader.Close())
}

type resumableHash interface {
	hash.Hash
	MarshalBinary() ([]byte, error)
	UnmarshalBinary(state []byte) error
}

func resumeHash(from commit.Midway) (resumableHash, error) {
	sum := sha256.New().(resumableHash)
	if from.Offset == 0 {
		return sum, nil
	}
	state, err := hex.DecodeString(from.State)
	if err != nil || sum.UnmarshalBinary(state) != nil {
		return nil, commit.ErrDamaged
	}
	return sum, nil
}

// sample hashes both ends of the file's first size bytes, as they are stored.
func (f *file) sample(ctx context.Context, size int64) (string, error) {
	stored, err := f.open(ctx)
	if err != nil {
		return "", err
	}
	sample, err := stored.sample(size)
	return sample, cmp.Or(err, stored.reader.Close())
}

func (s *snapshot) sample(size int64) (string, error) {
	ends := make([]byte, min(size, 2*sampleSize))
	head, tail := ends, ends[:0]
	if size > 2*sampleSize {
		head, tail = ends[:sampleSize], ends[sampleSize:]
	}
	read := func(p []byte, offset int64) error {
		if len(p) == 0 {
			return nil
		}
		if n, err := s.ReadAt(p, offset); n < len(p) {
			return err
		}
		return nil
	}
	if err := cmp.Or(read(head, 0), read(tail, size-sampleSize)); err != nil {
		return "", err
	}
	sum := sha256.Sum256(ends)
	return hex.EncodeToString(sum[:16]), nil
}
