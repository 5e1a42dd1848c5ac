package exec

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/weir/weir/plan"
)

// Limit is how many records one source or pipe may lose. The zero value is the default.
type Limit struct {
	unit    limitUnit
	records int64
	percent float64
}

type limitUnit uint8

const (
	byDefault limitUnit = iota
	inRecords
	inPercent
)

// MaxRecords is a limit of so many records.
func MaxRecords(n int64) Limit { return Limit{unit: inRecords, records: n} }

// MaxPercent is a limit of so many of each hundred records that enter.
func MaxPercent(percent float64) Limit { return Limit{unit: inPercent, percent: percent} }

// Validate reports a limit that makes no sense.
func (l Limit) Validate() error {
	if l.records < 0 || !(l.percent >= 0 && l.percent <= 100) {
		return fmt.Errorf("a trap's max must be a count from 0 or a share from 0%% to 100%%, not %s", l)
	}
	return nil
}

func (l Limit) String() string {
	switch l.unit {
	case inRecords:
		return strconv.FormatInt(l.records, 10)
	case inPercent:
		return fmt.Sprint(l.percent, "%")
	}
	return "default"
}

// pipe is all the elements with one name, which a trap judges together.
type pipe struct {
	name     string
	trap     *Trap
	elements []*element
	lost     atomic.Int64
	// example is the first bad record, to show if there turn out to be too many.
	example atomic.Pointer[BadRecordError]
}

func (r *Run) pipeNamed(name string) *pipe {
	if r.pipes[name] == nil {
		r.pipes[name] = &pipe{name: name}
		for _, covering := range []string{plan.AnyPipe, name} {
			if trap, exists := r.job.Traps[covering]; exists {
				r.pipes[name].trap = &trap
			}
		}
	}
	return r.pipes[name]
}

// Loss counts the records that one source or pipe lost to a trap.
type Loss struct {
	Pipe, Where string
	Records     int64
}

func (r *Run) losses() []Loss {
	var losses []Loss
	for _, name := range slices.Sorted(maps.Keys(r.pipes)) {
		if p := r.pipes[name]; p.lost.Load() > 0 {
			losses = append(losses, Loss{Pipe: name, Where: p.trap.Where, Records: p.lost.Load()})
		}
	}
	return losses
}

// CheckTraps reports a source or pipe that lost more than its limit, once all pipelines have run.
func (r *Run) CheckTraps() error {
	for _, loss := range r.losses() {
		p := r.pipes[loss.Pipe]
		if err := p.tally().Check(p.trap.Limit); err != nil {
			return err
		}
	}
	return nil
}

// Tally is what a trap judges one source or pipe by.
type Tally struct {
	Entered, Lost int64
	// Emptied is true if one of its steps lost all that reached it.
	Emptied bool
	// Example is set if any record was lost.
	Example *Example
}

func (p *pipe) tally() Tally {
	t := Tally{Lost: p.lost.Load(), Example: exampleOf(p.example.Load())}
	for _, e := range p.elements {
		switch e.Operator.(type) {
		case plan.Source, plan.Name:
			t.Entered += e.seen.Load()
		}
		t.Emptied = t.Emptied || e.lost.Load() > 0 && e.lost.Load() >= e.seen.Load()
	}
	return t
}

// Add returns the tally of a pipe whose steps are divided between two jobs.
func (t Tally) Add(other Tally) Tally {
	return Tally{t.Entered + other.Entered, t.Lost + other.Lost, t.Emptied || other.Emptied, cmp.Or(t.Example, other.Example)}
}

// Check returns a [*TrapLimitError] if more was lost than the limit allows.
func (t Tally) Check(limit Limit) error {
	var lost string
	switch {
	case limit.unit == inRecords && t.Lost > limit.records:
		lost = fmt.Sprintf("more records than its trap's max of %s", limit)
	case limit.unit == inPercent && exceeds(t.Lost, t.Entered, limit.percent):
		lost = fmt.Sprintf("%d of its %d records, more than its trap's max of %s", t.Lost, t.Entered, limit)
	case limit.unit == byDefault && t.Lost >= t.Entered && t.Emptied:
		lost = fmt.Sprintf("all of its %d records, which a trap allows only with a max", t.Entered)
	case limit.unit == byDefault && t.Lost > 100 && exceeds(t.Lost, t.Entered, 10):
		lost = fmt.Sprintf("%d of its %d records, and a trap allows more than 10%% only with a max", t.Lost, t.Entered)
	default:
		return nil
	}
	return &TrapLimitError{Pipe: t.Example.Pipe, Example: t.Example.err(), lost: lost}
}

// exceeds takes the percentage as it was written, so that 7 of 1,000 is not over 0.7%.
func exceeds(lost, entered int64, percent float64) bool {
	allowed, _ := new(big.Rat).SetString(strconv.FormatFloat(percent, 'f', -1, 64))
	return allowed.Mul(allowed, big.NewRat(entered, 100)).Cmp(big.NewRat(lost, 1)) < 0
}

// TrapLimitError reports a source or pipe that lost more records than its trap allows.
type TrapLimitError struct {
	Pipe string
	// Example is one of them.
	Example *BadRecordError
	lost    string
}

func (e *TrapLimitError) Error() string {
	return fmt.Sprintf("%q lost %s; for example %s", e.Pipe, e.lost, e.Example.describe())
}
