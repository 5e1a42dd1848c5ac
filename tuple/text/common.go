package text

import (
	"math"
	"math/bits"

	"github.com/weir/weir/tuple"
)

// The functions named common... convert strings for as long as they are spelt in the usual way, and return how
// many they did. They never judge a value bad: the general readers do that, and are their oracle in the tests.

func commonInts(in []string, out []int64) int {
	out = out[:len(in)]
	for i, s := range in {
		var sign int64
		if len(s) > 1 && s[0] == '-' {
			s, sign = s[1:], -1
		}
		var v uint64
		if uint(len(s)-1) < 8 {
			w := loadDigits(s)
			if nonDigits(w) != 0 {
				return i
			}
			v = valueOf(w)
		} else if v = longDigits(s); v > math.MaxInt64 {
			return i
		}
		out[i] = int64(v) ^ sign - sign
	}
	return len(in)
}

const notDigits = math.MaxUint64

// longDigits returns the number that 1 to 19 digits spell, or notDigits.
func longDigits(s string) uint64 {
	if uint(len(s)-1) >= 19 {
		return notDigits
	}
	head := (len(s)-1)%8 + 1
	w := loadDigits(s[:head])
	v, bad := valueOf(w), nonDigits(w)
	for s = s[head:]; len(s) >= 8; s = s[8:] {
		w = load8(s) ^ zeroChars
		v, bad = v*1e8+valueOf(w), bad|nonDigits(w)
	}
	if bad != 0 {
		return notDigits
	}
	return v
}

// plainNumber reads up to 19 digits with at most one point among them. It gives notDigits for anything else.
func plainNumber(s string, point byte) (digits uint64, places int) {
	if uint(len(s)-1) >= 8 {
		return longPlainNumber(s, point)
	}
	w := loadDigits(s)
	if others := nonDigits(w); others != 0 {
		at := uint(bits.TrailingZeros64(others)) & 56
		if byte(w>>at) != point^'0' || len(s) == 1 {
			return notDigits, 0
		}
		before := uint64(1)<<at - 1
		if w = w&before<<8 | w&(^before<<8); nonDigits(w) != 0 {
			return notDigits, 0
		}
		places = int(7 - at/8)
	}
	return valueOf(w), places
}

func longPlainNumber(s string, point byte) (digits uint64, places int) {
	if len(s) > 20 {
		return notDigits, 0
	}
	at := countDigits(s)
	if at == len(s) {
		return longDigits(s), 0
	}
	whole, fraction := longDigits(s[:at]), longDigits(s[at+1:])
	if s[at] != point || whole == notDigits || fraction == notDigits {
		return notDigits, 0
	}
	places = len(s) - at - 1
	return whole*powersOfTen[places] + fraction, places
}

func commonFloats(in []string, out []float64, point byte) int {
	out = out[:len(in)]
	for i, s := range in {
		var sign uint64
		if len(s) > 1 && s[0] == '-' {
			s, sign = s[1:], 1<<63
		}
		digits, places := plainNumber(s, point)
		if digits > 1<<53 {
			return i
		}
		// Both operands are exact, so the one division rounds correctly.
		out[i] = math.Float64frombits(math.Float64bits(float64(int64(digits))/float64(int64(powersOfTen[places]))) | sign)
	}
	return len(in)
}

func commonDecimals(in []string, out []tuple.Int128, point byte, t tuple.Type) int {
	out = out[:len(in)]
	limit := powersOfTen[min(t.Precision, 18)]
	for i, s := range in {
		var sign int64
		if len(s) > 1 && s[0] == '-' {
			s, sign = s[1:], -1
		}
		digits, places := plainNumber(s, point)
		zeros := uint(int(t.Scale) - places)
		if zeros >= uint(len(powersOfTen)) {
			return i
		}
		over, v := bits.Mul64(digits, powersOfTen[zeros])
		if over != 0 || v >= limit {
			return i
		}
		out[i] = tuple.Int128Of(int64(v) ^ sign - sign)
	}
	return len(in)
}

func commonBools(in []string, out []bool) int {
	out = out[:len(in)]
	for i, s := range in {
		switch s {
		case "true", "True", "TRUE", "yes", "Yes", "YES", "1":
			out[i] = true
		case "false", "False", "FALSE", "no", "No", "NO", "0":
			out[i] = false
		default:
			return i
		}
	}
	return len(in)
}

// commonDate reads the YYYY-MM-DD that s, of at least ten bytes, starts with.
func commonDate(s string) (days int64, ok bool) {
	const dashes = 0xff<<32 | 0xff<<56
	head := load8(s) ^ load8("0000-00-")
	w := head&0xffffffff | head>>8&(0xffff<<32) | uint64(s[8]^'0')<<48 | uint64(s[9]^'0')<<56
	if nonDigits(w)|head&dashes != 0 {
		return 0, false
	}
	w = pairs(w)
	year, month, day := int(w&0xff*100+w>>16&0xff), int(w>>32&0xff), int(w>>48&0xff)
	return Days(year, month, day), isDate(year, month, day)
}

func commonDates(in []string, out []int64) int {
	out = out[:len(in)]
	for i, s := range in {
		if len(s) != 10 {
			return i
		}
		days, ok := commonDate(s)
		if !ok {
			return i
		}
		out[i] = days
	}
	return len(in)
}

func commonTimes(in []string, out []int64, zone *Zone) int {
	const colons = 0xff<<16 | 0xff<<40
	out = out[:len(in)]
	for i, s := range in {
		if len(s) < 19 || s[10] != 'T' && s[10] != ' ' {
			return i
		}
		days, ok := commonDate(s)
		w := load8(s[11:]) ^ load8("00:00:00")
		if !ok || nonDigits(w)|w&colons != 0 {
			return i
		}
		w = pairs(w)
		hour, minute, second := w&0xff, w>>24&0xff, w>>48&0xff
		if hour > 23 || minute > 59 || second > 59 {
			return i
		}
		m := moment{days: days, clock: int64(hour*3600+minute*60+second) * microsPerSecond}
		if rest := s[19:]; rest == "Z" || rest == "" && zone == utc {
			out[i] = m.local()
		} else if !m.readTail(rest) {
			return i
		} else if instant, why := m.instant(zone); why == "" {
			out[i] = instant
		} else {
			return i
		}
	}
	return len(in)
}
