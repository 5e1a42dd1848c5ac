package exec

import (
	"github.com/weir/weir/tuple"
)

func counting(e *element, out operator) operator {
	return func(b *tuple.Batch) error {
		e.seen.Add(int64(b.Len))
		return out(b)
	}
}

func limiting(w *worker, e *element, limit int64, out operator) operator {
	first := tuple.NewBatch(e.Fields, e.Used)
	return func(b *tuple.Batch) error {
		if e.seen.Load() < limit && w.ordered[e.ID] {
			if err := w.turns.wait(w.split); err != nil {
				return err
			}
		}
		count := int64(b.Len)
		wanted := limit - (e.seen.Add(count) - count)
		if wanted > count {
			return out(b)
		}
		first.View(b, 0, int(max(wanted, 0)))
		if err := out(first); err != nil {
			return err
		}
		return errEnough
	}
}

// merging puts one input's fields in their places, and nulls where positions has -1.
func merging(e *element, positions []int, out operator) operator {
	merged, used := tuple.NewBatch(e.Fields, e.Used), tuple.Marked(e.Used)
	return func(b *tuple.Batch) error {
		merged.Len, merged.Origin = b.Len, b.Origin
		for _, field := range used {
			if positions[field] >= 0 {
				merged.Columns[field] = b.Columns[positions[field]]
			} else if c := merged.Columns[field]; c.Len() != b.Len {
				c.ResetNull(b.Len)
			}
		}
		return out(merged)
	}
}
