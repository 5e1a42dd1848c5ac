// Package native is weir's own binary format, in which one job hands records of any type to the next.
//
// A file is the line "weir records 1", where 1 is the format's version, and then frames. A frame is the length of its
// content and that content's CRC-32C, each in four bytes with the lowest first, and the content. The first frame
// lists the fields as JSON, the last is empty, and each of the others holds the number of its rows, in
// four bytes, and those rows as package rows stores them.
package native

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math"

	"github.com/weir/weir/internal/memory"
	"github.com/weir/weir/internal/rows"
	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tuple"
)

const (
	signature  = "weir records 1\n"
	frameStart = 8
	countSize  = 4
	blockSize  = 1 << 20
)

// Scheme returns the format.
func Scheme() scheme.Scheme { return native{} }

type native struct{}

func (native) String() string    { return "native" }
func (native) Extension() string { return ".weir" }
func (native) Validate() error   { return nil }

func checksum(content []byte) uint32 {
	return crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli))
}

func appendFrame(dst, content []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(content)))
	return append(binary.LittleEndian.AppendUint32(dst, checksum(content)), content...)
}

type storedField struct{ Name, Type string }

func (native) Format(target scheme.Target) (scheme.Format, error) {
	stored := make([]storedField, len(target.Fields))
	for i, f := range target.Fields {
		stored[i] = storedField{Name: f.Name, Type: f.Type.String()}
	}
	listed, err := json.Marshal(stored)
	f := &format{types: target.Fields.Types(), header: appendFrame([]byte(signature), listed), blockSize: blockSize}
	if target.BlockSize > 0 {
		f.blockSize = int(min(blockSize, target.BlockSize/2))
	}
	return f, err
}

type format struct {
	types     []tuple.Type
	header    []byte
	blockSize int
}

func (f *format) Header() []byte                            { return f.header }
func (*format) Footer([]scheme.PlacedBlock) ([]byte, error) { return appendFrame(nil, nil), nil }

func (f *format) NewEncoder() scheme.Encoder {
	return &encoder{codec: rows.NewCodec(f.types), blockSize: f.blockSize}
}

type encoder struct {
	codec       *rows.Codec
	blockSize   int
	count       int
	rows, frame []byte
}

func (e *encoder) Encode(b *tuple.Batch, _ *tuple.Faults) error {
	if e.count == 0 {
		e.rows = memory.Grow(e.rows, countSize)[:countSize]
	}
	e.rows, _ = e.codec.Append(e.rows, b.Columns, b.Len)
	e.count += b.Len
	return nil
}

func (e *encoder) Full() bool { return len(e.rows) >= e.blockSize }

func (e *encoder) Cut() (scheme.Block, error) {
	switch {
	case e.count == 0:
		return scheme.Block{}, nil
	case int64(len(e.rows)) > math.MaxUint32:
		return scheme.Block{}, errors.New("a batch of records has more than 4 GB")
	}
	binary.LittleEndian.PutUint32(e.rows, uint32(e.count))
	e.frame, e.rows, e.count = appendFrame(e.frame[:0], e.rows), e.rows[:0], 0
	return scheme.Block{Data: e.frame}, nil
}
