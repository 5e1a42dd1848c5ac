package op

import (
	"context"
	"errors"
	"iter"
	"slices"
	"unsafe"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// Records are the records of a group, or of one side of it, in the order of any secondary sort.
// There may be more than fit in memory. They can be ranged over until the closure that got them returns.
type Records[T any] struct {
	side *side[T]
	turn uint64
}

// Len returns the number of records.
func (r Records[T]) Len() int { return r.current().count() }

// All yields the records. It can be ranged over many times, also inside itself. A record can be kept, but what it
// points to should not be changed, as another range may or may not see that.
func (r Records[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) { r.current().each(yield) }
}

var errStaleRecords = errors.New("a group's Records were used after its closure had returned: keep the records themselves")

func (r Records[T]) current() *side[T] {
	if r.side == nil || r.side.turn != r.turn {
		panic(Fatal(errStaleRecords))
	}
	return r.side
}

// anyRecords is a *Records of any type.
type anyRecords interface {
	declared() (fields string, err error)
	find(v view) ([]int, error)
	// start returns a side that keeps the receiver showing its current group.
	start(w Worker, place usercode.Place, v view) anySide
}

func (*Records[T]) declared() (string, error) {
	in := binding.Of[T]()
	return in.String(), in.Err()
}

func (*Records[T]) find(v view) ([]int, error) {
	reading, err := binding.Of[T]().Find(v.fields)
	return reading.Positions, err
}

func (r *Records[T]) start(w Worker, place usercode.Place, v view) anySide {
	reading, _ := binding.Of[T]().Find(v.fields)
	return &side[T]{
		view: v, worker: w, place: place, shown: r, reader: reading.NewReader(),
		batch: tuple.NewBatch(v.fields, v.used), input: tuple.Batch{Columns: make([]*tuple.Column, len(v.fields))},
	}
}

// view is the part of a buffer's input that one side sees.
type view struct {
	fields tuple.Fields
	used   []bool
	// positions has the place of each field in the buffer's input.
	positions []int
}

// anySide is a side of any type.
type anySide interface {
	// load takes the side's rows of the next batch, and rejects those that its struct cannot hold.
	load(b *tuple.Batch, rows []int32, out BufferOutput) error
	// show makes the next group current. It ends before that row of the batch. It returns the number of records.
	show(end int) int
	// hold keeps the rest of the batch, whose group goes on.
	hold() error
	// failure is what kept records from being read.
	failure() error
}

type side[T any] struct {
	view
	worker Worker
	place  usercode.Place
	shown  *Records[T]
	turn   uint64
	reader *binding.Reader[T]
	// spare readers serve ranges over the spool, which may nest.
	spare  []*binding.Reader[T]
	err    error
	faults tuple.Faults

	// batch has the side's good records of the latest batch. Those not yet in a group are next, from nextRows.
	input     tuple.Batch
	batch     *tuple.Batch
	batchSize int64
	next      []T
	nextRows  []int32

	// A group's records are held, then spooled, then last.
	held, last []T
	heldSize   int64
	spool      Spool
	spooled    int
	isShown    bool
}

// mostHeld is how many bytes of a group stay Go values, so that ranging over a small one costs nothing.
const mostHeld = 256 << 10

func (s *side[T]) load(b *tuple.Batch, rows []int32, out BufferOutput) error {
	s.input.Columns = b.Pick(s.input.Columns, s.positions)
	for {
		s.faults.Reset()
		s.batch.Gather(&s.input, rows)
		before := s.reader.Copied()
		s.next, s.nextRows = s.reader.Read(s.batch, &s.faults), rows
		if s.batchSize = s.reader.Copied() - before; s.faults.Len() == 0 {
			return nil
		}
		placeFaults(s.place, &s.faults)
		if err := out.Reject(s.fields, s.batch, &s.faults); err != nil {
			return err
		}
		good := s.faults.Good(nil, len(rows))
		for i, at := range good {
			good[i] = rows[at]
		}
		rows = good
	}
}

func (s *side[T]) show(end int) int {
	s.endGroup()
	n := 0
	for n < len(s.nextRows) && int(s.nextRows[n]) < end {
		n++
	}
	s.last, s.next, s.nextRows = s.next[:n], s.next[n:], s.nextRows[n:]
	*s.shown, s.isShown = Records[T]{s, s.turn}, true
	return s.count()
}

func (s *side[T]) endGroup() {
	if !s.isShown {
		return
	}
	if s.spooled > 0 {
		s.spool.Reset()
	}
	s.turn++
	s.held, s.last, s.heldSize, s.spooled, s.isShown = s.held[:0], nil, 0, 0, false
}

func (s *side[T]) hold() error {
	s.endGroup()
	rest := s.next
	if s.next, s.nextRows = nil, nil; len(rest) == 0 {
		return nil
	}
	size := int64(len(rest)) * (1 + int64(unsafe.Sizeof(rest[0])) + s.batchSize/int64(s.batch.Len))
	if s.heldSize += size; s.heldSize <= mostHeld {
		s.held = append(s.held, rest...)
		return nil
	}
	if s.spool == nil {
		s.spool = s.worker.NewSpool(s.fields, s.used)
	}
	s.spooled += len(rest)
	part := tuple.NewBatch(s.fields, s.used)
	part.View(s.batch, s.batch.Len-len(rest), s.batch.Len)
	return s.spool.Add(part)
}

func (s *side[T]) count() int     { return len(s.held) + s.spooled + len(s.last) }
func (s *side[T]) failure() error { return s.err }

func (s *side[T]) each(yield func(T) bool) {
	if yieldAll(s.held, yield) && (s.spooled == 0 || s.eachSpooled(yield)) {
		yieldAll(s.last, yield)
	}
}

func yieldAll[T any](records []T, yield func(T) bool) bool {
	for i := range records {
		if !yield(records[i]) {
			return false
		}
	}
	return true
}

// eachSpooled pulls the spool's batches. Were yield handed to the spool, every range's body would go on the heap.
func (s *side[T]) eachSpooled(yield func(T) bool) bool {
	next, stop := iter.Pull(s.readSpool)
	defer stop()
	for records, more := next(); more; records, more = next() {
		if !yieldAll(records, yield) {
			return false
		}
	}
	return s.err == nil
}

var errEnough = errors.New("no more records are wanted")

func (s *side[T]) readSpool(yield func([]T) bool) {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, s.reader.NewReader())
	}
	reader := s.spare[0]
	s.spare = slices.Delete(s.spare, 0, 1)
	var faults tuple.Faults // Only good records were spooled.
	err := s.spool.Read(func(b *tuple.Batch) error {
		if !yield(reader.Read(b, &faults)) {
			return errEnough
		}
		return context.Cause(s.worker.Context())
	})
	if s.spare = append(s.spare, reader); err != nil && !errors.Is(err, errEnough) {
		s.err = err
	}
}
