package op

import (
	"fmt"
	"slices"

	"github.com/weir/weir/tuple"
)

// running is an aggregator bound for a Scan.
type running struct {
	results []tuple.Type
	start   func(w Worker) stepper
}

// stepper fills results, which have been Reset, with the values at each record of a batch.
type stepper func(b GroupBatch, arguments, results []*tuple.Column) error

// Scan gives every record, with each aggregate over its group's records up to and including it appended.
func Scan(aggregators ...Aggregator) Buffer {
	return Buffer{Label: "scan " + labels(aggregators), NeedsSort: true, Aggregators: aggregators, Bind: func(fields tuple.Fields, _ []int) (BoundBuffer, error) {
		folds := Folds{Fields: slices.Clone(fields)}
		scanned := map[int]scanning{} // by the offset of the results
		for _, a := range aggregators {
			arguments, bound, err := a.bindRunning(fields)
			if err != nil {
				return BoundBuffer{}, err
			}
			fold := BoundFold{Fold: Fold{Results: bound.results}, Arguments: arguments, Offset: len(folds.Fields)}
			scanned[fold.Offset] = scanning{BoundFold: fold, start: bound.start, ahead: a.ahead}
			folds.Each, folds.Fields = append(folds.Each, fold), append(folds.Fields, a.foldedFields(bound.results)...)
		}
		return BoundBuffer{
			Fields:    folds.Fields,
			KeepsKeys: true,
			Reads:     func(used []bool) []int { return append(folds.Reads(used), tuple.Marked(used[:len(fields)])...) },
			Start: func(w Worker, used []bool) (BufferKernel, error) {
				s := &scanner{passed: tuple.Marked(used[:len(fields)]), output: tuple.NewBatch(folds.Fields, used)}
				for _, fold := range folds.InUse(used) {
					one := scanned[fold.Offset]
					one.step = one.start(w)
					if s.scans = append(s.scans, one); one.ahead {
						s.waiting, s.ready = tuple.NewBatch(folds.Fields, used), tuple.NewBatch(folds.Fields, used)
					}
				}
				return s.run, nil
			},
		}, nil
	}}
}

func (a Aggregator) bindRunning(fields tuple.Fields) ([]int, running, error) {
	if a.running == nil {
		arguments, fold, err := a.bindTo(fields)
		return arguments, runningFold(fold, len(arguments)), err
	}
	arguments, err := fields.FindAll(a.Arguments)
	if err != nil {
		return nil, running{}, err
	}
	bound, err := a.running(fields.Pick(arguments))
	if err != nil {
		return nil, running{}, fmt.Errorf("%s: %w", a.Label, err)
	}
	return arguments, bound, nil
}

type scanning struct {
	BoundFold
	start func(Worker) stepper
	step  stepper
	ahead bool
}

type scanner struct {
	passed    []int
	scans     []scanning
	output    *tuple.Batch
	arguments []*tuple.Column
	// If an aggregate looks ahead, a batch's last record is waiting for the next batch, and the others are ready.
	waiting, ready *tuple.Batch
	arena          tuple.Arena
}

func (s *scanner) run(in Groups, out BufferOutput) error {
	err := eachBatch(in, func(b GroupBatch) error {
		if err := s.compute(b); err != nil {
			return err
		}
		if s.waiting == nil {
			return out.Emit(s.output)
		}
		if err := s.emitWaiting(b, out); err != nil {
			return err
		}
		s.arena.Reset()
		s.waiting.Reset(1)
		for i, c := range s.waiting.Columns {
			if c != nil {
				c.KeepRow(0, s.output.Columns[i], b.Len-1, &s.arena)
			}
		}
		s.ready.View(s.output, 0, b.Len-1)
		return out.Emit(s.ready)
	})
	if err != nil || s.waiting == nil {
		return err
	}
	return s.emitWaiting(GroupBatch{Starts: []bool{true}}, out)
}

func (s *scanner) compute(b GroupBatch) error {
	s.output.Len = b.Len
	for _, position := range s.passed {
		s.output.Columns[position] = b.Columns[position]
	}
	for _, scan := range s.scans {
		results := scan.ResultsIn(s.output)
		for _, c := range results {
			c.Reset(b.Len)
		}
		s.arguments = b.Pick(s.arguments, scan.Arguments)
		if err := scan.step(b, s.arguments, results); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) emitWaiting(next GroupBatch, out BufferOutput) error {
	if s.waiting.Len == 0 {
		return nil
	}
	for _, scan := range s.scans {
		if scan.ahead && !next.Starts[0] {
			s.waiting.Columns[scan.Offset].CopyRow(0, next.Columns[scan.Arguments[0]], 0)
		}
	}
	defer s.waiting.Reset(0)
	return out.Emit(s.waiting)
}
