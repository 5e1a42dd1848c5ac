package text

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
	century := quarters / 146097
	quarters = (quarters - century*146097) | 3
	years := uint64(uint32(quarters) / 1461)
	dayOfYear := uint32(quarters-years*1461) / 4
	months := (5*dayOfYear + 2) / 153
	year, month, day = int(century*100+years)-yearsBack, int(months)+3, int(dayOfYear-uint32(daysFromMarch[(months+3)&15]))+1
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// daysFromMarch is indexed by month. January and February appear again as 13 and 14.
var daysFromMarch = [16]uint16{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275, 306, 337}

// Days is the inverse of Civil. The month must be 1 to 12; a day beyond its end counts on into the next.
func Days(year, month, day int) int64 {
	y := uint32(year + yearsBack + (month-3)>>31)
	century := y / 100
	return int64(y)*1461>>2 - int64(century-century/4) + int64(daysFromMarch[month&15]) + int64(day) - (daysBack + 1)
}

var longestMonths = [16]uint8{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func isDate(year, month, day int) bool {
	return year > 0 && month <= 12 && uint(day-1) < uint(longestMonths[month&15]) && (month<<8|day != 2<<8|29 || isLeap(year))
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
