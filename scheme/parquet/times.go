package parquet

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// instant is a stored timestamp of any unit. nanos is from 0 to just under a second.
type instant struct{ seconds, nanos int64 }

const (
	nanosInSecond = int64(time.Second)
	secondsInDay  = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

func floorDiv(a, b int64) (quotient, remainder int64) {
	if quotient, remainder = a/b, a%b; remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

func instantOf(count int64, unit time.Duration) instant {
	seconds, rest := floorDiv(count, int64(time.Second/unit))
	return instant{seconds, rest * int64(unit)}
}

func instantAt(unit time.Duration) func(*tuple.Column, int) instant {
	if unit == time.Nanosecond { // The usual case divides by a constant.
		return func(raw *tuple.Column, row int) instant { return instantOf(raw.Ints[row], time.Nanosecond) }
	}
	return func(raw *tuple.Column, row int) instant { return instantOf(raw.Ints[row], unit) }
}

// int96At reads Impala's timestamps: the nanoseconds into a Julian day, and then the day.
func int96At(raw *tuple.Column, row int) instant {
	stored := tuple.ViewBytes(raw.Strings[row])
	t := instantOf(int64(binary.LittleEndian.Uint64(stored)), time.Nanosecond)
	t.seconds += (int64(int32(binary.LittleEndian.Uint32(stored[8:]))) - julianEpoch) * secondsInDay
	return t
}

// inYears reports whether t is in the years that our dates and times cover.
func (t instant) inYears() bool {
	return t.seconds >= text.MinDate*secondsInDay && t.seconds < (text.MaxDate+1)*secondsInDay
}

// unixNanos returns the nanoseconds since 1970, if they fit.
func (t instant) unixNanos() (n int64, fits bool) {
	n = t.seconds*nanosInSecond + t.nanos
	return n, instantOf(n, time.Nanosecond) == t
}

func (t instant) appendText(dst []byte) []byte {
	return time.Unix(t.seconds, t.nanos).UTC().AppendFormat(dst, time.RFC3339Nano)
}

func (t instant) appendClock(dst []byte) []byte {
	return time.Unix(t.seconds, t.nanos).UTC().AppendFormat(dst, "15:04:05.999999999")
}

func appendDay(dst []byte, days int64) []byte {
	return time.Unix(days*secondsInDay, 0).UTC().AppendFormat(dst, time.DateOnly)
}

const outsideYears = "is outside the years 1 to 9999: declare the field as string to keep it"

func wantsText(want tuple.Kind) bool { return want == tuple.KindString || want == tuple.KindJSON }

func dateMeaning(want tuple.Kind) meaning {
	if wantsText(want) {
		return meaning{Type: tuple.String, convert: func(v *values) {
			for i, days := range v.raw.Ints {
				v.Strings[i] = v.arena.Keep(appendDay(v.room(), days))
			}
		}}
	}
	return meaning{Type: tuple.Date, risk: atExtremes, ordered: true, convert: func(v *values) {
		for i, days := range v.Ints {
			if days < text.MinDate || days > text.MaxDate {
				v.reject(i, string(appendDay(nil, days)), outsideYears)
			}
		}
	}}
}

// timestampMeaning reads timestamps as times or else, to keep all of their digits, as text or nanoseconds.
func timestampMeaning(at func(*tuple.Column, int) instant, unit time.Duration, want tuple.Kind) meaning {
	m := meaning{Type: tuple.Time, risk: atExtremes, ordered: true}
	switch {
	case wantsText(want):
		return meaning{Type: tuple.String, convert: func(v *values) {
			for i := range v.Strings {
				v.Strings[i] = v.arena.Keep(at(v.raw, i).appendText(v.room()))
			}
		}}
	case want == tuple.KindInt:
		m.Type, m.convert = tuple.Int, toNanos(at)
	case unit == time.Microsecond:
		m.convert = checkMicros
	case unit > time.Microsecond || want == tuple.KindTime:
		m.convert = toMicros(at, true)
	default:
		m.convert, m.risk = toMicros(at, false), anywhere
	}
	return m
}

func toNanos(at func(*tuple.Column, int) instant) func(*values) {
	return func(v *values) {
		for i := range v.Ints {
			t := at(v.raw, i)
			nanos, fits := t.unixNanos()
			if v.Ints[i] = nanos; !fits {
				v.reject(i, string(t.appendText(nil)), "does not fit an int of nanoseconds: declare the field as time or string")
			}
		}
	}
}

func checkMicros(v *values) {
	for i, count := range v.Ints {
		if uint64(count-text.MinTime) > text.MaxTime-text.MinTime {
			v.reject(i, string(instantOf(count, time.Microsecond).appendText(nil)), outsideYears)
		}
	}
}

func toMicros(at func(*tuple.Column, int) instant, mayDropDigits bool) func(*values) {
	return func(v *values) {
		for i := range v.Ints {
			t := at(v.raw, i)
			switch v.Ints[i] = t.seconds*1e6 + t.nanos/1e3; {
			case !t.inYears():
				v.reject(i, string(t.appendText(nil)), outsideYears)
			case !mayDropDigits && t.nanos%1e3 != 0:
				v.reject(i, string(t.appendText(nil)),
					"has digits beyond microseconds: declare the field as time to drop them, or as int to keep the nanoseconds")
			}
		}
	}
}

// inZone takes times that were stored as a clock showed them, with no offset, to be that zone's.
func inZone(m meaning, zone *text.Zone, name string) meaning {
	return meaning{Type: tuple.Time, risk: anywhere, convert: func(v *values) {
		m.convert(v)
		for i, local := range v.Ints {
			if v.IsNull(i) {
				continue
			}
			var exists bool
			if v.Ints[i], exists = zone.Instant(local); !exists || v.Ints[i] < text.MinTime || v.Ints[i] > text.MaxTime {
				v.reject(i, strings.TrimSuffix(string(text.AppendTime(nil, local)), "Z"), "does not exist in "+name)
			}
		}
	}}
}

// clockText writes times of day.
func clockText(unit time.Duration) func(*values) {
	return func(v *values) {
		for i, count := range v.raw.Ints {
			switch t := instantOf(count, unit); {
			case t == instant{seconds: secondsInDay}:
				v.Strings[i] = "24:00:00"
			case t.seconds < 0 || t.seconds >= secondsInDay:
				v.reject(i, strconv.FormatInt(count, 10), "is not a time of day: declare the field as int to keep it")
			default:
				v.Strings[i] = v.arena.Keep(t.appendClock(v.room()))
			}
		}
	}
}
