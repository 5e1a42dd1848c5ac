package tap

import (
	"context"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/tap/internal/hive"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// mostCut is how many bytes of small partitions' blocks a writer gathers before it is full.
const mostCut = 1 << 20

// block is some records that are ready for a file.
type block struct {
	// folder is the partition's path, with a slash after each name.
	folder string
	data   []byte
	// length is that of the data before it was packed.
	length int
	index  []byte
}

// blockWriter is one worker's writer for an output that has no partitions.
type blockWriter struct {
	parts   *parts
	encoder scheme.Encoder
	pack    packer // nil if there is no compression
	// folder is where the encoder's records belong.
	folder string
	blocks []block
	buffer []byte
}

func (w *blockWriter) Write(b *tuple.Batch, faults *tuple.Faults) error {
	return w.encoder.Encode(b, faults)
}

func (w *blockWriter) Full() bool { return w.encoder.Full() || len(w.buffer) >= mostCut }

func (w *blockWriter) Seal() error { return w.cut(false) }

// cut ends the encoder's block. Unless more is to be encoded before the flush, the block stays in the encoder's memory.
func (w *blockWriter) cut(more bool) error {
	encoded, err := w.encoder.Cut()
	if err != nil || len(encoded.Data) == 0 {
		return err
	}
	data, start := encoded.Data, len(w.buffer)
	if w.pack != nil {
		w.buffer = w.pack(w.buffer, data)
		data = w.buffer[start:]
	} else if more {
		w.buffer = append(w.buffer, data...)
		data = w.buffer[start:]
	}
	w.blocks = append(w.blocks, block{folder: w.folder, data: data, length: len(encoded.Data), index: encoded.Index})
	return nil
}

func (w *blockWriter) Flush(context.Context) error {
	blocks := w.blocks
	w.blocks, w.buffer = w.blocks[:0], w.buffer[:0]
	return w.parts.write(blocks)
}

// partitionWriter cuts a block wherever the partition changes.
type partitionWriter struct {
	blockWriter
	fields tuple.Fields
	// keys and rest are the positions of the partition's fields and of those in the files.
	keys, rest []int

	name, value []byte
	run         tuple.Batch
	columns     []tuple.Column
	faults      tuple.Faults
}

func (w *partitionWriter) Write(b *tuple.Batch, faults *tuple.Faults) error {
	var end int
	for start := 0; start < b.Len; start = end {
		end = b.Len
		for _, key := range w.keys {
			end = endOfRun(b.Columns[key], start, end)
		}
		if bad := w.nameFolder(b, start); bad != nil {
			for row := start; row < end; row++ {
				faults.Add(row, bad)
			}
			continue
		}
		if w.folder != string(w.name) {
			if err := w.cut(true); err != nil {
				return err
			}
			w.folder = string(w.name)
		}
		if err := w.encode(b, start, end, faults); err != nil {
			return err
		}
	}
	return nil
}

func (w *partitionWriter) nameFolder(b *tuple.Batch, row int) (err error) {
	w.name = w.name[:0]
	for _, key := range w.keys {
		c := b.Columns[key]
		pair := hive.Pair{Key: w.fields[key].Name, Null: c.IsNull(row)}
		switch {
		case pair.Null:
		case c.Type == tuple.Float && c.Floats[row] == 0:
			pair.Value = "0" // As a key, -0 is 0.
		default:
			w.value = text.Append(w.value[:0], c, row)
			pair.Value = tuple.View(w.value)
		}
		if c.Type == tuple.Bytes && !pair.Null && pair.Value == "" {
			return tuple.BadValue(pair.Key, "", "would be read back from a folder's name as null")
		}
		if w.name, err = hive.AppendName(w.name, pair); err != nil {
			return tuple.BadValue(pair.Key, pair.Value, err.Error())
		}
		w.name = append(w.name, '/')
	}
	return nil
}

func (w *partitionWriter) encode(b *tuple.Batch, start, end int, faults *tuple.Faults) error {
	w.run.Len, w.run.Columns, w.columns = end-start, w.run.Columns[:0], tuple.Resize(w.columns, len(w.rest))
	for i, position := range w.rest {
		w.columns[i] = b.Columns[position].Slice(start, end)
		w.run.Columns = append(w.run.Columns, &w.columns[i])
	}
	w.faults.Reset()
	err := w.encoder.Encode(&w.run, &w.faults)
	for _, fault := range w.faults.All() {
		faults.Add(start+fault.Row, fault.Err)
	}
	return err
}

// endOfRun returns the first row before end that differs from start's, or else end.
func endOfRun(c *tuple.Column, start, end int) int {
	if c.HasNulls() {
		if end = endOfEqual(c.Nulls, start, end); c.Nulls[start] {
			return end
		}
	}
	switch c.Type.Storage() {
	case tuple.InInts:
		return endOfEqual(c.Ints, start, end)
	case tuple.InFloats:
		return endOfEqual(c.Floats, start, end)
	case tuple.InDecimals:
		return endOfEqual(c.Decimals, start, end)
	case tuple.InBools:
		return endOfEqual(c.Bools, start, end)
	}
	return endOfEqual(c.Strings, start, end)
}

func endOfEqual[T comparable](values []T, start, end int) int {
	row := start + 1
	for row < end && values[row] == values[start] {
		row++
	}
	return row
}
