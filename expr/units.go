package expr

import (
	"errors"
	"slices"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

// unit is a length of time: a fixed number of microseconds, or so many days or months of a calendar.
type unit struct {
	name                 string
	micros, days, months int64
}

var units = []unit{
	{name: "second", micros: microsPerSecond},
	{name: "minute", micros: 60 * microsPerSecond},
	{name: "hour", micros: microsPerHour},
	{name: "day", days: 1},
	{name: "week", days: 7},
	{name: "month", months: 1},
	{name: "year", months: 12},
}

func unitOf(arg *node) (unit, error) {
	if !arg.known() {
		return unit{}, errors.New(`the unit must be a constant or a parameter, such as "day"`)
	}
	names := make([]string, len(units))
	for i, u := range units {
		names[i] = u.name
	}
	name := arg.constant.Strings[0]
	if i := slices.Index(names, name); i >= 0 {
		return units[i], nil
	}
	return unit{}, suggest.Unknown("unit", name, names)
}

// resultFor is the type of t once it is moved or truncated: a date stays one unless the unit is part of a day.
func (u unit) resultFor(t *node) tuple.Type {
	if u.micros > 0 {
		return tuple.Time
	}
	return t.typ
}

// firstDay returns the first day of the unit of the calendar that a day is in.
func (u unit) firstDay(days int64) int64 {
	switch u.days {
	case 1:
		return days
	case 7:
		return days - sinceMonday(days)
	}
	year, _, day := text.Civil(days)
	if u.months == 1 {
		return days - int64(day-1)
	}
	return text.Days(year, 1, 1)
}

// move returns the day that is n units of the calendar later, or the month's last if it has no such day.
func (u unit) move(days, n int64) int64 {
	if u.days > 0 {
		return days + n*u.days
	}
	year, month, day := text.Civil(days)
	first := func(months int64) int64 { return text.Days(int(floorDiv(months, 12)), int(floorMod(months, 12))+1, 1) }
	months := int64(year)*12 + int64(month-1) + n*u.months
	return min(first(months)+int64(day-1), first(months+1)-1)
}

func bindTruncTime(args []*node) (*node, error) {
	u, err := unitOf(args[1])
	if err != nil {
		return nil, err
	}
	if fixed := u.micros + u.days%7*microsPerDay; fixed > 0 && len(args) == 2 && args[0].typ == tuple.Time {
		return strict(tuple.Time, func(f *frame) {
			for row, instant := range f.args[0].Ints {
				f.out.Ints[row] = instant - floorMod(instant, fixed)
			}
		}, args[0]), nil
	}
	return inZone(u.resultFor(args[0]), args, 2, func(f *frame, row int, zone *text.Zone) error {
		switch t := f.args[0]; {
		case u.micros > 0:
			// Stepping back by the clock's reading keeps apart the two passes of an hour that occurs twice.
			instant := instantAt(t, row, zone)
			f.out.Ints[row] = instant - floorMod(zone.Local(instant), u.micros)
		case t.Type == tuple.Date:
			f.out.Ints[row] = u.firstDay(t.Ints[row])
		default:
			f.out.Ints[row] = startOfDay(u.firstDay(dayOf(t.Ints[row], zone)), zone)
		}
		return nil
	})
}

func bindAddTime(args []*node) (*node, error) {
	u, err := unitOf(args[2])
	if err != nil {
		return nil, err
	}
	// More steps than this lead out of range from anywhere, and no fewer can overflow.
	most := (text.MaxTime - text.MinTime) / (u.micros + (u.days+28*u.months)*microsPerDay)
	n, err := inZone(u.resultFor(args[0]), args, 3, func(f *frame, row int, zone *text.Zone) error {
		t, steps := f.args[0], f.args[1].Ints[row]
		if steps > most || steps < -most {
			return errTimeRange
		}
		var result int64
		least, greatest := int64(text.MinTime), int64(text.MaxTime)
		switch {
		case f.out.Type == tuple.Date:
			result, least, greatest = u.move(t.Ints[row], steps), text.MinDate, text.MaxDate
		case u.micros > 0 || steps == 0:
			result = instantAt(t, row, zone) + steps*u.micros
		default:
			local := zone.Local(t.Ints[row])
			result, _ = zone.Instant(midnight(u.move(floorDiv(local, microsPerDay), steps)) + floorMod(local, microsPerDay))
		}
		if f.out.Ints[row] = result; result < least || result > greatest {
			return errTimeRange
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return n.failingIf(true), nil
}
