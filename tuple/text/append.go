package text

import (
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/weir/weir/tuple"
)

// Append appends the value of a row that is not null, as text.
// Like all of the package's Append functions, it may write over dst's spare capacity.
func Append(dst []byte, c *tuple.Column, row int) []byte {
	switch c.Type.Kind {
	case tuple.KindInt:
		return AppendInt(dst, c.Ints[row])
	case tuple.KindFloat:
		return AppendFloat(dst, c.Floats[row])
	case tuple.KindDecimal:
		return AppendDecimal(dst, c.Decimals[row], c.Type.Scale)
	case tuple.KindBool:
		return AppendBool(dst, c.Bools[row])
	case tuple.KindDate:
		return AppendDate(dst, c.Ints[row])
	case tuple.KindTime:
		return AppendTime(dst, c.Ints[row])
	case tuple.KindBytes:
		return base64.StdEncoding.AppendEncode(dst, tuple.ViewBytes(c.Strings[row]))
	default:
		return append(dst, c.Strings[row]...)
	}
}

// AppendJSON appends the value of any row, null too, as JSON.
func AppendJSON(dst []byte, c *tuple.Column, row int) []byte {
	switch kind := c.Type.Kind; {
	case c.IsNull(row):
		return append(dst, "null"...)
	case kind == tuple.KindString:
		return AppendQuoted(dst, c.Strings[row])
	case kind == tuple.KindDate, kind == tuple.KindTime, kind == tuple.KindBytes,
		kind == tuple.KindFloat && (math.IsNaN(c.Floats[row]) || math.IsInf(c.Floats[row], 0)):
		return append(Append(append(dst, '"'), c, row), '"')
	default:
		return Append(dst, c, row)
	}
}

// AppendBool appends true or false.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, "true"...)
	}
	return append(dst, "false"...)
}

// AppendDate appends the date that is so many days after 1970-01-01, as 2026-03-01.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := Civil(days)
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	if year > 9999 {
		dst, year = appendUint(dst, uint64(year/10000)), year%10000
	}
	dst = binary.LittleEndian.AppendUint16(dst, digitPairs[uint32(year)/100%128])
	return binary.LittleEndian.AppendUint64(dst, threePairs(uint32(year)%100, uint32(month), uint32(day), '-'))
}

// AppendTime appends an instant as 2026-03-01T09:30:00Z, with a fraction only if it has one.
func AppendTime(dst []byte, micros int64) []byte {
	days, clock := floorDiv(micros, microsPerDay)
	seconds := uint32(uint64(clock) / microsPerSecond)
	minutes, hours := seconds/60, seconds/3600
	w := threePairs(hours, minutes-hours*60, seconds-minutes*60, ':')
	dst = binary.LittleEndian.AppendUint64(append(AppendDate(dst, days), 'T'), w)
	if fraction := uint64(clock) - uint64(seconds)*microsPerSecond; fraction != 0 {
		dst = appendMillionths(dst, fraction)
	}
	return append(dst, 'Z')
}
