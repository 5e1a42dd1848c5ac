package text

import "strings"

// cursor reads text from the left. Once it has failed, what it returns means nothing.
type cursor struct {
	rest   string
	failed bool
}

// skip passes over a byte, if it is next.
func (c *cursor) skip(next byte) bool {
	if c.rest == "" || c.rest[0] != next {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) atDigit() bool { return c.rest != "" && isDigit(c.rest[0]) }

// number reads from least to most digits.
func (c *cursor) number(least, most int) (v int) {
	s, n := c.rest, 0
	for ; n < most && n < len(s) && isDigit(s[n]); n++ {
		v = v*10 + int(s[n]-'0')
	}
	c.rest, c.failed = s[n:], c.failed || n < least
	return v
}

// fraction reads the digits after a second's point as microseconds, and drops any beyond those.
func (c *cursor) fraction() int {
	before := len(c.rest)
	micros := c.number(1, 6)
	micros *= int(powersOfTen[6-before+len(c.rest)])
	c.rest = c.rest[countDigits(c.rest):]
	return micros
}

// offset reads Z, UTC, GMT, or a sign and hh, hhmm or hh:mm, perhaps with seconds. It returns seconds east of UTC.
func (c *cursor) offset() int {
	sign := 1
	switch {
	case c.skip('+'):
	case c.skip('-'):
		sign = -1
	case c.skip('Z'), c.skip('z'):
		return 0
	case strings.HasPrefix(c.rest, "UTC"), strings.HasPrefix(c.rest, "GMT"):
		c.rest = c.rest[3:]
		return 0
	default:
		c.failed = true
	}
	seconds := c.number(2, 2) * 3600
	for unit := 60; unit > 0 && (c.atDigit() || len(c.rest) > 1 && isDigit(c.rest[1]) && c.skip(':')); unit /= 60 {
		count := c.number(2, 2)
		seconds, c.failed = seconds+count*unit, c.failed || count > 59
	}
	c.failed = c.failed || seconds >= 86400
	return sign * seconds
}

// readTail reads all that follows the seconds of an ISO time: a fraction, an offset, both or nothing.
func (m *moment) readTail(s string) bool {
	c := cursor{rest: s}
	if c.skip('.') || c.skip(',') {
		m.clock += int64(c.fraction())
	}
	if c.rest != "" {
		c.skip(' ')
		m.offset, m.hasOffset = int64(c.offset())*microsPerSecond, true
	}
	return !c.failed && c.rest == ""
}

const (
	noSuchDate problem = "is not a date that the calendar has"
	noSuchTime problem = "is not a time of day that the clock has"
)

// readISO reads a calendar date of ISO 8601, and any time after it, with or without separators.
func readISO(s string) (m moment, why problem) {
	c := cursor{rest: s}
	year, dashed := c.number(4, 4), c.skip('-')
	month := c.number(2, 2)
	if c.skip('-') != dashed {
		c.failed = true
	}
	day := c.number(2, 2)
	var clock [3]int
	if c.skip('T') || c.skip('t') || c.skip(' ') {
		clock[0] = c.number(2, 2)
		parts, colons := 1, strings.HasPrefix(c.rest, ":")
		for ; parts < 3 && (colons && c.skip(':') || !colons && c.atDigit()); parts++ {
			clock[parts] = c.number(2, 2)
		}
		if parts < 3 && (c.skip('.') || c.skip(',')) || !m.readTail(c.rest) {
			c.failed = true
		}
		c.rest = ""
	}
	days, exists := checkedDays(year, month, day)
	switch {
	case c.failed || c.rest != "" || !exists && !dashed:
		return m, notISO
	case !exists:
		return m, noSuchDate
	case clock[0] > 23 || clock[1] > 59 || clock[2] > 59:
		return m, noSuchTime
	}
	m.days = days
	m.clock += int64(clock[0]*3600+clock[1]*60+clock[2]) * microsPerSecond
	return m, ""
}
