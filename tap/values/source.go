// Package values has taps for the program's own Go values: slices and sequences of structs.
//
// A struct's members name the fields, as they do for a closure. A flow with one of these taps is never up to date.
package values

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"reflect"
	"sync"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// From reads a slice of structs, which must not change during a run.
func From[T any](records []T) tap.Source {
	return &source[T]{declared: binding.Of[T](), slice: records, records: func(yield func(T, error) bool) {
		for i := 0; i < len(records) && yield(records[i], nil); i++ {
		}
	}}
}

// FromSeq reads a sequence of structs, of any length. Each run ranges over it once.
func FromSeq[T any](records iter.Seq[T]) tap.Source {
	s := &source[T]{declared: binding.Of[T](), place: usercode.Of(records)}
	if records != nil {
		s.records = func(yield func(T, error) bool) { records(func(record T) bool { return yield(record, nil) }) }
	}
	return s
}

// FromSeq2 is [FromSeq] for a sequence that can fail. Its first error fails the flow.
func FromSeq2[T any](records iter.Seq2[T, error]) tap.Source {
	return &source[T]{declared: binding.Of[T](), place: usercode.Of(records), records: records}
}

// source is its own Listing and Input, as it has nothing to list or open.
type source[T any] struct {
	declared binding.Struct[T]
	place    usercode.Place
	records  iter.Seq2[T, error]
	// slice is nil for a sequence, which cannot be looked at beforehand.
	slice []T
}

func nameOf[T any]() string { return cmp.Or(reflect.TypeFor[T]().Name(), "struct") + " values" }

func (*source[T]) String() string  { return nameOf[T]() }
func (s *source[T]) Logic() string { return "values " + s.declared.String() }

func (s *source[T]) ValidateSource() error {
	if s.records == nil {
		return errors.New("the sequence is nil")
	}
	_, err := s.declared.Results(nil)
	return err
}

func (s *source[T]) List(context.Context, tap.Query) (tap.Listing, error) {
	return s, s.ValidateSource()
}
func (*source[T]) Fingerprint() string                       { return "" }
func (s *source[T]) Open(context.Context) (tap.Input, error) { return s, nil }
func (*source[T]) Close() error                              { return nil }

func (s *source[T]) Fields() tuple.Fields {
	fields, _ := s.declared.Results(nil)
	return fields
}

func (s *source[T]) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	all := &splits[T]{source: s, size: request.BatchSize}
	all.spare.New = func() any { return &split[T]{of: all, writer: s.declared.NewWriter(request.Used)} }
	all.next, all.stop = iter.Pull2(all.cut)
	return all, nil
}

// Sample implements [tap.Sampler].
func (s *source[T]) Sample(_ context.Context, used []bool) (*tap.Sample, error) {
	if s.slice == nil {
		return nil, nil
	}
	writer := s.declared.NewWriter(used)
	for _, record := range s.slice[:min(len(s.slice), 4*tuple.BatchSize)] {
		_ = writer.Add(record) // The run will report a bad one.
	}
	return &tap.Sample{Records: float64(len(s.slice)), Head: writer.Batch()}, nil
}

// splits cuts the sequence into a split for each batch, so that all workers share the steps after it.
type splits[T any] struct {
	source *source[T]
	size   int
	spare  sync.Pool

	pulling sync.Mutex
	next    func() (*split[T], error, bool)
	stop    func()
}

func (s *splits[T]) cut(yield func(*split[T], error) bool) {
	var current *split[T]
	wanted := true
	err := s.source.place.Call(func() error {
		var number int64
		for record, err := range s.source.records {
			if err != nil {
				return err
			}
			if number++; current == nil {
				current = s.spare.Get().(*split[T])
			}
			if current.add(record, number); len(current.numbers)+len(current.bad) == s.size {
				if wanted, current = yield(current, nil), nil; !wanted {
					break
				}
			}
		}
		return nil
	})
	if wanted && (current != nil || err != nil) {
		yield(current, err)
	}
}

func (s *splits[T]) Next(ctx context.Context) (scheme.Split, error) {
	s.pulling.Lock()
	defer s.pulling.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	next, err, found := s.next()
	if !found {
		return nil, io.EOF
	}
	if err != nil {
		return nil, err
	}
	return next, nil
}

func (s *splits[T]) Close() error {
	s.stop()
	return nil
}

type split[T any] struct {
	of     *splits[T]
	writer *binding.Writer[T]
	// numbers has each good record's place in the sequence, from 1.
	numbers []int64
	bad     []badValue
}

type badValue struct {
	number int64
	shown  string
	err    error
}

func (s *split[T]) add(record T, number int64) {
	if err := s.writer.Add(record); err != nil {
		s.bad = append(s.bad, badValue{number, s.of.source.declared.Describe(record), err})
	} else {
		s.numbers = append(s.numbers, number)
	}
}

func (s *split[T]) Locate(row int) tuple.Place {
	return tuple.Place{File: nameOf[T](), Line: s.numbers[row]}
}

func (s *split[T]) Read(_ context.Context, out scheme.Receiver) (err error) {
	for _, bad := range s.bad {
		if err := out.Reject(tuple.Place{File: nameOf[T](), Line: bad.number}, bad.shown, bad.err); err != nil {
			return err
		}
	}
	if b := s.writer.Batch(); b.Len > 0 {
		b.Origin = s
		err = out.Batch(b)
	}
	s.writer.Truncate(0)
	s.numbers, s.bad = s.numbers[:0], nil
	s.of.spare.Put(s)
	return err
}
