package exec

import (
	"errors"
	"maps"

	"github.com/weir/weir/plan"
	"github.com/weir/weir/tuple"
)

// Example is a [BadRecordError] in a form that can be stored or sent.
type Example struct {
	Pipe           string
	Step, Place    tuple.Place
	Record, Reason string
}

func exampleOf(e *BadRecordError) *Example {
	if e == nil {
		return nil
	}
	return &Example{Pipe: e.Pipe, Step: e.Step, Place: e.Place, Record: e.Record, Reason: e.Err.Error()}
}

func (e *Example) err() *BadRecordError {
	return &BadRecordError{Pipe: e.Pipe, Step: e.Step, Place: e.Place, Record: e.Record, Err: errors.New(e.Reason)}
}

// Refusal is a [BadRecordError] or a [TrapLimitError] in a form that can be sent.
type Refusal struct {
	Example *Example
	// Lost is set for a limit.
	Lost string
}

// RefusalOf returns nil for any other error.
func RefusalOf(err error) *Refusal {
	if tooMany, is := errors.AsType[*TrapLimitError](err); is {
		return &Refusal{Example: exampleOf(tooMany.Example), Lost: tooMany.lost}
	}
	if bad, is := errors.AsType[*BadRecordError](err); is {
		return &Refusal{Example: exampleOf(bad)}
	}
	return nil
}

// Err undoes RefusalOf.
func (r *Refusal) Err() error {
	if r.Lost == "" {
		return r.Example.err()
	}
	return &TrapLimitError{Pipe: r.Example.Pipe, Example: r.Example.err(), lost: r.Lost}
}

// Report is what one task has done, for the run that judges them all.
type Report struct {
	Elements []ElementReport
	// Examples has one for each source or pipe that lost records.
	Examples []*Example
	Counters map[string]int64
}

// ElementReport counts an element's records, and the bytes that it spilled.
type ElementReport struct {
	ID                  plan.ID
	Seen, Lost, Spilled int64
}

// Report returns what the run has done. No pipeline may be running.
func (r *Run) Report() Report {
	report := Report{Counters: maps.Clone(r.counters)}
	for id, e := range r.elements {
		if done := (ElementReport{id, e.seen.Load(), e.lost.Load(), e.space.Spilled.Load()}); done != (ElementReport{ID: id}) {
			report.Elements = append(report.Elements, done)
		}
	}
	for _, p := range r.pipes {
		if example := exampleOf(p.example.Load()); example != nil {
			report.Examples = append(report.Examples, example)
		}
	}
	return report
}

// Add counts a task's work as the run's own. Calls may overlap.
func (r *Run) Add(report Report) {
	for _, done := range report.Elements {
		e := r.elements[done.ID]
		e.seen.Add(done.Seen)
		e.lost.Add(done.Lost)
		e.pipe.lost.Add(done.Lost)
		e.space.Spilled.Add(done.Spilled)
	}
	for _, example := range report.Examples {
		r.pipes[example.Pipe].example.CompareAndSwap(nil, example.err())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, n := range report.Counters {
		r.counters[name] += n
	}
}
