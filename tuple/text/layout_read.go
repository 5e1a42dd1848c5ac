package text

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// reading holds the parts that were found in some text.
type reading struct {
	values     [partCount]int64
	zoneName   string
	before1970 bool // %s has a minus
}

func (l *Layout) read(s string, zone *Zone) (moment, problem) {
	if m := (moment{}); l.fixed != nil && l.fixed.read(s, &m) {
		return m, ""
	}
	var r reading
	if !l.scan(s, &r) {
		return moment{}, problem(fmt.Sprintf("does not fit the format %q", l.source))
	}
	return l.resolve(&r, zone)
}

func (l *Layout) scan(s string, r *reading) bool {
	c := cursor{rest: s}
	var seen partSet
	for i := range l.items {
		var v int64
		it := &l.items[i]
		switch {
		case it.part == partLiteral:
			c.literal(it.text)
			continue
		case it.names != nil:
			v = int64(c.name(it))
		case it.part == partOffset:
			v = int64(c.offset())
		case it.part == partZoneName:
			r.zoneName = c.zoneName()
		case it.part == partUnix:
			r.before1970 = c.skip('-')
			if v = int64(c.number(1, 18)); r.before1970 {
				v = -v
			}
		case it.part == partFraction:
			if it.flag != '.' || c.skip('.') {
				v = int64(c.fraction())
			}
		case it.width == 4: // A year of two digits is not one of the first century.
			v = int64(c.number(4, 4))
		default:
			for it.pad == ' ' && c.skip(' ') {
			}
			v = int64(c.number(l.leastDigits(i), it.width))
		}
		if seen.holds(it.part) && r.values[it.part] != v {
			return false
		}
		r.values[it.part], seen = v, seen|setOf(it.part)
	}
	return !c.failed && c.rest == ""
}

// leastDigits lets a number go without its padding, unless it touches another: 2026111 has two readings.
func (l *Layout) leastDigits(i int) int {
	it := &l.items[i]
	touches := i > 0 && l.items[i-1].width > 0 || i+1 < len(l.items) && l.items[i+1].width > 0 && l.items[i+1].flag == 0
	if it.pad == '0' && (touches || it.part == partShortYear) {
		return it.width
	}
	return 1
}

// literal reads text, in which a blank stands for one or more.
func (c *cursor) literal(text string) {
	for i := range len(text) {
		if !isBlank(text[i]) {
			c.failed = !c.skip(text[i]) || c.failed
		} else if i == 0 || !isBlank(text[i-1]) {
			had := len(c.rest)
			for c.skip(' ') || c.skip('\t') || c.skip('\n') || c.skipWideSpace() {
			}
			c.failed = c.failed || had > 0 && had == len(c.rest)
		}
	}
}

// skipWideSpace passes over a no-break or thin space, such as some systems put before AM and PM.
func (c *cursor) skipWideSpace() bool {
	r, width := utf8.DecodeRuneInString(c.rest)
	if width < 2 || !strings.ContainsRune(spaces, r) {
		return false
	}
	c.rest = c.rest[width:]
	return true
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// name reads a word in any letter case, whole or as its first three letters, and returns its value.
func (c *cursor) name(it *item) int {
	names := it.names
	switch it.part {
	case partMonth:
		names = monthNames
	case partWeekday:
		names = dayNames
	}
	for value, name := range names {
		if short := name[:min(3, len(name))]; short != "" && c.skipFolded(short) {
			c.skipFolded(name[len(short):])
			return value
		}
	}
	c.failed = true
	return 0
}

func (c *cursor) skipFolded(letters string) bool {
	if len(c.rest) < len(letters) {
		return false
	}
	for i := range len(letters) {
		if c.rest[i]|0x20 != letters[i]|0x20 {
			return false
		}
	}
	c.rest = c.rest[len(letters):]
	return true
}

// zoneName reads an abbreviation: letters, or a sign and digits for a zone that has none.
func (c *cursor) zoneName() string {
	s := c.rest
	if c.skip('+') || c.skip('-') {
		c.number(2, 4)
	} else {
		for c.rest != "" && c.rest[0]|0x20-'a' < 26 {
			c.rest = c.rest[1:]
		}
	}
	c.failed = c.failed || len(c.rest) == len(s)
	return s[:len(s)-len(c.rest)]
}

// plainParts cannot contradict one another.
var plainParts = setOf(partYear, partMonth, partDay, partHour, partMinute, partSecond, partFraction, partOffset, partZoneName)

func (l *Layout) resolve(r *reading, zone *Zone) (m moment, why problem) {
	v := &r.values
	m.offset, m.hasOffset = v[partOffset]*microsPerSecond, l.has.holds(partOffset)
	if l.has.holds(partUnix) {
		if v[partUnix] < MinTime/microsPerSecond || v[partUnix] > MaxTime/microsPerSecond {
			return m, beyondUnix
		}
		if r.before1970 && v[partFraction] != 0 {
			return m, "is ambiguous, since programs differ on which way the fraction of negative seconds counts"
		}
		instant := v[partUnix]*microsPerSecond + v[partFraction]
		if !m.hasOffset {
			m.offset, m.hasOffset = zone.Local(instant)-instant, true
		}
		m.days, m.clock = floorDiv(instant+m.offset, microsPerDay)
	} else {
		hour := v[partHour]
		if l.has.holds(partHour12) && !l.has.holds(partHour) {
			hour = v[partHour12]%12 + 12*v[partAfternoon]
		}
		if hour > 23 || v[partHour12] > 12 || v[partMinute] > 59 || v[partSecond] > 59 {
			return m, noSuchTime
		}
		m.clock = (hour*3600+v[partMinute]*60+v[partSecond])*microsPerSecond + v[partFraction]
		var exists bool
		if m.days, exists = l.date(v); !exists {
			return m, noSuchDate + problem(fmt.Sprintf(", in the format %q", l.source))
		}
	}
	if m.days < MinDate || m.days > MaxDate {
		return m, outOfYears
	}
	if l.has.holds(partZoneName) && !m.hasOffset && !m.placeByName(r.zoneName, zone) {
		return m, foreignZone
	}
	if l.has&^plainParts != 0 && !l.agrees(v, &m) {
		return m, problem(fmt.Sprintf("has parts that contradict each other, in the format %q", l.source))
	}
	return m, ""
}

// fullYear widens a year of two digits as POSIX does: to one from 1969 to 2068.
func fullYear(short int64) int64 { return 1969 + (short+31)%100 }

func (l *Layout) date(v *[partCount]int64) (days int64, exists bool) {
	valueOr := func(p part, otherwise int64) int64 {
		if l.has.holds(p) {
			return v[p]
		}
		return otherwise
	}
	year := valueOr(partYear, 1970)
	if l.has.holds(partShortYear) && !l.has.holds(partYear) {
		year = valueOr(partCentury, fullYear(v[partShortYear])/100)*100 + v[partShortYear]
	}
	sinceMonday := valueOr(partISOWeekday, valueOr(partWeekday, 1)+7) - 1
	switch {
	case l.has.holds(partDay) && l.has.holds(partMonth):
	case l.has.holds(partYearDay):
		return Days(int(year), 1, int(v[partYearDay])), true
	case l.has.holds(partISOWeek):
		year = valueOr(partISOYear, fullYear(v[partShortISOYear]))
		return firstISOMonday(int(year)) + 7*(v[partISOWeek]-1) + sinceMonday%7, true
	case l.has.holds(partMondayWeek):
		last := Days(int(year), 1, 0)
		return last - int64(weekdayOf(last-1)) + 7*v[partMondayWeek] + sinceMonday%7, true
	case l.has.holds(partSundayWeek):
		last := Days(int(year), 1, 0)
		return last - int64(weekdayOf(last)) + 7*v[partSundayWeek] + cmp.Or(v[partISOWeekday], v[partWeekday])%7, true
	}
	month, day := int(valueOr(partMonth, 1)), int(valueOr(partDay, 1))
	return checkedDays(int(year), month, day)
}

// agrees reports whether writing m would give every part that was read.
func (l *Layout) agrees(v *[partCount]int64, m *moment) bool {
	var face clockFace
	face.set(m.local()-m.offset, m.offset)
	for i := range l.items {
		if p := l.items[i].part; face.value(p) != v[p] {
			return false
		}
	}
	return true
}

// placeByName sets the offset from an abbreviation. Those are not unique, so it must be UTC's or the zone's own.
func (m *moment) placeByName(name string, zone *Zone) bool {
	m.hasOffset = true
	if name == "UTC" || name == "GMT" || name == "Z" {
		return true
	}
	for _, near := range [...]int64{m.local() - microsPerDay, m.local() + microsPerDay} {
		m.offset = zone.Local(near) - near
		if instant := m.local() - m.offset; zone.Local(instant) == m.local() && zone.abbreviation(instant) == name {
			return true
		}
	}
	return false
}
