package text

import "time"

const (
	microsPerSecond = 1_000_000
	microsPerDay    = 86400 * microsPerSecond
)

// The range of dates and of times: the years 1 to 9999.
const (
	MinDate = -719162
	MaxDate = 2932896
	MinTime = MinDate * microsPerDay
	MaxTime = (MaxDate+1)*microsPerDay - 1
)

// The calendar counts years from March, so that a leap day comes last, and from far enough back that every
// count is positive.
const (
	yearsBack = 400 << 20
	daysBack  = 146097<<20 + 719468
)

// Civil returns the date that is so many days after 1970-01-01.
func Civil(days int64) (year, month, day int) {
	quarters := 4*uint64(days+daysBack) + 3
	dayOfCentury := uint32(quarters%146097) / 4
	date := leapCycle[dayOfCentury%1461]
	return int(quarters/146097*100) + int(dayOfCentury/1461*4) + int(date.year) - yearsBack, int(date.month), int(date.day)
}

// leapCycle has the date of each day in four years that end with a leap day.
var leapCycle = func() (dates [1461]struct{ year, month, day uint8 }) {
	for i := range dates {
		year, month, day := time.Date(0, time.March, 1+i, 0, 0, 0, 0, time.UTC).Date()
		dates[i].year, dates[i].month, dates[i].day = uint8(year), uint8(month), uint8(day)
	}
	return dates
}()

// These are indexed by month.
var (
	daysFromMarch = [16]uint16{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}
	monthLengths  = [16]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
)

// Days is the inverse of Civil. The month must be 1 to 12; a day beyond its end counts on into the next.
func Days(year, month, day int) int64 {
	y := uint32(year + yearsBack + (month-3)>>31)
	century := y / 100
	return int64(y)*1461>>2 - int64(century-century/4) + int64(daysFromMarch[month&15]) + int64(day) - (daysBack + 1)
}

// checkedDays is Days for numbers that were read, and are not negative. It reports whether they make a date.
func checkedDays(year, month, day int) (days int64, exists bool) {
	if year == 0 || month > 12 {
		return 0, false
	}
	if uint(day-1) >= uint(monthLengths[month&15]) && (month != 2 || day != 29 || year%4 != 0 || year%100 == 0 && year%400 != 0) {
		return 0, false
	}
	return Days(year, month, day), true
}

// floorDiv divides by a positive number, rounding down.
func floorDiv(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	return quotient + remainder>>63, remainder + b&(remainder>>63)
}

// weekdayOf counts from Sunday, which is 0.
func weekdayOf(days int64) int {
	_, weekday := floorDiv(days+4, 7)
	return int(weekday)
}

// moment is a date and clock as they were written.
type moment struct {
	days      int64
	clock     int64 // microseconds since midnight
	offset    int64 // microseconds east of UTC
	hasOffset bool
}

func (m *moment) local() int64 { return m.days*microsPerDay + m.clock }

const outOfYears problem = "is outside the years 1 to 9999"

// instant places the moment by its own offset, or else in the zone.
func (m *moment) instant(zone *Zone) (int64, problem) {
	instant := m.local() - m.offset
	if !m.hasOffset && zone != utc {
		var exists bool
		if instant, exists = zone.Instant(instant); !exists {
			return 0, problem("does not exist in the zone " + zone.String() + ", where the clocks went forward past it")
		}
	}
	if instant < MinTime || instant > MaxTime {
		return 0, outOfYears
	}
	return instant, ""
}
