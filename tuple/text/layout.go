package text

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Layout is a compiled strftime format, with English names. It is safe for concurrent use.
//
// It knows %a %A %b %B %c %C %d %D %e %f %F %g %G %h %H %I %j %k %l %L %m %M %n %N %p %P %r %R %s %S %t %T %u %U %V
// %w %W %x %X %y %Y %z %:z %Z and %%. After the % of a number, - drops its padding, and _ or 0 chooses it.
// %f writes six digits and %3f three; %.f writes a point and a fraction only if there is one.
type Layout struct {
	source string
	items  []item
	has    partSet
	fixed  *fixedForm // nil if the layout has none
}

// part is one of the quantities that a time is written with.
type part uint8

const (
	partLiteral part = iota
	partYear
	partMonth
	partDay
	partHour
	partMinute
	partSecond
	partFraction
	partOffset
	partCentury
	partShortYear
	partYearDay
	partHour12
	partAfternoon
	partWeekday    // Sunday is 0
	partISOWeekday // Monday is 1
	partISOYear
	partShortISOYear
	partISOWeek
	partSundayWeek
	partMondayWeek
	partUnix
	partZoneName
	partCount
)

type partSet uint32

// holds reports whether any of the parts is in the set.
func (s partSet) holds(parts ...part) bool { return s&setOf(parts...) != 0 }

func setOf(parts ...part) (set partSet) {
	for _, p := range parts {
		set |= 1 << p
	}
	return set
}

// item is one directive, or the text between two.
type item struct {
	part  part
	width int      // of a number
	pad   byte     // what fills that width; 0 for nothing
	flag  byte     // ':' in an offset, '.' in an optional fraction
	names []string // for a part written as a word, indexed by its value
	text  string   // of a literal
}

var (
	monthNames = []string{"", "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	dayNames   = []string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
)

func abbreviated(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[:min(3, len(name))]
	}
	return short
}

func padded(p part, width int) item { return item{part: p, width: width, pad: '0'} }

var directives = map[byte]item{
	'Y': padded(partYear, 4), 'C': padded(partCentury, 2), 'y': padded(partShortYear, 2),
	'm': padded(partMonth, 2), 'd': padded(partDay, 2), 'j': padded(partYearDay, 3),
	'H': padded(partHour, 2), 'I': padded(partHour12, 2), 'M': padded(partMinute, 2), 'S': padded(partSecond, 2),
	'L': padded(partFraction, 3), 'f': padded(partFraction, 6), 'N': padded(partFraction, 9),
	'G': padded(partISOYear, 4), 'g': padded(partShortISOYear, 2), 'V': padded(partISOWeek, 2), 'u': padded(partISOWeekday, 1),
	'U': padded(partSundayWeek, 2), 'W': padded(partMondayWeek, 2), 'w': padded(partWeekday, 1),
	'e': {part: partDay, width: 2, pad: ' '},
	'k': {part: partHour, width: 2, pad: ' '},
	'l': {part: partHour12, width: 2, pad: ' '},
	'B': {part: partMonth, names: monthNames},
	'b': {part: partMonth, names: abbreviated(monthNames)},
	'A': {part: partWeekday, names: dayNames},
	'a': {part: partWeekday, names: abbreviated(dayNames)},
	'p': {part: partAfternoon, names: []string{"AM", "PM"}},
	'P': {part: partAfternoon, names: []string{"am", "pm"}},
	's': {part: partUnix}, 'z': {part: partOffset}, 'Z': {part: partZoneName},
	'%': {text: "%"}, 'n': {text: "\n"}, 't': {text: "\t"},
}

var shorthands = map[byte]string{
	'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y", 'F': "%Y-%m-%d", 'h': "%b",
	'r': "%I:%M:%S %p", 'R': "%H:%M", 'T': "%H:%M:%S", 'X': "%H:%M:%S",
}

// NewLayout compiles a strftime format.
func NewLayout(strftime string) (*Layout, error) {
	l := &Layout{source: strftime}
	err := l.add(strftime)
	if err == nil && l.has == 0 {
		err = errors.New("has no directive")
	}
	if err != nil {
		return nil, fmt.Errorf(`format %q %w: write it as strftime does, such as "%%Y-%%m-%%d %%H:%%M:%%S"`, strftime, err)
	}
	l.fixed = newFixedForm(l.items)
	return l, nil
}

func (l *Layout) String() string { return l.source }

func (l *Layout) add(format string) error {
	for format != "" {
		if format[0] != '%' {
			text, _, _ := strings.Cut(format, "%")
			l.items, format = append(l.items, item{text: text}), format[len(text):]
			continue
		}
		rest := strings.TrimLeft(format[1:], "-_:.0123456789")
		_, size := utf8.DecodeRuneInString(rest)
		directive := format[:len(format)-len(rest)+size]
		if size != 1 || !l.addDirective(directive[1:len(directive)-1], rest[0]) {
			return fmt.Errorf("has the unknown directive %s", directive)
		}
		format = rest[size:]
	}
	return nil
}

func (l *Layout) addDirective(flags string, letter byte) bool {
	if long, ok := shorthands[letter]; ok {
		return flags == "" && l.add(long) == nil
	}
	it, ok := directives[letter]
	switch fraction := it.part == partFraction; {
	case !ok:
		return false
	case flags == "":
	case fraction && flags == ".", it.part == partOffset && flags == ":":
		it.flag = flags[0]
	case fraction && flags[0] == '.' && flags[1] != '.':
		return l.add(".") == nil && l.addDirective(flags[1:], letter)
	case fraction && len(flags) == 1 && flags >= "1" && flags <= "9":
		it.width = int(flags[0] - '0')
	case !fraction && it.width > 0 && (flags == "-" || flags == "_" || flags == "0"):
		it.pad = map[string]byte{"_": ' ', "0": '0'}[flags]
	default:
		return false
	}
	if it.part != partLiteral {
		l.has |= setOf(it.part)
	}
	l.items = append(l.items, it)
	return true
}

// checkReadable reports a format that can write times, but leaves too much open to read them.
// A format may leave out the smaller units, which then take their first value, or the whole date, which is then 1970-01-01.
func (l *Layout) checkReadable() error {
	has := l.has
	week := has.holds(partSundayWeek, partMondayWeek)
	rule := func(broken bool, why string) string {
		if broken && !has.holds(partUnix) {
			return why
		}
		return ""
	}
	why := cmp.Or(
		rule(has.holds(partMinute) && !has.holds(partHour, partHour12), "has minutes (%M) but no hour: the month is %m"),
		rule(has.holds(partSecond) && !has.holds(partMinute), "has seconds but no minutes: those are %M"),
		rule(has.holds(partFraction) && !has.holds(partSecond), "has a fraction but no seconds: those are %S"),
		rule(has.holds(partHour12) && !has.holds(partAfternoon, partHour), "has a 12-hour clock without %p: the 24-hour clock is %H"),
		rule(has.holds(partISOWeek) && !has.holds(partISOYear, partShortISOYear, partDay), "has an ISO week (%V) without its year, which is %G"),
		rule(has.holds(partDay) && !has.holds(partMonth, partYearDay), "has a day but no month: that is %m or %b"),
		rule((week || has.holds(partMonth, partYearDay)) && !has.holds(partYear, partShortYear),
			`has no year (%Y): if the text has none, add one, as in parseTime("2026 " + stamp, "%Y %b %d %T")`),
	)
	if why == "" {
		return nil
	}
	return fmt.Errorf("format %q %s", l.source, why)
}
