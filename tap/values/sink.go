package values

import (
	"context"
	"errors"
	"iter"
	"sync"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// To replaces a slice with the records, in order if the flow sorts them. A run that fails leaves it as it was.
// T may leave out fields. For a trap, use [BadRecord].
func To[T any](records *[]T) tap.Sink {
	return newSink(records == nil, func() destination[T] { return &slice[T]{target: records} })
}

// ToFunc calls f with each record as it comes, in order if the flow sorts them, and never on two goroutines at once.
// Its error fails the flow. Like standard output, f may have had some records of a run that fails.
func ToFunc[T any](f func(T) error) tap.Sink {
	place := usercode.Of(f)
	return newSink(f == nil, func() destination[T] { return callback[T]{place, f} })
}

// ToSeq is [ToFunc] for a function that ranges over the records once, on a goroutine of its own.
// If it stops early the others are discarded. The sequence also ends if the run fails, which only Run's error tells.
func ToSeq[T any](consume func(records iter.Seq[T]) error) tap.Sink {
	place := usercode.Of(consume)
	return newSink(consume == nil, func() destination[T] { return startConsumer(place, consume) })
}

type sink[T any] struct {
	declared binding.Struct[T]
	isNil    bool
	start    func() destination[T]
}

// destination takes one run's records, from one goroutine at a time.
type destination[T any] interface {
	// Take must not keep the slice.
	Take(ctx context.Context, records []T) error
	// End follows the last records, also of a run that fails.
	End() error
	Commit()
}

func newSink[T any](isNil bool, start func() destination[T]) tap.Sink {
	return &sink[T]{declared: binding.Of[T](), isNil: isNil, start: start}
}

func (*sink[T]) String() string  { return nameOf[T]() }
func (s *sink[T]) Logic() string { return "values " + s.declared.String() }

func (s *sink[T]) ValidateSink() error {
	if s.isNil {
		return errors.New("the sink's slice or function is nil")
	}
	return s.declared.Err()
}

// CheckFields implements [tap.Typed].
func (s *sink[T]) CheckFields(fields tuple.Fields) error {
	_, err := s.declared.Find(fields)
	return err
}

func (s *sink[T]) Stage(_ context.Context, staging tap.Staging) (tap.Output, error) {
	reading, err := s.declared.Find(staging.Fields)
	if err != nil {
		return nil, err
	}
	to := s.start()
	return &output[T]{reading: reading, to: to, end: sync.OnceValue(to.End)}, nil
}

type output[T any] struct {
	reading binding.Reading[T]
	end     func() error

	taking sync.Mutex
	to     destination[T]
	// failure keeps other workers from calling a function that has failed.
	failure error
}

func (o *output[T]) NewWriter() (tap.Writer, error) {
	return &writer[T]{output: o, reader: o.reading.NewReader()}, nil
}

func (o *output[T]) Prepare(context.Context) error { return o.end() }

func (o *output[T]) Commit(context.Context) error {
	o.to.Commit()
	return nil
}

func (o *output[T]) Abort(context.Context) error {
	_ = o.end() // The run has its error already.
	return nil
}

type writer[T any] struct {
	output *output[T]
	reader *binding.Reader[T]
	held   []T
}

func (w *writer[T]) Write(b *tuple.Batch, faults *tuple.Faults) error {
	for row, record := range w.reader.Read(b, faults) {
		if !faults.Has(row) {
			w.held = append(w.held, record)
		}
	}
	return nil
}

func (w *writer[T]) Full() bool { return len(w.held) >= tuple.BatchSize }
func (*writer[T]) Seal() error  { return nil }

func (w *writer[T]) Flush(ctx context.Context) error {
	o := w.output
	o.taking.Lock()
	defer o.taking.Unlock()
	if o.failure == nil && len(w.held) > 0 {
		o.failure = o.to.Take(ctx, w.held)
	}
	w.held = w.held[:0]
	return o.failure
}
