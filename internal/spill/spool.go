package spill

import (
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/tuple"
)

const spoolBlockSize = 64 << 10

// Spool holds one goroutine's records in order. It implements op.Spool.
type Spool struct {
	shape     rows.Shape
	batchSize int
	codec     *rows.Codec
	store     *Store
	blocks    Blocks
	latest    []byte // the rows after the blocks
	count     int    // of those
	columns   []*tuple.Column
	idle      []*Reader
}

// NewSpool returns an empty spool. It must be Reset at the end of its use.
func (s *Space) NewSpool(shape rows.Shape, batchSize int) *Spool {
	return &Spool{shape: shape, batchSize: batchSize, codec: rows.NewCodec(shape.Types()), store: s.NewStore()}
}

// Add copies a batch's records.
func (s *Spool) Add(b *tuple.Batch) error {
	s.columns = b.Pick(s.columns, s.shape.Positions)
	s.latest, _ = s.codec.Append(s.latest, s.columns, b.Len)
	if s.count += b.Len; len(s.latest) < spoolBlockSize {
		return nil
	}
	block, err := s.store.Put(s.latest, s.count)
	if err == nil {
		s.blocks, s.latest, s.count = append(s.blocks, block), s.latest[:0], 0
	}
	return err
}

// Read passes all records to each, in order.
func (s *Spool) Read(each func(*tuple.Batch) error) error {
	if err := s.store.Flush(); err != nil {
		return err
	}
	if len(s.idle) == 0 {
		s.idle = append(s.idle, NewReader(s.shape, s.batchSize))
	}
	reader := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	defer func() { s.idle = append(s.idle, reader) }()
	if err := reader.ReadBlocks(s.blocks, each); err != nil {
		return err
	}
	return reader.Read(s.latest, each)
}

// Reset empties the spool.
func (s *Spool) Reset() {
	if len(s.blocks) > 0 {
		s.store.Release()
	}
	s.blocks, s.latest, s.count = s.blocks[:0], s.latest[:0], 0
}
