package oracle

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/weir/weir/expr"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// recordBytes is the size that a record counts as in a split.
const recordBytes = 16

// memorySource does all that a reader may: it skips records by comparisons, leaves junk under nulls, and overwrites
// its strings after each batch.
type memorySource struct {
	source    Source
	misinform uint64
}

func (m memorySource) String() string                                       { return m.source.Name }
func (memorySource) Logic() string                                          { return "memory" }
func (memorySource) ValidateSource() error                                  { return nil }
func (m memorySource) List(context.Context, tap.Query) (tap.Listing, error) { return m, nil }
func (memorySource) Fingerprint() string                                    { return "" }
func (m memorySource) Open(context.Context) (tap.Input, error)              { return m, nil }
func (m memorySource) Fields() tuple.Fields                                 { return m.source.Fields }
func (memorySource) Close() error                                           { return nil }

func (m memorySource) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	s := &splits{Source: m.source, request: request, size: 1000, used: m.Fields().Pick(tuple.Marked(request.Used)).Names()}
	if request.SplitSize > 0 {
		s.size = max(1, int(request.SplitSize/recordBytes))
	}
	return s, nil
}

// Sample is true unless the source is to misinform.
func (m memorySource) Sample(_ context.Context, used []bool) (*tap.Sample, error) {
	names := m.Fields().Pick(tuple.Marked(used)).Names()
	good := filtered(m.source.Records, func(r Record) bool { return isReadable(r, names) })
	sample := &tap.Sample{Records: float64(len(good)), Head: tuple.NewBatch(m.Fields(), used)}
	fill(sample.Head, m.Fields(), good)
	if m.misinform == 0 {
		return sample, nil
	}
	r := random{rand.New(rand.NewPCG(m.misinform, xxhash.Sum64String(m.source.Name)))}
	if sample.Records = math.Pow(10, 9*r.Float64()); r.chance(30) {
		sample.Head = nil
	}
	if r.chance(3) {
		return nil, errors.New("there are no statistics")
	}
	return sample, nil
}

// fill sets a batch to some records, and returns the memory of its strings.
func fill(b *tuple.Batch, fields tuple.Fields, records []Record) (lent [][]byte) {
	b.Reset(len(records))
	for i, c := range b.Columns {
		for row := 0; c != nil && row < len(records); row++ {
			lent = append(lent, store(c, row, records[row][fields[i].Name]))
		}
	}
	return lent
}

type splits struct {
	Source
	request scheme.Request
	used    []string
	size    int
	taken   atomic.Int64
}

func (s *splits) Next(context.Context) (scheme.Split, error) {
	start := int(s.taken.Add(1)-1) * s.size
	if start >= len(s.Records) {
		return nil, io.EOF
	}
	return split{s, start, min(start+s.size, len(s.Records))}, nil
}

func (*splits) Close() error { return nil }

type split struct {
	*splits
	start, end int
}

func (s split) Read(_ context.Context, out scheme.Receiver) error {
	var good []Record
	for i := s.start; i < s.end; i++ {
		r := s.Records[i]
		if !isReadable(r, s.used) {
			if err := out.Reject(tuple.Place{File: s.Name, Line: int64(i + 1)}, "raw text", errors.New("it is unreadable")); err != nil {
				return err
			}
		} else if !slices.ContainsFunc(s.request.Comparisons, func(c expr.Comparison) bool { return s.fails(r, c) }) {
			good = append(good, r)
		}
	}
	b := tuple.NewBatch(s.Fields, s.request.Used)
	for records := range slices.Chunk(good, s.request.BatchSize) {
		lent := fill(b, s.Fields, records)
		if err := out.Batch(b); err != nil {
			return err
		}
		for _, text := range lent {
			for i := range text {
				text[i] = '#'
			}
		}
	}
	return nil
}

func (s split) fails(r Record, c expr.Comparison) bool {
	v := r[s.Fields[c.Field].Name]
	form := [...]string{"%s == %s", "%s != %s", "%s < %s", "%s <= %s", "%s > %s", "%s >= %s"}[c.Relation]
	return v == nil || !relations[form][compare(v, load(c.Value, 0))+1]
}

// store sets a row of a column, and returns the memory of a string.
func store(c *tuple.Column, row int, v Value) (lent []byte) {
	if v == nil {
		c.SetNull(row)
		v = ordinary(c.Type, row+1)
	}
	switch v := v.(type) {
	case int64:
		c.Ints[row] = v
	case Date:
		c.Ints[row] = int64(v)
	case Time:
		c.Ints[row] = int64(v)
	case float64:
		c.Floats[row] = v
	case bool:
		c.Bools[row] = v
	case Decimal:
		c.Decimals[row], _ = tuple.Int128OfBig(v.Digits)
	case Bytes:
		lent = []byte(v)
		c.Strings[row] = tuple.View(lent)
	default:
		lent = []byte(toText(v))
		c.Strings[row] = tuple.View(lent)
	}
	return lent
}
