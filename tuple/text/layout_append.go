package text

// clockFace is an instant as a zone shows it.
type clockFace struct {
	instant, offset  int64
	days, clock      int64
	year, month, day int
}

func (f *clockFace) set(instant, offset int64) {
	f.instant, f.offset = instant, offset
	f.days, f.clock = floorDiv(instant+offset, microsPerDay)
	f.year, f.month, f.day = Civil(f.days)
}

func (f *clockFace) value(p part) int64 {
	seconds := f.clock / microsPerSecond
	switch p {
	case partYear:
		return int64(f.year)
	case partMonth:
		return int64(f.month)
	case partDay:
		return int64(f.day)
	case partHour:
		return seconds / 3600
	case partMinute:
		return seconds / 60 % 60
	case partSecond:
		return seconds % 60
	case partFraction:
		return f.clock % microsPerSecond
	case partOffset:
		return f.offset / microsPerSecond
	case partCentury:
		return int64(f.year / 100)
	case partShortYear:
		return int64(f.year % 100)
	case partYearDay:
		return f.days - Days(f.year, 1, 0)
	case partHour12:
		return (seconds/3600+11)%12 + 1
	case partAfternoon:
		return seconds / (12 * 3600)
	case partWeekday:
		return int64(weekdayOf(f.days))
	case partISOWeekday:
		return int64(weekdayOf(f.days-1) + 1)
	case partISOYear: // A week belongs to the year of its Thursday.
		year, _, _ := Civil(f.days + 4 - f.value(partISOWeekday))
		return int64(year)
	case partShortISOYear:
		return f.value(partISOYear) % 100
	case partISOWeek:
		return (f.days-firstISOMonday(int(f.value(partISOYear))))/7 + 1
	case partSundayWeek:
		return (f.value(partYearDay) + 6 - f.value(partWeekday)) / 7
	case partMondayWeek:
		return (f.value(partYearDay) + 7 - f.value(partISOWeekday)) / 7
	case partUnix:
		unix, _ := floorDiv(f.instant, microsPerSecond)
		return unix
	}
	return 0
}

// firstISOMonday returns the day on which a year's first ISO week starts.
func firstISOMonday(year int) int64 {
	fourth := Days(year, 1, 4)
	return fourth - int64(weekdayOf(fourth-1))
}

// Append appends an instant as the zone's clocks show it.
func (l *Layout) Append(dst []byte, instant int64, zone *Zone) []byte {
	var face clockFace
	face.set(instant, zone.Local(instant)-instant)
	if l.fixed != nil && l.fixed.fits(&face) {
		return l.fixed.append(dst, &face)
	}
	for i := range l.items {
		it := &l.items[i]
		if it.part == partLiteral {
			if len(it.text) == 1 {
				dst = append(dst, it.text[0])
			} else {
				dst = append(dst, it.text...)
			}
			continue
		}
		switch v := face.value(it.part); {
		case it.names != nil:
			dst = append(dst, it.names[v]...)
		case it.part == partZoneName:
			dst = append(dst, zone.abbreviation(instant)...)
		case it.part == partOffset:
			dst = appendOffset(dst, v, it.flag == ':')
		case it.flag == '.':
			dst = appendMillionths(dst, uint64(v))
		case it.part == partFraction:
			dst = appendPadded(dst, uint64(v)*1000/powersOfTen[9-it.width], it.width)
		case it.pad == 0 || uint64(v) >= powersOfTen[it.width]:
			dst = AppendInt(dst, v)
		default:
			dst = appendPadded(dst, uint64(v), it.width)
			for at := len(dst) - it.width; it.pad == ' ' && at < len(dst)-1 && dst[at] == '0'; at++ {
				dst[at] = ' '
			}
		}
	}
	return dst
}

// appendOffset writes seconds only if the offset has some, as a few had before 1972.
func appendOffset(dst []byte, seconds int64, colons bool) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	dst = appendPadded(append(dst, sign), uint64(seconds/3600), 2)
	for unit := int64(60); unit == 60 || unit == 1 && seconds%60 != 0; unit /= 60 {
		if colons {
			dst = append(dst, ':')
		}
		dst = appendPadded(dst, uint64(seconds/unit%60), 2)
	}
	return dst
}
