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
	added := 0
	return func(b *tuple.Batch) error {
		if g.isFull(b.Len) {
			useless := added < g.table.Len()*3/2 && g.limit > cachedTable
			if err := g.emit(out); err != nil {
				return err
			}
			if added = 0; useless {
				g.limit = cachedTable
				g.table.Free()
			}
		}
		added += b.Len
		return g.add(b)
	}, err
}

func (combining) drain(*pipeline) (head, error) { return nil, nil }
