package spill

import (
	"sync"

	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/tuple"
)

// PartitionCount is how many ways rows are divided at a time: by one byte of their keys' hash.
const PartitionCount = 256

// Blocks are rows in no order.
type Blocks []Block

// Size returns their bytes and rows in all.
func (bs Blocks) Size() (bytes, rows int64) {
	for _, b := range bs {
		bytes, rows = bytes+int64(b.Size), rows+int64(b.Rows)
	}
	return bytes, rows
}

// Reader turns blocks into batches, on one goroutine.
type Reader struct {
	*rows.Reader
	buffer []byte
	// Data is the block that is being read.
	Data []byte
}

// NewReader returns a reader of rows of that shape.
func NewReader(shape rows.Shape, batchSize int) *Reader {
	return &Reader{Reader: rows.NewReader(shape, batchSize)}
}

// ReadBlocks passes all records to each, in the same order every time, and stops at its first error.
func (r *Reader) ReadBlocks(blocks Blocks, each func(*tuple.Batch) error) (err error) {
	for _, block := range blocks {
		if r.Data, err = block.Load(&r.buffer); err != nil {
			return err
		}
		if err := r.Read(r.Data, each); err != nil {
			return err
		}
	}
	return nil
}

// Partitions hold the rows that many goroutines have divided by hash.
type Partitions struct {
	stores Stores
	mu     sync.Mutex
	// Blocks are complete once every Scatter has been closed.
	Blocks [PartitionCount]Blocks
}

// NewPartitions returns empty partitions.
func (s *Space) NewPartitions() *Partitions { return &Partitions{stores: Stores{Space: s}} }

// Range returns the blocks of the partitions from lo up to hi.
func (p *Partitions) Range(lo, hi int) Blocks {
	var blocks Blocks
	for _, partition := range p.Blocks[lo:hi] {
		blocks = append(blocks, partition...)
	}
	return blocks
}

// Release frees all rows.
func (p *Partitions) Release() {
	p.stores.Release()
	clear(p.Blocks[:])
}

// Partitioned is anything that is divided by hash.
type Partitioned interface {
	// SizeOf returns the bytes of one partition.
	SizeOf(partition int) int64
}

// SizeOf implements Partitioned.
func (p *Partitions) SizeOf(partition int) int64 {
	bytes, _ := p.Blocks[partition].Size()
	return bytes
}

// Ranges divides the partitions that have rows into ranges, each of one partition or of at most that many bytes.
func Ranges(most int64, sides ...Partitioned) (ranges [][2]int) {
	var total int64
	for i := range PartitionCount {
		var size int64
		for _, side := range sides {
			size += side.SizeOf(i)
		}
		switch {
		case size == 0:
		case len(ranges) > 0 && total+size <= most:
			ranges[len(ranges)-1][1], total = i+1, total+size
		default:
			ranges, total = append(ranges, [2]int{i, i + 1}), size
		}
	}
	return ranges
}

// Scatter adds one goroutine's rows to Partitions.
type Scatter struct {
	to        *Partitions
	store     *Store
	codec     *rows.Codec
	blockSize int
	encoded   []byte
	staged    [PartitionCount][]byte
	counts    [PartitionCount]int
}

// NewScatter returns a scatter for rows of those types, which holds about that much memory.
func (p *Partitions) NewScatter(types []tuple.Type, memory int64) *Scatter {
	return &Scatter{to: p, store: p.stores.New(), codec: rows.NewCodec(types), blockSize: int(min(max(memory/PartitionCount, 1<<10), 32<<10))}
}

// Add adds a record to each of those partitions.
func (s *Scatter) Add(columns []*tuple.Column, partitions []uint8) error {
	data, starts := s.codec.Append(s.encoded[:0], columns, len(partitions))
	s.encoded = data
	for i, partition := range partitions {
		row := data[starts[i]:starts[i+1]]
		if len(s.staged[partition])+len(row) > cap(s.staged[partition]) {
			if err := s.makeRoom(partition, len(row)); err != nil {
				return err
			}
		}
		s.staged[partition] = append(s.staged[partition], row...)
		s.counts[partition]++
	}
	return nil
}

// makeRoom starts small, so that a few rows cost little.
func (s *Scatter) makeRoom(partition uint8, size int) error {
	if len(s.staged[partition])+size > s.blockSize {
		if err := s.put(partition); err != nil {
			return err
		}
	}
	if staged := s.staged[partition]; len(staged)+size > cap(staged) {
		s.staged[partition] = append(make([]byte, 0, max(len(staged)+size, min(16*(len(staged)+size), s.blockSize))), staged...)
	}
	return nil
}

func (s *Scatter) put(partition uint8) error {
	if s.counts[partition] == 0 {
		return nil
	}
	block, err := s.store.Put(s.staged[partition], s.counts[partition])
	if err != nil {
		return err
	}
	if s.staged[partition], s.counts[partition] = s.staged[partition][:0], 0; cap(s.staged[partition]) > s.blockSize {
		s.staged[partition] = nil
	}
	s.to.mu.Lock()
	defer s.to.mu.Unlock()
	s.to.Blocks[partition] = append(s.to.Blocks[partition], block)
	return nil
}

// Close hands over the rows that the scatter still holds.
func (s *Scatter) Close() error {
	for partition := range PartitionCount {
		if err := s.put(uint8(partition)); err != nil {
			return err
		}
	}
	return s.store.Flush()
}
