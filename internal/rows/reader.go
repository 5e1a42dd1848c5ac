package rows

import "github.com/weir/weir/tuple"

// Shape says which of a batch's fields a row holds.
type Shape struct {
	Fields    tuple.Fields
	Positions []int
}

// ShapeOf returns the shape of the fields in use. A nil used means all.
func ShapeOf(fields tuple.Fields, used []bool) Shape {
	if used == nil {
		return Shape{fields, fields.Positions()}
	}
	return Shape{fields, tuple.Marked(used)}
}

// Types returns the types of a row's values.
func (s Shape) Types() []tuple.Type { return s.Fields.Pick(s.Positions).Types() }

// NewBatch returns a batch with a column for each value of a row, and those columns in the row's order.
func (s Shape) NewBatch() (*tuple.Batch, []*tuple.Column) {
	b, columns := &tuple.Batch{Columns: make([]*tuple.Column, len(s.Fields))}, tuple.NewColumns(s.Types())
	for i, position := range s.Positions {
		b.Columns[position] = columns[i]
	}
	return b, columns
}

// Reader turns runs of rows into batches.
type Reader struct {
	codec     *Codec
	batch     *tuple.Batch
	columns   []*tuple.Column
	batchSize int
	// Starts has where each record of the current batch begins in the data.
	Starts []int
}

// NewReader returns a reader of rows of that shape.
func NewReader(shape Shape, batchSize int) *Reader {
	r := &Reader{codec: NewCodec(shape.Types()), batchSize: batchSize}
	r.batch, r.columns = shape.NewBatch()
	return r
}

// Read passes all of data's rows to each, and stops at its first error.
func (r *Reader) Read(data []byte, each func(*tuple.Batch) error) error {
	for at := 0; at < len(data); {
		for r.Starts = r.Starts[:0]; at < len(data) && len(r.Starts) < r.batchSize; at += Size(data[at:]) {
			r.Starts = append(r.Starts, at)
		}
		r.batch.Len = len(r.Starts)
		r.codec.Decode(data, r.Starts, r.columns)
		if err := each(r.batch); err != nil {
			return err
		}
	}
	return nil
}
