package sorter

import (
	"container/heap"
	"context"
	"strings"

	"github.com/weir/weir/internal/rows"
)

// cursor is a place in a run.
type cursor struct {
	rest     run
	loaded   loadedBlock
	inMemory bool
	last     string // the key of that block's last row
	buffer   []byte
}

// cursors is a heap, with the block that ends soonest first.
type cursors []*cursor

func (cs *cursors) Len() int           { return len(*cs) }
func (cs *cursors) Less(i, j int) bool { return (*cs)[i].last < (*cs)[j].last }
func (cs *cursors) Swap(i, j int)      { (*cs)[i], (*cs)[j] = (*cs)[j], (*cs)[i] }
func (cs *cursors) Push(c any)         { *cs = append(*cs, c.(*cursor)) }

func (cs *cursors) Pop() any {
	*cs = (*cs)[:len(*cs)-1]
	return nil
}

// cutter takes ranges of keys from some runs.
type cutter struct {
	order   *Order
	codec   *rows.Codec
	cursors cursors
	size    int // the least of a range, in bytes
	bound   []byte
}

func newCutter(order *Order, runs []run, memory int64) (*cutter, error) {
	c := &cutter{order: order, codec: order.newCodec(), size: int(min(memory/8, 1<<20))}
	for _, r := range runs {
		next := &cursor{rest: r}
		if err := c.load(next); err != nil {
			return nil, err
		}
		heap.Push(&c.cursors, next)
	}
	return c, nil
}

func (c *cutter) load(at *cursor) (err error) {
	block := at.rest[0]
	if at.loaded, err = loadBlock(block, &at.buffer); err == nil {
		at.rest, at.last, at.inMemory = at.rest[1:], c.codec.FirstString(at.loaded.lastRow()), block.InMemory()
	}
	return err
}

// cut fills a buffer with the next rows, unsorted. If whole is set it tries to end with a group, and reports whether
// it could. The buffer is empty if no rows are left.
func (c *cutter) cut(to *buffer, whole bool) (endsGroup bool, err error) {
	to.reset()
	for len(c.cursors) > 0 && to.added() < c.size {
		if err := c.takeBlock(to); err != nil {
			return false, err
		}
	}
	if len(c.cursors) == 0 {
		return true, nil
	}
	group := ""
	if whole {
		group = c.order.groupOf(string(c.bound))
		for len(c.cursors) > 0 && to.added() < 2*c.size && strings.HasPrefix(c.cursors[0].last, group) {
			if err := c.takeBlock(to); err != nil {
				return false, err
			}
		}
		endsGroup = len(c.cursors) == 0 || !strings.HasPrefix(c.cursors[0].last, group)
	}
	// Every block that is loaded ends at or after the bound, so all rows before the bound are loaded.
	belongs := func(row []byte) bool {
		key := c.codec.FirstString(row)
		return key < string(c.bound) || endsGroup && strings.HasPrefix(key, group)
	}
	for _, at := range c.cursors {
		to.add(at.loaded.takeWhile(belongs), at.inMemory)
	}
	return endsGroup || !whole, nil
}

// takeBlock cuts the rest of the block that ends soonest, and moves the bound to its end.
func (c *cutter) takeBlock(to *buffer) error {
	at := c.cursors[0]
	to.add(at.loaded.rows[at.loaded.taken:], at.inMemory)
	c.bound = append(c.bound[:0], at.last...)
	if len(at.rest) == 0 {
		heap.Pop(&c.cursors)
		return nil
	}
	err := c.load(at)
	heap.Fix(&c.cursors, 0)
	return err
}

// reduce merges runs until a block of each fits in half of that much memory.
func (s *Sorter) reduce(ctx context.Context, memory int64) error {
	for len(s.runs) > 2 {
		var total int64
		fitting := 0
		for _, r := range s.runs {
			if total += r.meanBlock(); total <= memory/2 {
				fitting++
			}
		}
		if fitting == len(s.runs) {
			break
		}
		count := min(len(s.runs)-fitting+2, max(fitting, 2))
		merged := s.runs[:count]
		s.runs = s.runs[count:]
		if err := s.merge(ctx, merged, memory); err != nil {
			return err
		}
	}
	return nil
}

func (r run) meanBlock() int64 {
	// A few blocks tell enough, and keep reduce from going through all of them many times.
	var total int64
	sample := r[:min(len(r), 4)]
	for _, block := range sample {
		total += int64(block.Size)
	}
	return total / int64(len(sample))
}

func (s *Sorter) merge(ctx context.Context, runs []run, memory int64) error {
	c, err := newCutter(&s.order, runs, memory)
	if err != nil {
		return err
	}
	if s.merged == nil {
		s.merged = new(s.newRunWriter(memory))
	}
	b := buffer{codec: c.codec}
	defer b.free()
	for len(c.cursors) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := c.cut(&b, false); err != nil {
			return err
		}
		b.listAll()
		b.sort()
		for _, e := range b.entries {
			if err := s.merged.add(b.row(e)); err != nil {
				return err
			}
		}
	}
	return s.merged.endRun()
}
