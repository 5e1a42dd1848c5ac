package text

import "github.com/weir/weir/tuple"

// The code here converts the values that are spelt in the usual way, a column at a time. It never judges a value
// bad: it leaves the rest to the general readers, which are its oracle in the tests.

// parseCommon appends to left the rows that it does not convert, which may include null ones.
func (p *Parser) parseCommon(left []int32, in, out *tuple.Column) []int32 {
	switch kind := p.typ.Kind; {
	case kind == tuple.KindString:
		copy(out.Strings, in.Strings)
	case kind == tuple.KindInt:
		for row, places := range p.plainNumbers(in, out.Ints) {
			if places != 0 {
				left = append(left, int32(row))
			}
		}
	case kind == tuple.KindFloat:
		p.digits = tuple.Resize(p.digits, len(in.Strings))
		return commonFloats(left, p.digits, p.plainNumbers(in, p.digits), out.Floats)
	case kind == tuple.KindDecimal:
		p.digits = tuple.Resize(p.digits, len(in.Strings))
		return commonDecimals(left, p.digits, p.plainNumbers(in, p.digits), out.Decimals, p.typ)
	case kind == tuple.KindBool:
		return commonBools(left, in.Strings, out.Bools)
	case kind == tuple.KindDate && p.layout == nil:
		return commonDates(left, in.Strings, out.Ints)
	case kind == tuple.KindTime && p.layout == nil:
		return commonTimes(left, in.Strings, out.Ints, p.zone)
	case p.layout != nil && p.layout.fixed != nil:
		return p.fixedMoments(left, in.Strings, out.Ints)
	default:
		for row := range in.Strings {
			left = append(left, int32(row))
		}
	}
	return left
}

// plainNumbers fills digits and returns the places. A null row counts as zero, so that no later loop branches on it.
func (p *Parser) plainNumbers(in *tuple.Column, digits []int64) []uint8 {
	p.places = tuple.Resize(p.places, len(in.Strings))
	places := p.places
	plainNumbers(in.Strings, digits, places, p.marks.point())
	for row, null := range in.Nulls {
		var mask int64
		if null {
			mask = 1
		}
		digits[row] &= mask - 1
		places[row] &= uint8(mask - 1)
	}
	return places
}

func commonFloats(left []int32, digits []int64, places []uint8, out []float64) []int32 {
	places, out = places[:len(digits)], out[:len(digits)]
	for row := range digits {
		var ok bool
		if out[row], ok = plainFloat(digits[row], places[row]); !ok {
			left = append(left, int32(row))
		}
	}
	return left
}

func commonDecimals(left []int32, digits []int64, places []uint8, out []tuple.Int128, t tuple.Type) []int32 {
	places, out = places[:len(digits)], out[:len(digits)]
	for row := range digits {
		var ok bool
		if out[row], ok = plainDecimal(digits[row], places[row], t); !ok {
			left = append(left, int32(row))
		}
	}
	return left
}

func commonBools(left []int32, in []string, out []bool) []int32 {
	for row, s := range in {
		switch s {
		case "true", "True", "TRUE", "yes", "Yes", "YES", "1":
			out[row] = true
		case "false", "False", "FALSE", "no", "No", "NO", "0":
			out[row] = false
		default:
			left = append(left, int32(row))
		}
	}
	return left
}

// commonDate reads the YYYY-MM-DD that s, of at least ten bytes, starts with.
func commonDate(s string) (days int64, ok bool) {
	const dashes = 0xff<<16 | 0xff<<40
	head, tail := load4(s)^zeroChars>>32, load8(s[2:])^load8("00-00-00")
	if nonDigits(head)|nonDigits(tail)|tail&dashes != 0 {
		return 0, false
	}
	tail = pairs(tail)
	return checkedDays(int(pairs(head)&0xff*100+tail&0xff), int(tail>>24&0xff), int(tail>>48&0xff))
}

func commonDates(left []int32, in []string, out []int64) []int32 {
	out = out[:len(in)]
	for row, s := range in {
		ok := len(s) == 10
		if ok {
			out[row], ok = commonDate(s)
		}
		if !ok {
			left = append(left, int32(row))
		}
	}
	return left
}

func commonTimes(left []int32, in []string, out []int64, zone *Zone) []int32 {
	const (
		colons = 0xff<<16 | 0xff<<40
		// Adding these sets a high bit for an hour over 23, or a minute or second over 59.
		limits = (128 - 24) | (128-60)<<24 | (128-60)<<48
	)
	out = out[:len(in)]
	for row, s := range in {
		ok := len(s) >= 19 && (s[10] == 'T' || s[10] == ' ')
		if ok {
			var days int64
			days, ok = commonDate(s)
			w := load8(s[11:]) ^ load8("00:00:00")
			units := pairs(w) & (0xff | 0xff<<24 | 0xff<<48)
			ok = ok && nonDigits(w)|w&colons|(units+limits)&highBits == 0
			clock := int64(units&0xff*3600+units>>24&0xff*60+units>>48) * microsPerSecond
			out[row] = days*microsPerDay + clock
			if tail := s[19:]; ok && tail != "Z" && (tail != "" || zone != utc) {
				out[row], ok = placeTail(days, clock, tail, zone)
			}
		}
		if !ok {
			left = append(left, int32(row))
		}
	}
	return left
}

func placeTail(days, clock int64, tail string, zone *Zone) (instant int64, ok bool) {
	m := moment{days: days, clock: clock}
	if tail != "" && !m.readTail(tail) {
		return 0, false
	}
	instant, why := m.instant(zone)
	return instant, why == ""
}

func (p *Parser) fixedMoments(left []int32, in []string, out []int64) []int32 {
	var m moment
	for row, s := range in {
		var why problem
		ok := p.layout.fixed.read(s, &m)
		if out[row] = m.days; ok && p.typ.Kind == tuple.KindTime {
			out[row], why = m.instant(p.zone)
		}
		if !ok || why != "" {
			left = append(left, int32(row))
		}
	}
	return left
}
