package op

import (
	"cmp"

	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/tuple"
)

// outbox holds back what a closure emits until its call has succeeded: in memory, or in a spool if that is much.
type outbox[Out any] struct {
	// send passes on some results, each with the number of the call that emitted it.
	send   func(results *tuple.Batch, calls []int32) error
	reject func(call int, err error) error

	worker Worker
	fields tuple.Fields
	used   []bool
	// The records are those in spool and then those in writer.
	spool   Spool
	spooled int
	writer  *binding.Writer[Out]
	// calls has the call of each of the first records. Any after those are the current call's.
	calls []int32
	// failure is the first thing to go wrong in the current call's emits.
	failure error
}

func newOutbox[Out any](w Worker, out binding.Struct[Out], fields tuple.Fields, used []bool, reject func(int, error) error) *outbox[Out] {
	return &outbox[Out]{worker: w, fields: fields, used: used, writer: out.NewWriter(used), reject: reject}
}

func (o *outbox[Out]) emit(record Out) {
	if o.failure != nil {
		return
	}
	if o.failure = o.writer.Add(record); o.writer.Len() >= 4*tuple.BatchSize {
		o.failure = Fatal(cmp.Or(o.worker.Context().Err(), o.spill()))
	}
}

func (o *outbox[Out]) spill() error {
	if o.spool == nil {
		o.spool = o.worker.NewSpool(o.fields, o.used)
	}
	o.spooled += o.writer.Len()
	defer o.writer.Truncate(0)
	return o.spool.Add(o.writer.Batch())
}

// end takes the error that a call returned, and gives the one for its guard.
func (o *outbox[Out]) end(call int, err error) error {
	if o.failure != nil {
		return o.failure
	}
	if err != nil {
		return err
	}
	if o.spooled > 0 {
		return errPause
	}
	for len(o.calls) < o.writer.Len() {
		o.calls = append(o.calls, int32(call))
	}
	if len(o.calls) >= tuple.BatchSize {
		return errPause
	}
	return nil
}

// stopped is for a guard's each.
func (o *outbox[Out]) stopped(call int, err error) error {
	succeeded := err == errPause
	if o.failure = nil; !succeeded {
		if err := o.reject(call, err); err != nil {
			return err
		}
	}
	switch {
	case o.spooled > 0:
		return o.drain(call, succeeded)
	case succeeded:
		return o.flush()
	}
	o.writer.Truncate(len(o.calls))
	return nil
}

// flush sends what is held, between calls.
func (o *outbox[Out]) flush() (err error) {
	if len(o.calls) > 0 {
		err = o.send(o.writer.Batch(), o.calls)
	}
	o.calls = o.calls[:0]
	o.writer.Truncate(0)
	return err
}

// drain sends the earlier calls' records from the spool, and the last call's if it succeeded.
func (o *outbox[Out]) drain(last int, succeeded bool) error {
	if err := o.spill(); err != nil {
		return err
	}
	earlier, part := o.calls, tuple.NewBatch(o.fields, o.used)
	var calls []int32
	err := o.spool.Read(func(b *tuple.Batch) error {
		calls = append(calls[:0], earlier[:min(b.Len, len(earlier))]...)
		earlier = earlier[len(calls):]
		for succeeded && len(calls) < b.Len {
			calls = append(calls, int32(last))
		}
		if len(calls) == 0 {
			return nil
		}
		part.View(b, 0, len(calls))
		return o.send(part, calls)
	})
	o.spool.Reset()
	o.spooled, o.calls = 0, o.calls[:0]
	return err
}
