package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weir/weir/tuple"
)

// intervalType stands for the one old annotation that has no logical type.
type intervalType struct{ format.NullType }

var (
	millis = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros = format.TimeUnit{Value: &format.MicroSeconds{}}

	logicalOfConverted = map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.UTF8:            &format.StringType{},
		deprecated.Enum:            &format.EnumType{},
		deprecated.Json:            &format.JsonType{},
		deprecated.Map:             &format.MapType{},
		deprecated.MapKeyValue:     &format.MapType{},
		deprecated.List:            &format.ListType{},
		deprecated.Date:            &format.DateType{},
		deprecated.TimeMillis:      &format.TimeType{Unit: millis},
		deprecated.TimeMicros:      &format.TimeType{Unit: micros},
		deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.Uint32:          &format.IntType{BitWidth: 32},
		deprecated.Uint64:          &format.IntType{BitWidth: 64},
		deprecated.Interval:        &intervalType{},
	}
)

// logicalType returns an element's annotation, in the new form whichever form it has. It is nil if there is none.
func logicalType(e *format.SchemaElement) format.LogicalTypeValue {
	switch {
	case e.LogicalType.Value != nil || !e.ConvertedType.Valid:
		return e.LogicalType.Value
	case e.ConvertedType.V == deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	}
	return logicalOfConverted[e.ConvertedType.V]
}

// risk says which of a column's values can be bad.
type risk uint8

const (
	noRisk     risk = iota
	atExtremes      // none, if the least and the greatest are good
	anywhere
)

// meaning is how a leaf's stored values become one of our types.
type meaning struct {
	Type tuple.Type
	// convert is nil if the stored values will do.
	convert func(v *values)
	risk    risk
	// ordered is true if the column's statistics bound the converted values.
	ordered bool
}

// meaningOf picks the type that holds a leaf's values without loss. Where the leaf has several readings,
// want chooses; values inside json are wanted as json. An annotation that does not suit the stored type is ignored.
func meaningOf(n *node, want tuple.Kind) meaning {
	physical := n.physical()
	isInt := physical.Raw() == tuple.Int
	isFixed := func(length int) bool { return physical.Type == format.FixedLenByteArray && physical.Length == length }
	isText := want == tuple.KindString
	switch logical := n.logical.(type) {
	case *format.StringType, *format.EnumType:
		isText = want != tuple.KindBytes
	case *format.JsonType:
		if physical.Type == format.ByteArray && want != tuple.KindString && want != tuple.KindBytes {
			return meaning{Type: tuple.JSON, convert: compactJSON, risk: anywhere}
		}
	case *format.NullType:
		return meaning{Type: tuple.String, convert: allNull}
	case *format.DateType:
		if physical.Type == format.Int32 {
			return dateMeaning(want)
		}
	case *format.TimeType:
		if isInt && logical.Unit.Value != nil && want != tuple.KindInt {
			return meaning{Type: tuple.String, convert: clockText(logical.Unit.Value.Duration()), risk: anywhere}
		}
	case *format.TimestampType:
		if physical.Type == format.Int64 && logical.Unit.Value != nil {
			unit := logical.Unit.Value.Duration()
			return timestampMeaning(instantAt(unit), unit, want)
		}
	case *format.IntType:
		if !logical.IsSigned && physical.Type == format.Int32 {
			return meaning{Type: tuple.Int, convert: fromUint32, ordered: true}
		}
		if !logical.IsSigned && physical.Type == format.Int64 {
			return meaning{Type: tuple.Decimal(20, 0), convert: fromUint64, ordered: true}
		}
	case *format.DecimalType:
		if (isInt || physical.Raw() == tuple.Bytes) && logical.Precision > 0 && logical.Precision <= maxWideDigits &&
			logical.Scale >= 0 && logical.Scale <= logical.Precision {
			return decimalMeaning(logical)
		}
	case *format.UUIDType:
		if isFixed(16) && want != tuple.KindBytes {
			return meaning{Type: tuple.String, convert: uuidText}
		}
	case *format.Float16Type:
		if isFixed(2) {
			return meaning{Type: tuple.Float, convert: fromFloat16, ordered: true}
		}
	case *intervalType:
		if isFixed(12) {
			return meaning{Type: tuple.String, convert: intervalText}
		}
	}
	switch {
	case physical.Type == format.Int96:
		m := timestampMeaning(int96At, time.Nanosecond, want)
		m.ordered = false
		return m
	case isText && physical.Raw() == tuple.Bytes:
		return meaning{Type: tuple.String, convert: checkText, risk: anywhere, ordered: true}
	}
	return meaning{Type: physical.Raw(), ordered: true}
}

func decimalMeaning(d *format.DecimalType) meaning {
	if d.Precision > tuple.MaxPrecision {
		return meaning{Type: tuple.String, convert: wideDecimalText(int(d.Scale)), risk: anywhere}
	}
	return meaning{Type: tuple.Decimal(uint8(d.Precision), uint8(d.Scale)), convert: toDecimals, risk: atExtremes, ordered: true}
}
