package expr

import (
	"errors"
	"fmt"

	"github.com/weir/weir/tuple"
	"github.com/weir/weir/tuple/text"
)

const (
	microsPerSecond = 1_000_000
	microsPerHour   = 3600 * microsPerSecond
	microsPerDay    = 24 * microsPerHour
)

var timeFunctions = family{
	"year":    part("year", calendarPart(tuple.Int, func(days int64) int64 { year, _, _ := text.Civil(days); return int64(year) })),
	"month":   part("month", calendarPart(tuple.Int, func(days int64) int64 { _, month, _ := text.Civil(days); return int64(month) })),
	"day":     part("day", calendarPart(tuple.Int, func(days int64) int64 { _, _, day := text.Civil(days); return int64(day) })),
	"weekday": part("weekday", calendarPart(tuple.Int, func(days int64) int64 { return sinceMonday(days) + 1 })),
	"hour":    part("hour", bindHour),

	"unix":     {usage: "unix(t)", takes: []parameter{aTime}, bind: bindUnix},
	"fromUnix": {usage: "fromUnix(seconds)", takes: []parameter{aNumber}, bind: bindFromUnix},
	"truncTime": {
		usage: "truncTime(t, unit) or truncTime(t, unit, zone)", takes: []parameter{aTime, aString, aString}, optional: 1,
		bind: bindTruncTime,
	},
	"addTime": {
		usage: "addTime(t, n, unit) or addTime(t, n, unit, zone)", takes: []parameter{aTime, anInt, aString, aString}, optional: 1,
		bind: bindAddTime,
	},
	"formatTime": {
		usage: "formatTime(t, format) or formatTime(t, format, zone)", takes: []parameter{aTime, aString, aString}, optional: 1,
		bind: bindFormatTime,
	},
	"parseTime": {
		usage: "parseTime(s, format) or parseTime(s, format, zone)", takes: []parameter{aString, aString, aString}, optional: 1,
		checksConstants: true, bind: readTimes,
	},
}

func part(name string, bind func(args []*node) (*node, error)) function {
	return function{usage: name + "(t) or " + name + "(t, zone)", takes: []parameter{aTime, aString}, optional: 1, bind: bind}
}

var errTimeRange = errors.New("out of range: the result is not in the years 1 to 9999")

// floorDiv and floorMod round toward the past, as times before 1970 need. The divisor is above zero.
func floorDiv(v, divisor int64) int64 { return v/divisor + (v%divisor)>>63 }

func floorMod(v, divisor int64) int64 {
	remainder := v % divisor
	return remainder + divisor&(remainder>>63)
}

func sinceMonday(days int64) int64 { return floorMod(days+3, 7) } // 1970 began on a Thursday

func dayOf(instant int64, zone *text.Zone) int64 { return floorDiv(zone.Local(instant), microsPerDay) }

// startOfDay is a day's midnight or, if the zone's clocks skipped that, the time to which they jumped.
func startOfDay(days int64, zone *text.Zone) int64 {
	instant, _ := zone.Instant(midnight(days))
	return instant
}

// instantAt returns a time as it is, and a date as its start in the zone.
func instantAt(c *tuple.Column, row int, zone *text.Zone) int64 {
	if c.Type == tuple.Date {
		return startOfDay(c.Ints[row], zone)
	}
	return c.Ints[row]
}

// dayAt returns a date as it is, and a time as the date on which it falls in the zone.
func dayAt(c *tuple.Column, row int, zone *text.Zone) int64 {
	if c.Type == tuple.Date {
		return c.Ints[row]
	}
	return dayOf(c.Ints[row], zone)
}

// inZone binds a function whose optional argument at that position is a zone.
func inZone(t tuple.Type, args []*node, position int, run func(f *frame, row int, zone *text.Zone) error) (*node, error) {
	return withSetting(t, args, position, text.LoadZone, run)
}

func calendarPart(t tuple.Type, of func(days int64) int64) func(args []*node) (*node, error) {
	return func(args []*node) (*node, error) {
		return inZone(t, args, 1, func(f *frame, row int, zone *text.Zone) error {
			f.out.Ints[row] = of(dayAt(f.args[0], row, zone))
			return nil
		})
	}
}

func bindHour(args []*node) (*node, error) {
	return inZone(tuple.Int, args, 1, func(f *frame, row int, zone *text.Zone) error {
		f.out.Ints[row] = floorMod(zone.Local(instantAt(f.args[0], row, zone)), microsPerDay) / microsPerHour
		return nil
	})
}

func bindUnix(args []*node) (*node, error) {
	return strict(tuple.Int, func(f *frame) {
		for row, instant := range f.args[0].Ints {
			f.out.Ints[row] = floorDiv(instant, microsPerSecond)
		}
	}, asTime(args[0])), nil
}

func bindFromUnix(args []*node) (*node, error) {
	divided := operator("/", args[0].source, literal(intValue(1000)))
	outOfRange := fmt.Errorf("%w (it takes seconds, so for milliseconds write fromUnix(%s))", errTimeRange, divided.brief())
	return byRow(tuple.Time, func(f *frame, row int) error {
		seconds, finite := valueAt(f.args[0], row)
		digits, exact := seconds.round(6, halfAway).at(6)
		micros, fits := digits.Int64()
		if f.out.Ints[row] = micros; !finite || !exact || !fits || micros < text.MinTime || micros > text.MaxTime {
			return outOfRange
		}
		return nil
	}, args...).failingIf(true), nil
}

func bindFormatTime(args []*node) (*node, error) {
	format, err := bindSetting(args, 1, text.NewLayout)
	if err != nil {
		return nil, err
	}
	zone, err := bindSetting(args, 2, text.LoadZone)
	if err != nil {
		return nil, err
	}
	const usualLength = 64
	varies := format.varies || zone.varies
	return byRowWithState(tuple.String, func() rowKernel {
		layouts, zones := format.start(), zone.start()
		return func(f *frame, row int) error {
			// Times in a log, once truncated, come in long runs.
			if times := f.args[0].Ints; !varies && row > 0 && times[row] == times[row-1] && !f.out.IsNull(row-1) {
				f.out.Strings[row] = f.out.Strings[row-1]
				return nil
			}
			layout, err := layouts.at(f, row)
			if err != nil {
				return err
			}
			z, err := zones.at(f, row)
			if err == nil {
				f.out.Strings[row] = f.arena.Keep(layout.Append(f.arena.Reserve(usualLength), instantAt(f.args[0], row, z), z))
			}
			return err
		}
	}, args...).failingIf(varies), nil
}

// readTimes binds parseTime(s, format, zone). An empty format means ISO 8601, as in a declaration.
func readTimes(args []*node) (*node, error) {
	declare := func(format, zone string) tuple.Declaration {
		return tuple.Declaration{Type: tuple.Time, Format: format, Zone: zone}
	}
	if format := args[1]; format.known() && len(args) == 2 {
		return cast(args[0], declare(format.constant.Strings[0], ""))
	} else if format.known() && args[2].known() {
		return cast(args[0], declare(format.constant.Strings[0], args[2].constant.Strings[0]))
	}

	// Each format leads to its own cache of parsers, by zone.
	zone, err := bindSetting(args, 2, text.LoadZone)
	if err != nil {
		return nil, err
	}
	n, err := withSetting(tuple.Time, args, 1, func(format string) (*compiled[*text.Parser], error) {
		newParser := func(zone string) (*text.Parser, error) {
			parser, err := text.NewParser(declare(format, zone), text.Marks{})
			if err == nil {
				parser.Site = text.InExpression
			}
			return parser, err
		}
		_, err := newParser("")
		return setting[*text.Parser]{position: 2, compile: newParser, varies: zone.varies}.start(), err
	}, func(f *frame, row int, parsers *compiled[*text.Parser]) error {
		parser, err := parsers.at(f, row)
		if err != nil {
			return err
		}
		if err = parser.ParseValue(f.args[0].Strings[row], f.out, row); err != nil {
			f.out.Nulls[row] = false // or it would pass for a null argument, which is never bad
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return n.failingIf(true), nil
}
