package op

import (
	"container/heap"
	"math"
	"strings"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/tuple"
)

// runningFold steps an accumulator through one record at a time.
func runningFold(fold Fold, argumentCount int) running {
	return running{results: fold.Results, start: func(w Worker) stepper {
		accumulator := fold.Start(w)
		state := States{Words: make([]uint64, fold.Words), At: []uint32{0}}
		record, values := tuple.NewColumns(make([]tuple.Type, argumentCount)), tuple.NewColumns(fold.Results)
		var arena tuple.Arena
		return func(b GroupBatch, arguments, results []*tuple.Column) error {
			arena.Reset()
			for row, starts := range b.Starts {
				if starts {
					clear(state.Words)
					accumulator.Reset()
				}
				for i, argument := range arguments {
					*record[i] = argument.Slice(row, row+1)
				}
				for _, value := range values {
					value.Reset(1)
				}
				if err := accumulator.Add(state, record); err != nil {
					return err
				}
				if err := accumulator.Result(state, values); err != nil {
					return err
				}
				for i, value := range values {
					results[i].KeepRow(row, value, 0, &arena)
				}
			}
			return nil
		}
	}}
}

// runningColumn binds an aggregator with one result, whose steps cannot fail.
func runningColumn(t tuple.Type, start func() func(b GroupBatch, arguments []*tuple.Column, result *tuple.Column)) running {
	return running{results: []tuple.Type{t}, start: func(Worker) stepper {
		step := start()
		return func(b GroupBatch, arguments, results []*tuple.Column) error {
			step(b, arguments, results[0])
			return nil
		}
	}}
}

func bindRowNumber(tuple.Fields) (running, error) { return numbering(false), nil }
func bindRank(tuple.Fields) (running, error)      { return numbering(true), nil }

func numbering(tiesShare bool) running {
	return runningColumn(tuple.Int, func() func(GroupBatch, []*tuple.Column, *tuple.Column) {
		var seen, number int64
		return func(b GroupBatch, _ []*tuple.Column, result *tuple.Column) {
			for row, starts := range b.Starts {
				if seen++; starts {
					seen = 1
				}
				if !tiesShare || !b.Ties[row] {
					number = seen
				}
				result.Ints[row] = number
			}
		}
	})
}

func bindLag(arguments tuple.Fields) (running, error) {
	t := arguments[0].Type
	return runningColumn(t, func() func(GroupBatch, []*tuple.Column, *tuple.Column) {
		last := tuple.NewColumn(t)
		last.ResetNull(1)
		// The last batch's value is still in use while this batch's is kept.
		var inUse, spare tuple.Arena
		return func(b GroupBatch, arguments []*tuple.Column, result *tuple.Column) {
			for row, starts := range b.Starts {
				switch {
				case starts:
					result.SetNull(row)
				case row == 0:
					result.CopyRow(row, last, 0)
				default:
					result.CopyRow(row, arguments[0], row-1)
				}
			}
			inUse, spare = spare, inUse
			inUse.Reset()
			last.KeepRow(0, arguments[0], b.Len-1, &inUse)
		}
	}), nil
}

// bindLead leaves the batch's last value null, for the scanner to fill in.
func bindLead(arguments tuple.Fields) (running, error) {
	return runningColumn(arguments[0].Type, func() func(GroupBatch, []*tuple.Column, *tuple.Column) {
		return func(b GroupBatch, arguments []*tuple.Column, result *tuple.Column) {
			for row := range b.Len {
				if row+1 == b.Len || b.Starts[row+1] {
					result.SetNull(row)
				} else {
					result.CopyRow(row, arguments[0], row+1)
				}
			}
		}
	}), nil
}

func bindRunningDistinct(arguments tuple.Fields) (running, error) {
	return runningColumn(tuple.Int, func() func(GroupBatch, []*tuple.Column, *tuple.Column) {
		encoder := sortkey.NewEncoder(sortkey.Ascending(arguments, []int{0}))
		var seen map[string]bool
		return func(b GroupBatch, arguments []*tuple.Column, result *tuple.Column) {
			for row, key := range encoder.Encode(&tuple.Batch{Len: b.Len, Columns: arguments}).Strings {
				if b.Starts[row] {
					seen = map[string]bool{}
				}
				if !arguments[0].IsNull(row) && !seen[key] {
					seen[strings.Clone(key)] = true
				}
				result.Ints[row] = int64(len(seen))
			}
		}
	}), nil
}

func bindRunningQuantile(arguments tuple.Fields, q float64) (running, error) {
	return runningColumn(tuple.Float, func() func(GroupBatch, []*tuple.Column, *tuple.Column) {
		// lower has the values up to the quantile, inverted so that its top is their greatest, and upper the rest.
		var lower, upper orderHeap
		var converted []float64
		return func(b GroupBatch, arguments []*tuple.Column, result *tuple.Column) {
			for row, v := range asFloats(&converted, arguments[0]) {
				if b.Starts[row] {
					lower, upper = lower[:0], upper[:0]
				}
				if !arguments[0].IsNull(row) {
					lower.add(^sortkey.FloatOrder(v))
					upper.add(^lower.take())
				}
				count := len(lower) + len(upper)
				if count == 0 {
					result.SetNull(row)
					continue
				}
				below, beyond := quantilePosition(q, count)
				for len(lower) <= below {
					lower.add(^upper.take())
				}
				high := math.NaN()
				if beyond > 0 {
					high = sortkey.FloatOfOrder(upper[0])
				}
				result.Floats[row] = interpolate(sortkey.FloatOfOrder(^lower[0]), high, beyond)
			}
		}
	}), needNumber(arguments[0])
}

// orderHeap has its least element first. It avoids heap.Push and heap.Pop, which allocate.
type orderHeap []uint64

func (h *orderHeap) Len() int           { return len(*h) }
func (h *orderHeap) Less(i, j int) bool { return (*h)[i] < (*h)[j] }
func (h *orderHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *orderHeap) Push(v any)         { *h = append(*h, v.(uint64)) }

func (h *orderHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h *orderHeap) add(v uint64) {
	*h = append(*h, v)
	heap.Fix(h, len(*h)-1)
}

func (h *orderHeap) take() uint64 {
	least := (*h)[0]
	heap.Pop(h)
	return least
}
