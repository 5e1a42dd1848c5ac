package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

const (
	// A row group ends at these sizes: large enough for dictionaries to pay, and small enough to be read in parallel.
	groupRows  = 256 << 10
	groupBytes = 64 << 20
	// heldCopies allows for the block that is made of what is held, and for the spare room of growing buffers.
	heldCopies = 3
)

// encoder builds row groups. It compresses each page as it fills, while that is still in the cache.
type encoder struct {
	*fileFormat
	columns []chunkWriter
	pages   pageWriter
	rows    int
	sizes   []int // the bytes in each column of the latest batch
	good    *tuple.Batch
	keep    []int32
	data    []byte
}

func (f *fileFormat) NewEncoder() scheme.Encoder {
	e := &encoder{fileFormat: f, pages: pageWriter{codec: f.codec}, good: tuple.NewBatch(f.Fields, nil)}
	e.columns, e.sizes = make([]chunkWriter, len(f.Fields)), make([]int, len(f.Fields))
	for i, field := range f.Fields {
		e.columns[i].init(field, f.elements[i+1].Type.V, &e.pages)
	}
	return e
}

func (e *encoder) Encode(b *tuple.Batch, faults *tuple.Faults) error {
	for i, field := range e.Fields {
		e.sizes[i] = checkColumn(field, b.Columns[i], faults)
	}
	if faults.Len() > 0 {
		e.keep = faults.Good(e.keep[:0], b.Len)
		e.good.Gather(b, e.keep)
		b = e.good
	}
	if b.Len == 0 {
		return nil
	}
	for i := range e.columns {
		if err := e.columns[i].add(b.Columns[i], e.sizes[i]); err != nil {
			return err
		}
	}
	e.rows += b.Len
	return nil
}

// checkColumn finds the values that Parquet cannot hold. It returns the bytes in the column's strings.
func checkColumn(field tuple.Field, c *tuple.Column, faults *tuple.Faults) (size int) {
	reject := func(row int, reason string) {
		if !c.IsNull(row) {
			faults.Add(row, tuple.BadValue(field.Name, c.Strings[row], reason))
		}
	}
	if size = bytesIn(c.Strings); size > largestValue {
		for row, s := range c.Strings {
			if len(s) > largestValue {
				reject(row, fmt.Sprintf("is over Parquet's limit of %d MB", largestValue>>20))
			}
		}
	}
	if field.Type != tuple.Bytes {
		for row := firstInvalid(c.Strings, 0); row < len(c.Strings); row = firstInvalid(c.Strings, row+1) {
			reject(row, "is not valid UTF-8, which a Parquet string must be: cast it to bytes to keep it")
		}
	}
	return size
}

func bytesIn(values []string) (size int) {
	for _, s := range values {
		size += len(s)
	}
	return size
}

func (e *encoder) Full() bool {
	if e.rows == 0 {
		return false
	}
	held := 0
	for i := range e.columns {
		held += e.columns[i].held()
	}
	return e.rows >= groupRows || held >= groupBytes || e.BlockSize > 0 && int64(heldCopies*held) >= e.BlockSize
}

func (e *encoder) Cut() (scheme.Block, error) {
	if e.rows == 0 {
		return scheme.Block{}, nil
	}
	g := format.RowGroup{NumRows: int64(e.rows), Columns: make([]format.ColumnChunk, len(e.columns))}
	e.data, e.rows = e.data[:0], 0
	for i := range e.columns {
		chunk := &g.Columns[i].MetaData
		chunk.Codec, chunk.NumValues = e.compression, g.NumRows
		var err error
		if e.data, err = e.columns[i].finish(e.data, chunk); err != nil {
			return scheme.Block{}, err
		}
		g.TotalByteSize += chunk.TotalUncompressedSize
	}
	g.TotalCompressedSize = int64(len(e.data))
	index, err := wire.Marshal(&g)
	return scheme.Block{Data: e.data, Index: index}, err
}
