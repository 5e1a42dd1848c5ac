package op

import (
	"slices"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// Folds are some aggregators bound to one input. The output is some other fields and then their results.
type Folds struct {
	// Fields are all of the output.
	Fields tuple.Fields
	Each   []BoundFold
}

// BoundFold is one of [Folds].
type BoundFold struct {
	Fold
	// Arguments are positions in the input.
	Arguments []int
	// Offset is the position of the first result in the output.
	Offset int
}

// Add appends an aggregator's results to the output.
func (fs *Folds) Add(a Aggregator, input tuple.Fields) error {
	arguments, fold, err := a.bindTo(input)
	if err != nil {
		return err
	}
	fs.Each = append(fs.Each, BoundFold{Fold: fold, Arguments: arguments, Offset: len(fs.Fields)})
	fs.Fields = append(fs.Fields, a.foldedFields(fold.Results)...)
	return nil
}

// InUse returns the folds that have a result in use.
func (fs *Folds) InUse(used []bool) []BoundFold {
	return slices.DeleteFunc(slices.Clone(fs.Each), func(f BoundFold) bool { return !slices.Contains(used[f.Offset:][:len(f.Results)], true) })
}

// Reads lists the arguments of the folds in use.
func (fs *Folds) Reads(used []bool) []int {
	var reads []int
	for _, f := range fs.InUse(used) {
		reads = append(reads, f.Arguments...)
	}
	return reads
}

// ResultsIn returns the fold's columns in a batch of output, after making those that the batch lacks.
func (f BoundFold) ResultsIn(output *tuple.Batch) []*tuple.Column {
	results := output.Columns[f.Offset:][:len(f.Results)]
	for i, t := range f.Results {
		if results[i] == nil {
			results[i] = tuple.NewColumn(t)
		}
	}
	return results
}

// InOrder gives each group's keys and aggregates, folding its records as they come.
// The planner uses it for aggregators that cannot be merged.
func InOrder(aggregators ...Aggregator) Buffer {
	return Buffer{Label: "in order " + labels(aggregators), Closure: anyClosure(aggregators), Bind: func(fields tuple.Fields, keys []int) (BoundBuffer, error) {
		folds := Folds{Fields: fields.Pick(keys)}
		for _, a := range aggregators {
			if err := folds.Add(a, fields); err != nil {
				return BoundBuffer{}, err
			}
		}
		return BoundBuffer{
			Fields:    folds.Fields,
			KeepsKeys: true,
			Reads:     func(used []bool) []int { return append(folds.Reads(used), keys...) },
			Start: func(w Worker, used []bool) (BufferKernel, error) {
				f := &orderedFolder{keys: keys, folds: folds.InUse(used), output: tuple.NewBatch(folds.Fields, used)}
				for _, fold := range f.folds {
					f.accumulators, f.width = append(f.accumulators, fold.Start(w)), f.width+fold.Words
					fold.ResultsIn(f.output)
				}
				return f.run, nil
			},
		}, nil
	}}
}

// orderedFolder folds consecutive groups. Its output holds the keys of those that it has not yet emitted.
type orderedFolder struct {
	keys         []int
	folds        []BoundFold
	accumulators []Accumulator
	width        int
	words        []uint64
	at           []uint32
	output       *tuple.Batch
	arena        tuple.Arena
	arguments    []*tuple.Column
}

func (f *orderedFolder) run(in Groups, out BufferOutput) error {
	empty := true
	err := eachBatch(in, func(b GroupBatch) error {
		empty = false
		// All groups but the batch's last are whole, so their memory can go before that one starts.
		last := b.Len - 1
		for last > 0 && !b.Starts[last] {
			last--
		}
		if err := f.add(b, 0, last); err != nil {
			return err
		}
		if b.Starts[last] {
			if err := f.emit(out); err != nil {
				return err
			}
		}
		return f.add(b, last, b.Len)
	})
	if err != nil {
		return err
	}
	if empty && len(f.keys) == 0 {
		f.open(nil, 0)
	}
	return f.emit(out)
}

func (f *orderedFolder) open(b *tuple.Batch, row int) {
	group := f.output.Len
	f.output.Len++
	f.words = append(f.words, make([]uint64, f.width)...)
	for i, position := range f.keys {
		if key := f.output.Columns[i]; key != nil {
			key.SetLen(group + 1)
			key.KeepRow(group, b.Columns[position], row, &f.arena)
			if key.Type == tuple.Float {
				key.Floats[group] = sortkey.Canonical(key.Floats[group])
			}
		}
	}
}

func (f *orderedFolder) add(b GroupBatch, lo, hi int) error {
	f.at = f.at[:0]
	for row := lo; row < hi; row++ {
		if b.Starts[row] {
			f.open(b.Batch, row)
		}
		f.at = append(f.at, uint32(len(f.words)-f.width))
	}
	if lo == hi {
		return nil
	}
	return f.eachFold(func(fold BoundFold, a Accumulator, states States) error {
		f.arguments = b.Pick(f.arguments, fold.Arguments)
		for i, whole := range f.arguments {
			f.arguments[i] = new(whole.Slice(lo, hi))
		}
		return a.Add(states, f.arguments)
	})
}

func (f *orderedFolder) emit(out BufferOutput) error {
	if f.output.Len == 0 {
		return nil
	}
	f.at = f.at[:0]
	for group := range f.output.Len {
		f.at = append(f.at, uint32(group*f.width))
	}
	err := f.eachFold(func(fold BoundFold, a Accumulator, states States) error {
		results := fold.ResultsIn(f.output)
		for _, c := range results {
			c.Reset(f.output.Len)
		}
		return a.Result(states, results)
	})
	if err == nil {
		err = out.Emit(f.output)
	}
	for _, a := range f.accumulators {
		a.Reset()
	}
	f.output.Reset(0)
	f.arena.Reset()
	f.words = f.words[:0]
	return err
}

func (f *orderedFolder) eachFold(do func(BoundFold, Accumulator, States) error) error {
	words := f.words
	for i, fold := range f.folds {
		if err := do(fold, f.accumulators[i], States{Words: words, At: f.at}); err != nil {
			return err
		}
		words = words[fold.Words:]
	}
	return nil
}
