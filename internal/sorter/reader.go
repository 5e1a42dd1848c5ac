package sorter

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/op"
	"github.com/weir/weir/tuple"
)

// Ranges hands a Sorter's records to several readers.
type Ranges struct {
	mu     sync.Mutex
	cutter *cutter
	count  int
	// failure is a cut's, after which no other can be trusted.
	failure error
}

// Ranges starts the reading, once every Writer has been closed. Each reader will hold about that much memory.
func (s *Sorter) Ranges(ctx context.Context, memory int64) (*Ranges, error) {
	memory = min(memory, mostBuffered)
	if err := s.reduce(ctx, memory); err != nil {
		return nil, err
	}
	c, err := newCutter(&s.order, s.runs, memory)
	return &Ranges{cutter: c}, err
}

// Reader reads ranges on one goroutine.
type Reader struct {
	ctx       context.Context
	ranges    *Ranges
	order     *Order
	batchSize int
	buffer    buffer
	unread    []entry
	// holding is true while the reader keeps the others waiting, because its last group goes on in the next cut.
	holding bool
	batch   op.GroupBatch
	// columns are those of a row, from its key on, and parts those that the key fills.
	columns, parts []*tuple.Column
	decoder        sortkey.Decoder
	starts         []int
	// previous is the key before the unread ones, and group the length of its group's.
	previous []byte
	group    int
	fresh    bool
}

// NewReader returns a reader, which must be closed.
func (rs *Ranges) NewReader(ctx context.Context, batchSize int) *Reader {
	order := rs.cutter.order
	r := &Reader{ctx: ctx, ranges: rs, order: order, batchSize: batchSize, buffer: buffer{codec: order.newCodec()}}
	r.batch.Batch, _ = order.Carried.NewBatch()
	r.columns = append([]*tuple.Column{tuple.NewColumn(tuple.Bytes)}, r.batch.Pick(nil, order.stored.Positions)...)
	for _, position := range order.Carried.Positions {
		if part := order.partFor(position); part >= 0 {
			r.parts = append(r.parts, make([]*tuple.Column, max(part+1-len(r.parts), 0))...)
			r.parts[part] = r.batch.Columns[position]
		}
	}
	return r
}

// NextRange moves to another range and returns its number, or io.EOF. If all records are one whole group,
// there is exactly one range, even if there are none.
func (r *Reader) NextRange() (int, error) {
	rs := r.ranges
	if !r.holding {
		rs.mu.Lock()
		r.holding = true
	}
	number, oneGroup := rs.count, r.order.Whole && r.order.Group == 0
	if len(rs.cutter.cursors) == 0 && (!oneGroup || number > 0) {
		r.release()
		return 0, io.EOF
	}
	rs.count++
	r.fresh = true
	return number, r.cut()
}

func (r *Reader) cut() error {
	rs, ended := r.ranges, false
	if rs.failure == nil {
		ended, rs.failure = rs.cutter.cut(&r.buffer, r.order.Whole)
	}
	if rs.failure != nil {
		return rs.failure
	}
	if ended {
		r.release()
	}
	r.buffer.listAll()
	r.buffer.sort()
	r.unread = r.buffer.entries
	return nil
}

func (r *Reader) release() {
	r.holding = false
	r.ranges.mu.Unlock()
}

// Close frees the reader. If it stops inside a group, the other readers get no more ranges.
func (r *Reader) Close() {
	if r.holding {
		r.ranges.cutter.cursors = nil
		r.release()
	}
	r.buffer.free()
}

// Next returns more records of the range, or io.EOF. It marks the groups only of an Order that keeps them whole.
func (r *Reader) Next() (op.GroupBatch, error) {
	for len(r.unread) == 0 {
		if !r.holding {
			return op.GroupBatch{}, io.EOF
		}
		if err := r.ctx.Err(); err != nil {
			return op.GroupBatch{}, err
		}
		if err := r.cut(); err != nil {
			return op.GroupBatch{}, err
		}
	}
	entries := r.unread[:min(len(r.unread), r.batchSize)]
	r.unread, r.starts = r.unread[len(entries):], tuple.Resize(r.starts, len(entries))
	for i, e := range entries {
		r.starts[i] = int(e.row)
	}
	r.buffer.prefetch(entries)
	r.batch.Len = len(entries)
	r.buffer.codec.Decode(r.buffer.data, r.starts, r.columns)
	keys := r.columns[0].Strings
	r.decoder.Decode(keys, r.order.Parts, r.parts)
	if r.order.Whole {
		r.markGroups(keys)
	}
	return r.batch, nil
}

func (r *Reader) markGroups(keys []string) {
	b := &r.batch
	b.Starts, b.Ties = tuple.Resize(b.Starts, b.Len), tuple.Resize(b.Ties, b.Len)
	previous := tuple.View(r.previous)
	for i, key := range keys {
		starts := r.fresh || !strings.HasPrefix(key, previous[:r.group])
		if starts {
			r.group, r.fresh = len(r.order.groupOf(key)), false
		}
		b.Starts[i], b.Ties[i], previous = starts, !starts && key == previous, key
	}
	r.previous = append(r.previous[:0], previous...)
}
