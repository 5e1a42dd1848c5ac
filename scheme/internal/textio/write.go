package textio

import (
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

// blockSize is large enough to compress well and to hide the cost of a write.
const blockSize = 512 << 10

// AppendRecords appends b's records to dst, but for those that it adds to faults.
type AppendRecords func(dst []byte, b *tuple.Batch, faults *tuple.Faults) []byte

type format struct {
	header    []byte
	blockSize int
	records   AppendRecords
}

// NewFormat returns a Format whose files are a header and then records. Workers call records concurrently.
func NewFormat(target scheme.Target, header []byte, records AppendRecords) scheme.Format {
	size := int64(blockSize)
	if target.BlockSize > 0 {
		size = min(size, target.BlockSize/2) // A block grows by a batch more before it is cut.
	}
	return &format{header: header, blockSize: int(max(1, size)), records: records}
}

func (f *format) Header() []byte                              { return f.header }
func (f *format) NewEncoder() scheme.Encoder                  { return &encoder{format: f} }
func (f *format) Footer([]scheme.PlacedBlock) ([]byte, error) { return nil, nil }

type encoder struct {
	format *format
	block  []byte
}

func (e *encoder) Encode(b *tuple.Batch, faults *tuple.Faults) error {
	e.block = e.format.records(e.block, b, faults)
	return nil
}

func (e *encoder) Full() bool { return len(e.block) >= e.format.blockSize }

func (e *encoder) Cut() (scheme.Block, error) {
	block := scheme.Block{Data: e.block}
	e.block = e.block[:0]
	return block, nil
}
