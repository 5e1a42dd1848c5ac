package op

import (
	"github.com/weir/weir/internal/binding"
	"github.com/weir/weir/internal/usercode"
	"github.com/weir/weir/tuple"
)

// calls runs a closure on each record of a batch, and collects the bad ones.
type calls[In any] struct {
	*guard
	reader *binding.Reader[In]
	fields tuple.Fields
	// shown are the arguments whose values go in a message.
	shown  []int
	batch  *tuple.Batch
	faults tuple.Faults
}

func newCalls[In any](w Worker, place usercode.Place, arguments tuple.Fields, reading binding.Reading[In]) *calls[In] {
	c := &calls[In]{guard: newGuard(w, place), reader: reading.NewReader(), fields: arguments}
	for _, at := range reading.Positions {
		if !tuple.IsHidden(arguments[at].Name) {
			c.shown = append(c.shown, at)
		}
	}
	return c
}

// run has call make the calls from c.at to the end of some records, for all that the struct can hold.
func (c *calls[In]) run(in *tuple.Batch, out Output, call func(records []In) error, stopped func(row int, err error) error) error {
	c.faults.Reset()
	c.batch = in
	all := c.reader.Read(in, &c.faults)
	placeFaults(c.place, &c.faults)
	allFit := c.faults.Len() == 0
	if err := c.loop(in.Len, func() (err error) {
		if allFit {
			return call(all)
		}
		for err == nil && c.more(in.Len) {
			if c.faults.Has(c.at) {
				c.at++
			} else {
				err = call(all[:c.at+1])
			}
		}
		return err
	}, stopped); err != nil {
		return err
	}
	return out.Reject(&c.faults)
}

func (c *calls[In]) reject(row int, err error) error {
	c.faults.Add(row, withValues(err, c.fields, c.shown, c.batch, row))
	return nil
}

// placeFaults gives the closure's line to the records that its struct could not hold.
func placeFaults(place usercode.Place, faults *tuple.Faults) {
	all := faults.All()
	for i := range all {
		all[i].Err = place.Failed(all[i].Err)
	}
}
