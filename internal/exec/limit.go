package exec

import (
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
		if err := r.pipes[loss.Pipe].checkShare(); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipe) checkShare() error {
	var entered int64
	emptied := false
	for _, e := range p.elements {
		switch e.Operator.(type) {
		case plan.Source, plan.Name:
			entered += e.seen.Load()
		}
		emptied = emptied || e.lost.Load() > 0 && e.lost.Load() >= e.seen.Load()
	}
	switch lost, limit := p.lost.Load(), p.trap.Limit; {
	case limit.unit == inPercent && exceeds(lost, entered, limit.percent):
		return p.tooMany(fmt.Sprintf("%d of its %d records, more than its trap's max of %s", lost, entered, limit))
	case limit.unit == byDefault && lost >= entered && emptied:
		return p.tooMany(fmt.Sprintf("all of its %d records, which a trap allows only with a max", entered))
	case limit.unit == byDefault && lost > 100 && exceeds(lost, entered, 10):
		return p.tooMany(fmt.Sprintf("%d of its %d records, and a trap allows more than 10%% only with a max", lost, entered))
	}
	return nil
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

func (p *pipe) tooMany(lost string) error {
	return &TrapLimitError{Pipe: p.name, Example: p.example.Load(), lost: lost}
}
