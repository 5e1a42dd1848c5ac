package cluster

import (
	"context"
	"io"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/plan"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

const smallestBlock, largestBlock = 4 << 10, 1 << 20

// Link is a task's connection to its engine. An [engine.Task] is one.
type Link interface {
	Read(buffer []byte) (engine.Block, error)
	Write(edge, partition int, data []byte) error
	Status(done float64, counters map[string]int64)
}

// router sets the partition of each record.
type router func(b *tuple.Batch, to []int32)

func shapeOf(shuffle *plan.Element) rows.Shape { return rows.ShapeOf(shuffle.Fields, shuffle.Used) }

// sender cuts the records of one edge into blocks, which hold whole rows and nothing else.
type sender struct {
	link  Link
	edge  int
	shape rows.Shape
	codec *rows.Codec
	// route is nil if all records go to the partition only.
	route     router
	only      int
	blockSize int
	staged    [][]byte

	columns    []*tuple.Column
	encoded    []byte
	partitions []int32
}

// newSender returns one that holds about that much memory.
func newSender(link Link, edge int, shuffle *plan.Element, partitions int, memory int64) *sender {
	s := &sender{link: link, edge: edge, shape: shapeOf(shuffle), staged: make([][]byte, partitions)}
	s.codec, s.blockSize = rows.NewCodec(s.shape.Types()), int(min(max(memory/int64(max(partitions, 1)), smallestBlock), largestBlock))
	return s
}

func (s *sender) add(b *tuple.Batch) error {
	s.columns = b.Pick(s.columns, s.shape.Positions)
	if s.route == nil {
		if s.encoded, _ = s.codec.Append(s.encoded, s.columns, b.Len); len(s.encoded) < s.blockSize {
			return nil
		}
		return s.finish()
	}
	s.partitions = tuple.Resize(s.partitions, b.Len)
	s.route(b, s.partitions)
	data, starts := s.codec.Append(s.encoded, s.columns, b.Len)
	s.encoded = data[:0]
	for i, partition := range s.partitions {
		row, staged := data[starts[i]:starts[i+1]], &s.staged[partition]
		if len(*staged)+len(row) > cap(*staged) {
			if err := s.makeRoom(int(partition), len(row)); err != nil {
				return err
			}
		}
		*staged = append(*staged, row...)
	}
	return nil
}

// makeRoom starts small, so that a few rows cost little.
func (s *sender) makeRoom(partition, size int) (err error) {
	staged := s.staged[partition]
	if len(staged) > 0 && len(staged)+size > s.blockSize {
		staged, err = staged[:0], s.link.Write(s.edge, partition, staged)
	}
	if need := len(staged) + size; need > cap(staged) {
		staged = append(make([]byte, 0, max(need, min(16*need, s.blockSize))), staged...)
	}
	s.staged[partition] = staged
	return err
}

// finish sends all that is held.
func (s *sender) finish() (err error) {
	if len(s.encoded) > 0 {
		s.encoded, err = s.encoded[:0], s.link.Write(s.edge, s.only, s.encoded)
	}
	for partition := 0; s.route != nil && partition < len(s.staged) && err == nil; partition++ {
		if staged := s.staged[partition]; len(staged) > 0 {
			s.staged[partition], err = nil, s.link.Write(s.edge, partition, staged)
		}
	}
	return err
}

// taking is an output, and its writer, that passes each batch to some functions.
type taking []func(b *tuple.Batch) error

func (t taking) NewWriter() (tap.Writer, error) { return t, nil }
func (taking) Full() bool                       { return false }
func (taking) Seal() error                      { return nil }
func (taking) Flush(context.Context) error      { return nil }

func (t taking) Write(b *tuple.Batch, _ *tuple.Faults) error {
	for _, take := range t {
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}

// inbox has a task's blocks, which must be asked for in the order of their edges.
type inbox struct {
	link   Link
	buffer []byte
	// ahead is a block that was read before its edge was asked for.
	ahead *engine.Block
}

// next returns io.EOF after the edge's last block. A block lasts until the next call.
func (in *inbox) next(edge int) ([]byte, error) {
	for in.ahead == nil || in.ahead.Edge < edge {
		block, err := in.link.Read(in.buffer)
		if err != nil {
			return nil, err
		}
		if in.ahead = &block; cap(in.buffer) < len(block.Data)+smallestBlock {
			in.buffer = make([]byte, 0, min(2*len(block.Data), largestBlock+len(block.Data)/2)+smallestBlock)
		}
	}
	if in.ahead.Edge > edge {
		return nil, io.EOF
	}
	data := in.ahead.Data
	in.ahead = nil
	return data, nil
}

// receiver is the input that an edge is to a task. It is also its own splits, and each of them in turn.
type receiver struct {
	inbox   *inbox
	edge    int
	shuffle *plan.Element
	reader  *rows.Reader
	block   []byte
}

func (r *receiver) Splits(_ context.Context, request scheme.Request) (scheme.Splits, error) {
	r.reader = rows.NewReader(shapeOf(r.shuffle), request.BatchSize)
	return r, nil
}

func (r *receiver) Next(context.Context) (_ scheme.Split, err error) {
	r.block, err = r.inbox.next(r.edge)
	return r, err
}

func (r *receiver) Read(_ context.Context, out scheme.Receiver) error {
	return r.reader.Read(r.block, out.Batch)
}

func (*receiver) Close() error { return nil }
