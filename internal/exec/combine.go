package exec

import "github.com/weir/weir/tuple"

// combining is an Aggregate whose groups a later task merges. So it passes on its table whenever that is full, and
// never spills.
type combining struct{ *aggregation }

func (c combining) newOperator(w *worker, _ int) (operator, error) {
	g := newGrouper(w, c.aggregation)
	var out operator
	// Finishers run in the order in which they were added, and this one still has records for those downstream.
	w.onFinish(func() error { return g.emit(out) })
	out, err := w.consumersOf(c.element.ID)
	var t trial
	return func(b *tuple.Batch) error {
		// A table that does not reduce its records is not worth its cache misses, so it then holds one batch at a time.
		if passing := t.bypasses(b.Len); passing || t.endsTable(g, b.Len) {
			if err := g.emit(out); err != nil {
				return err
			}
			if !passing && t.passing > 0 {
				g.table.Free()
			}
		}
		return g.add(b)
	}, err
}

func (combining) drain(*pipeline) (head, error) { return nil, nil }
