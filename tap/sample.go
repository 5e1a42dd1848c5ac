package tap

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// Sampler is an Input that can say something of its records cheaply, by which the planner orders joins.
type Sampler interface {
	// Sample may be called any number of times, side by side, before Splits. It is nil if nothing can be said.
	Sample(ctx context.Context, used []bool) (*Sample, error)
}

// Sample is what is known of an input without reading all of it.
type Sample struct {
	// Records is about how many it has.
	Records float64
	// Head, if set, has the first of them, with a column for each field in use that could be read.
	Head *tuple.Batch
}

const (
	sampleSplit   = 128 << 10
	sampleSplits  = 4 // the most that are read, to reach sampleEnough
	sampleEnough  = 2 << 10
	sampleLargest = 8 << 10
	// usualPacking is about how many times smaller an archive is than its content.
	usualPacking = 4
)

// Sample reads the start of the largest file, and takes the others to be like it.
func (in *fileInput) Sample(ctx context.Context, used []bool) (*Sample, error) {
	if len(in.files) == 0 {
		return &Sample{}, nil
	}
	if len(in.replays) > 0 {
		return nil, nil
	}
	var total float64
	for _, f := range in.files {
		total += float64(f.Size)
	}
	largest := slices.MaxFunc(in.files, func(a, b *file) int { return cmp.Compare(a.Size, b.Size) })
	described, own := in.described[slices.Index(in.files, largest)], len(in.layout.Fields())
	scan, err := in.layout.NewScan(scheme.Request{Used: used[:own:own], SplitSize: sampleSplit, BatchSize: tuple.BatchSize})
	if err != nil {
		return nil, err
	}
	splits, err := scan.Splits(ctx, described)
	if err != nil {
		return nil, err
	}
	size := float64(described.Size)
	if described.Seek == nil {
		size = usualPacking * float64(largest.Size)
	}
	s := &sampling{head: &tuple.Batch{Columns: make([]*tuple.Column, len(in.fields))}}
	records, err := s.count(ctx, splits, size)
	return &Sample{Records: records * total / float64(max(largest.Size, 1)), Head: s.head}, errors.Join(err, splits.Close())
}

// sampling keeps the first records of a file.
type sampling struct {
	head  *tuple.Batch
	arena tuple.Arena
	seen  int
	// counted is true if the number of records is known, so that a split need not be read to its end.
	counted bool
}

var errSampled = errors.New("the sample is complete")

// count returns about how many records a file has, given the size of its content.
func (s *sampling) count(ctx context.Context, splits scheme.Splits, size float64) (float64, error) {
	stated, isCounted := splits.(scheme.Counted)
	s.counted = isCounted
	for read := 0; ; read++ {
		split, err := splits.Next(ctx)
		enough := read == sampleSplits || s.seen >= sampleEnough
		if err == nil && !enough {
			err = split.Read(ctx, s)
		}
		switch {
		case errors.Is(err, io.EOF):
			return float64(s.seen), nil
		case isCounted && (errors.Is(err, errSampled) || err == nil && enough):
			return float64(stated.Records()), nil
		case err != nil:
			return 0, err
		case enough:
			return float64(s.seen) * max(size/float64(read*sampleSplit), 1), nil
		}
	}
}

func (s *sampling) Batch(b *tuple.Batch) error {
	s.seen += b.Len
	start, more := s.head.Len, min(b.Len, sampleLargest-s.head.Len)
	s.head.Len += more
	for i, from := range b.Columns {
		if from == nil {
			continue
		}
		if s.head.Columns[i] == nil {
			s.head.Columns[i] = tuple.NewColumn(from.Type)
		}
		s.head.Columns[i].SetLen(start + more)
		for row := range more {
			s.head.Columns[i].KeepRow(start+row, from, row, &s.arena)
		}
	}
	if s.counted && s.head.Len == sampleLargest {
		return errSampled
	}
	return nil
}

func (*sampling) Reject(tuple.Place, string, error) error { return nil }
func (*sampling) Count(string, int64)                     {}
