package op

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

const (
	// mostHeldValues is how many values of one group stay in memory. The rest go to a spool of its own.
	mostHeldValues = 1 << 17
	leastRoom      = 4
)

// quantiles keeps each group's values in no order, as [sortkey.FloatOrder] gives them, and selects among them at the end.
// A state travels as the bytes of its values.
type quantiles struct {
	w    Worker
	each []float64
	held []uint64
	// spools has those in use first.
	spools      []Spool
	spoolsInUse int
	converted   []float64
	selector    selector
}

// collection is a state of quantiles.
type collection struct {
	// start and count locate the values in held, which have room up to the next power of two.
	start, count uint64
	// spool is the number, from 1, of the spool with the earlier values.
	spool uint64
}

func collectionAt(states States, i int) *collection {
	return (*collection)(unsafe.Pointer(stateOf[[3]uint64](states.Words, states.At[i])))
}

func bindQuantiles(arguments tuple.Fields, each []float64) (Fold, error) {
	return Fold{
		Results: slices.Repeat([]tuple.Type{tuple.Float}, len(each)), Words: 3, Grows: true, Partials: []tuple.Type{tuple.Bytes},
		Start: func(w Worker) Accumulator { return &quantiles{w: w, each: each} },
	}, needNumber(arguments[0])
}

func (a *quantiles) Add(states States, arguments []*tuple.Column) error {
	for i, v := range asFloats(&a.converted, arguments[0]) {
		if arguments[0].IsNull(i) {
			continue
		}
		c := collectionAt(states, i)
		if c.count&(c.count-1) == 0 {
			if err := a.makeRoom(c, 1); err != nil {
				return err
			}
		}
		a.held[c.start+c.count] = sortkey.FloatOrder(v)
		c.count++
	}
	return nil
}

func (a *quantiles) Merge(states States, partials []*tuple.Column) error {
	for i, values := range partials[0].Strings {
		for c := collectionAt(states, i); values != ""; {
			more := min(uint64(len(values)/8), mostHeldValues)
			if err := a.makeRoom(c, more); err != nil {
				return err
			}
			values = values[copy(bytesOf(a.held[c.start+c.count:][:more]), values):]
			c.count += more
		}
	}
	return nil
}

func roomFor(count uint64) uint64 {
	if count == 0 {
		return 0
	}
	return max(leastRoom, uint64(1)<<bits.Len64(count-1))
}

func (a *quantiles) makeRoom(c *collection, more uint64) error {
	had := roomFor(c.count)
	if c.spool != 0 {
		had = max(had, mostHeldValues)
	}
	if c.count+more > had && had >= mostHeldValues {
		if err := a.moveToSpool(c); err != nil {
			return err
		}
	}
	if c.count+more <= had {
		return nil
	}
	start := len(a.held)
	a.held = tuple.Resize(a.held, start+int(roomFor(c.count+more)))
	copy(a.held[start:], a.values(c))
	c.start = uint64(start)
	return nil
}

func (a *quantiles) moveToSpool(c *collection) error {
	if c.spool == 0 {
		if a.spoolsInUse++; a.spoolsInUse > len(a.spools) {
			a.spools = append(a.spools, a.w.NewSpool(tuple.Fields{{Type: tuple.Bytes}}, nil))
		}
		c.spool = uint64(a.spoolsInUse)
	}
	values := &tuple.Column{Type: tuple.Bytes, Strings: []string{tuple.View(bytesOf(a.values(c)))}}
	c.count = 0
	return a.spools[c.spool-1].Add(&tuple.Batch{Len: 1, Columns: []*tuple.Column{values}})
}

func (a *quantiles) values(c *collection) []uint64 { return a.held[c.start:][:c.count] }

// spooledValues passes all values of a state that has a spool to each, some at a time.
func (a *quantiles) spooledValues(c *collection) valuePasses {
	var aligned []uint64
	return func(each func([]uint64)) error {
		each(a.values(c))
		return a.spools[c.spool-1].Read(func(b *tuple.Batch) error {
			for _, values := range b.Columns[0].Strings {
				aligned = tuple.Resize(aligned, len(values)/8)
				copy(bytesOf(aligned), values)
				each(aligned)
			}
			return nil
		})
	}
}

func (a *quantiles) Export(states States, partials []*tuple.Column) error {
	for i := range states.At {
		c := collectionAt(states, i)
		values := a.values(c)
		if c.spool != 0 {
			var all []uint64
			if err := a.spooledValues(c)(func(some []uint64) { all = append(all, some...) }); err != nil {
				return err
			}
			values = all
		}
		partials[0].Strings[i] = tuple.View(bytesOf(values))
	}
	return nil
}

func (a *quantiles) Result(states States, results []*tuple.Column) error {
	for i := range states.At {
		if c := collectionAt(states, i); c.spool == 0 {
			a.selector.hold(a.values(c))
		} else if err := a.selector.survey(a.spooledValues(c)); err != nil {
			return err
		}
		for k, q := range a.each {
			if a.selector.count == 0 {
				results[k].SetNull(i)
				continue
			}
			below, beyond := quantilePosition(q, a.selector.count)
			low, high, err := a.selector.neighbours(below)
			if err != nil {
				return err
			}
			results[k].Floats[i] = interpolate(sortkey.FloatOfOrder(low), sortkey.FloatOfOrder(high), beyond)
		}
	}
	return nil
}

func (a *quantiles) Size() int64 { return 8 * int64(len(a.held)) }

func (a *quantiles) Reset() {
	for _, spool := range a.spools[:a.spoolsInUse] {
		spool.Reset()
	}
	a.held, a.spoolsInUse = a.held[:0], 0
}

func bytesOf(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// quantilePosition returns the sorted value at or below a quantile, and how far the quantile lies toward the next.
func quantilePosition(q float64, count int) (below int, beyond float64) {
	whole, beyond := math.Modf(q * float64(count-1))
	return int(whole), beyond
}

func interpolate(low, high, beyond float64) float64 {
	if beyond == 0 || low == high {
		return low + 0
	}
	if gap := high - low; !math.IsInf(gap, 0) {
		return low + float64(gap*beyond)
	}
	return float64(low*(1-beyond)) + float64(high*beyond)
}
