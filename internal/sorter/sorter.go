// Package sorter sorts any number of records in bounded memory, on all workers.
//
// Workers sort runs and store them in blocks. To read them, one worker at a time cuts the next range of keys from all
// runs, which takes one search in a block of each, and then copies and sorts that range while the others cut theirs.
package sorter

import (
	"slices"
	"strings"
	"sync"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/internal/spill"
	"github.com/weir/weir/tuple"
)

// Order describes a sort.
type Order struct {
	Parts []sortkey.Part
	// Group is how many of the first parts are the keys of groups.
	Group int
	// Whole keeps each group within one range.
	Whole bool
	// Leading, if not 0, allows all but so many records of each group to be left out.
	Leading int64
	// Carried are the fields that come out.
	Carried rows.Shape
	// stored are those of them that a row holds after its key, because the key cannot give them back.
	stored rows.Shape
}

func (o *Order) newCodec() *rows.Codec {
	return rows.NewCodec(append([]tuple.Type{tuple.Bytes}, o.stored.Types()...))
}

// partFor returns the part of the key that gives a field back, or -1.
func (o *Order) partFor(position int) int {
	return slices.IndexFunc(o.Parts, func(p sortkey.Part) bool { return p.Position == position && p.IsLossless() })
}

func (o *Order) groupOf(key string) string { return sortkey.Prefix(key, o.Parts[:o.Group]) }

// Sorter holds the runs of one sort.
type Sorter struct {
	order  Order
	stores spill.Stores
	mu     sync.Mutex
	runs   []run
	merged *runWriter // of the runs that are made from others
}

// New returns a sorter with no records.
func New(order Order, space *spill.Space) *Sorter {
	order.stored = rows.Shape{Fields: order.Carried.Fields, Positions: slices.DeleteFunc(slices.Clone(order.Carried.Positions), func(position int) bool {
		return order.partFor(position) >= 0
	})}
	return &Sorter{order: order, stores: spill.Stores{Space: space}}
}

// Release frees all records.
func (s *Sorter) Release() {
	s.stores.Release()
	s.runs = nil
}

// Writer adds one goroutine's records to a Sorter.
type Writer struct {
	sorter  *Sorter
	memory  int
	keys    *sortkey.Encoder
	buffer  buffer
	out     runWriter
	written int // runs
	columns []*tuple.Column
	// cutoff, once a run has all the leading records that are wanted, is a key from which on none can be.
	cutoff   string
	wanted   []int32
	gathered []*tuple.Column
}

const (
	// firstRun is a size that the processor's cache holds. Runs grow with their number, to keep that down.
	firstRun = 4 << 20
	// mostBuffered leaves room in an entry's 32 bits.
	mostBuffered = 1 << 30
)

// NewWriter returns a writer that holds about that much memory.
func (s *Sorter) NewWriter(memory int64) *Writer {
	memory = min(memory, mostBuffered)
	return &Writer{
		sorter: s, memory: int(memory), keys: sortkey.NewEncoder(s.order.Parts),
		buffer: buffer{codec: s.order.newCodec()}, out: s.newRunWriter(memory),
	}
}

// Add copies a batch's records.
func (w *Writer) Add(b *tuple.Batch) error {
	w.columns = append(w.columns[:0], w.keys.Encode(b))
	for _, position := range w.sorter.order.stored.Positions {
		w.columns = append(w.columns, b.Columns[position])
	}
	if w.cutoff != "" {
		w.keepBeforeCutoff()
	}
	keys := w.columns[0].Strings
	var starts []int
	w.buffer.data, starts = w.buffer.codec.Append(w.buffer.data, w.columns, len(keys))
	for row, key := range keys {
		w.buffer.list(starts[row], key)
	}
	if w.buffer.size() < min(firstRun<<min(w.written/32, 8), w.memory*3/4) {
		return nil
	}
	return w.writeRun()
}

// keepBeforeCutoff replaces the columns with those of their rows that may still be wanted.
func (w *Writer) keepBeforeCutoff() {
	w.wanted = w.wanted[:0]
	bound := prefixOf(w.cutoff)
	for row, key := range w.columns[0].Strings {
		if prefixOf(key) <= bound && key < w.cutoff {
			w.wanted = append(w.wanted, int32(row))
		}
	}
	for i, c := range w.columns {
		if i == len(w.gathered) {
			w.gathered = append(w.gathered, tuple.NewColumn(c.Type))
		}
		w.gathered[i].Gather(c, w.wanted)
		w.columns[i] = w.gathered[i]
	}
}

func (w *Writer) writeRun() error {
	order := &w.sorter.order
	w.buffer.sort()
	group, seen := "", int64(0)
	for i, e := range w.buffer.entries {
		if i%together == 0 {
			w.buffer.prefetch(w.buffer.entries[i:min(i+together, len(w.buffer.entries))])
		}
		if order.Leading > 0 {
			key := w.buffer.key(e)
			if i == 0 || !strings.HasPrefix(key, group) {
				group, seen = order.groupOf(key), 0
			}
			if seen++; seen > order.Leading {
				continue
			}
			if seen == order.Leading && order.Group == 0 {
				w.cutoff = strings.Clone(key)
			}
		}
		if err := w.out.add(w.buffer.row(e)); err != nil {
			return err
		}
	}
	w.buffer.reset()
	w.written++
	return w.out.endRun()
}

// Close hands over the records that the writer still holds.
func (w *Writer) Close() error {
	defer w.buffer.free()
	return w.writeRun()
}
