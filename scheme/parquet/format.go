package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/codec"
	"github.com/weir/weir/scheme/parquet/internal/wire"
	"github.com/weir/weir/tuple"
)

// createdBy has the form that Java readers must be able to parse before they trust statistics.
const createdBy = "weir version 1.0.0 (build parquet)"

// fileFormat writes files whose blocks are row groups. A block's index is its metadata, with offsets from its own start.
type fileFormat struct {
	scheme.Target
	compression format.CompressionCodec
	codec       codec.Codec
	// elements has the root of the schema, and then one for each field.
	elements []format.SchemaElement
}

func (s parquetScheme) Format(target scheme.Target) (scheme.Format, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if len(target.Fields) == 0 {
		return nil, errors.New("a Parquet file needs at least one field: keep one that is not in partition")
	}
	f := &fileFormat{Target: target, compression: compressions[s.compression()]}
	f.elements = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(target.Fields)))}}
	for _, field := range target.Fields {
		if err := field.Type.Validate(); err != nil {
			return nil, fmt.Errorf("field %q: %w", field.Name, err)
		}
		f.elements = append(f.elements, elementOf(field))
	}
	var err error
	f.codec, err = wire.Codec(f.compression)
	return f, err
}

// These are the most digits that fit each of the integer types.
const (
	int32Digits = 9
	int64Digits = 18
)

// elementOf annotates a field both ways, for new readers and old.
func elementOf(field tuple.Field) format.SchemaElement {
	e := format.SchemaElement{Name: field.Name, RepetitionType: thrift.New(format.Optional)}
	annotate := func(t format.Type, old deprecated.ConvertedType) {
		e.Type, e.ConvertedType, e.LogicalType.Value = thrift.New(t), thrift.New(old), logicalOfConverted[old]
	}
	switch t := field.Type; t.Kind {
	case tuple.KindInt:
		e.Type.Set(format.Int64)
	case tuple.KindFloat:
		e.Type.Set(format.Double)
	case tuple.KindBool:
		e.Type.Set(format.Boolean)
	case tuple.KindBytes:
		e.Type.Set(format.ByteArray)
	case tuple.KindString:
		annotate(format.ByteArray, deprecated.UTF8)
	case tuple.KindJSON:
		annotate(format.ByteArray, deprecated.Json)
	case tuple.KindDate:
		annotate(format.Int32, deprecated.Date)
	case tuple.KindTime:
		annotate(format.Int64, deprecated.TimestampMicros)
	case tuple.KindDecimal:
		switch {
		case t.Precision <= int32Digits:
			annotate(format.Int32, deprecated.Decimal)
		case t.Precision <= int64Digits:
			annotate(format.Int64, deprecated.Decimal)
		default:
			annotate(format.FixedLenByteArray, deprecated.Decimal)
			e.TypeLength.Set(16)
		}
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		e.LogicalType.Value = logicalType(&e)
	}
	return e
}

func (f *fileFormat) Header() []byte { return []byte(wire.Magic) }

func (f *fileFormat) Footer(blocks []scheme.PlacedBlock) ([]byte, error) {
	metadata := format.FileMetaData{Version: 1, CreatedBy: createdBy, Schema: f.elements, RowGroups: make([]format.RowGroup, len(blocks))}
	for range f.Fields {
		metadata.ColumnOrders = append(metadata.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	for i, block := range blocks {
		g := &metadata.RowGroups[i]
		if _, err := wire.Unmarshal(block.Index, g); err != nil {
			return nil, fmt.Errorf("the index of a row group: %w", err)
		}
		g.FileOffset, g.Ordinal = block.Offset, int16(min(i, math.MaxInt16))
		metadata.NumRows += g.NumRows
		for c := range g.Columns {
			chunk := &g.Columns[c].MetaData
			chunk.DataPageOffset += block.Offset
			if slices.ContainsFunc(chunk.Encoding, isIndexed) {
				chunk.DictionaryPageOffset += block.Offset
			}
		}
	}
	return wire.AppendFooter(nil, &metadata)
}
