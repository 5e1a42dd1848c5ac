package text

import (
	"encoding/base64"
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
	century := uint64(uint32(year) / 100)
	w := splitPairs(century | (uint64(year)-century*100)<<16 | uint64(month)<<32 | uint64(day)<<48)
	dst = appendWord(dst, w&0xffffffff|w&(0xffff<<32)<<8|load8("0000-00-"), 8)
	return append(dst, byte(w>>48)|'0', byte(w>>56)|'0')
}

// AppendTime appends an instant as 2026-03-01T09:30:00Z, with a fraction only if it has one.
func AppendTime(dst []byte, micros int64) []byte {
	days, clock := floorDiv(micros, microsPerDay)
	seconds, fraction := uint64(clock)/microsPerSecond, uint64(clock)%microsPerSecond
	minutes, hours := uint64(uint32(seconds)/60), uint64(uint32(seconds)/3600)
	w := splitPairs(hours | (minutes-hours*60)<<16 | (seconds-minutes*60)<<32)
	dst = append(AppendDate(dst, days), 'T')
	dst = appendWord(dst, w&0xffff|w&(0xffff<<16)<<8|w&(0xffff<<32)<<16|load8("00:00:00"), 8)
	return append(appendMillionths(dst, fraction), 'Z')
}
