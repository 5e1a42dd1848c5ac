package text

import (
	"strings"
	"testing"

	"github.com/weir/weir/tuple"
)

func TestRemediesFitTheSite(t *testing.T) {
	unix, zoned := tuple.Declaration{Type: tuple.Time, Format: "%s"}, tuple.Declaration{Type: tuple.Time, Format: "%F %Z"}
	for _, c := range []struct {
		declared                    tuple.Declaration
		text, declaration, computed string
	}{
		{of(tuple.Date), "01.03.2026", `declare its format, such as "%d.%m.%Y" (day first)`, `date(parseTime(s, "%d.%m.%Y")) (day first)`},
		{of(tuple.Time), "3/1/2026 9:30", `"%m/%d/%Y %H:%M" (month first)`, `or parseTime(s, "%m/%d/%Y %H:%M") (month first)`},
		{of(tuple.Time), "3/1/26 9:30:00 PM", `"%m/%d/%y %I:%M:%S %p"`, `"%m/%d/%y %I:%M:%S %p"`},
		{of(tuple.Date), "2026/03/01", `"%Y/%m/%d"`, `"%Y/%m/%d"`},
		{of(tuple.Time), "1772357400", `seconds since 1970, declare it with format: "%s"`, `write parseTime(s, "%s")`},
		{of(tuple.Time), "1772357400.25", `format: "%s%.f"`, `parseTime(s, "%s%.f")`},
		{of(tuple.Time), "1772357400123", "milliseconds since 1970, declare the field as an int n, and set it to fromUnix(n / 1000)", "write fromUnix(int(s) / 1000)"},
		{of(tuple.Date), "1772357400123456", "date(fromUnix(n / 1000000))", "microseconds"},
		{unix, "1772357400123", "fromUnix(n / 1000)", "fromUnix(int(s) / 1000)"},
		{zoned, "2026-03-01 CET", "in UTC: declare the field's zone", "parseTime(s, format, zone)"},
		{of(tuple.Date), "2026-03-01 09:30", "declare the field as time", "date(time(s))"},
		{of(tuple.Float), "1.234,5", `as a string s, and convert replace(replace(s, ".", ""), ",", ".")`, `written, convert replace(replace(`},
		{of(tuple.Int), "1\u00a0234", `replace(s, "\u00a0", "")`, `replace(s, "\u00a0", "")`},
		{of(tuple.Int), "1.000", `replace(s, ".", ""); if not, declare`, "if not, write float(s)"},
		{of(tuple.Int), "2.75", "declare the field as float", "write float(s)"},
		{of(tuple.Int), "99999999999999999999", "decimal(38,0)", "decimal(s, 38, 0)"},
		{of(tuple.Int), "N/A", `as a string s, and convert s == "N/A" ? nil : s`, `value, convert s == "N/A" ? nil : s`},
	} {
		for site, want := range map[Site]string{InDeclaration: c.declaration, InExpression: c.computed} {
			p := mustParser(t, c.declared, Marks{})
			p.Site = site
			_, err := convert(t, p, c.text)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "source") ||
				site == InExpression && strings.Contains(err.Error(), "declare") {
				t.Errorf("%q at site %d gives %v, want %s", c.text, site, err, want)
			}
		}
	}
}
