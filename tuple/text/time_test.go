package text

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weir/weir/tuple"
)

func TestDates(t *testing.T) {
	examples{
		"2024-02-29": "2024-02-29", "0001-01-01": "0001-01-01", "9999-12-31": "9999-12-31", "20260301": "2026-03-01", "2026-03-01 00:00:00": "2026-03-01",
		"2026-02-30": "!calendar", "1900-02-29": "!calendar", "0000-01-01": "!calendar", "2026-17-01": "!calendar", "2026-01-00": "!calendar",
		"03/04/2026": `!format, such as "%d/%m/%Y" (day first) or "%m/%d/%Y"`, "2026-3-1": "!format", "2026-0301": "!format",
		"2026-03-01T09:30:00Z": "!declare the field as time", "2026-03-01T00:00:00+01:00": "2026-03-01",
	}.check(t, of(tuple.Date), Marks{})
}

func TestTimes(t *testing.T) {
	examples{
		"2026-03-01T09:30:00Z": "2026-03-01T09:30:00Z", "2026-03-01 09:30:00.1234569": "2026-03-01T09:30:00.123456Z", "2026-03-01": "2026-03-01T00:00:00Z",
		"2026-03-01t09:30z": "2026-03-01T09:30:00Z", "20260301T093000,50-0130": "2026-03-01T11:00:00.5Z", "2026-03-01 09:30:00 UTC": "2026-03-01T09:30:00Z",
		"2026-03-01 09:30:00+01": "2026-03-01T08:30:00Z", "1969-12-31T23:59:59.999999Z": "1969-12-31T23:59:59.999999Z",
		"2026-03-01T24:00:00": "!clock", "2026-03-01T09:30:60": "!clock", "2026-03-01T09:30.5": "!format", "2026-03-01T09:30:00.": "!format",
		"2026-03-01T09:30:00+24:00": "!format", "2026-03-01 09:30:00 PM": "!format", "1772357400": `!"%s"`,
		"0001-01-01T00:00:00+01:00": "!years 1 to 9999", "9999-12-31T23:59:59-01:00": "!years 1 to 9999",
	}.check(t, of(tuple.Time), Marks{})
	examples{
		"2026-07-01 12:00:00": "2026-07-01T10:00:00Z", "2026-07-01 12:00:00Z": "2026-07-01T12:00:00Z", "2026-01-01": "2025-12-31T23:00:00Z",
		"2026-03-29 02:30:00": "!does not exist in the zone Europe/Berlin", "2026-10-25 02:30:00": "2026-10-25T00:30:00Z",
	}.check(t, tuple.Declaration{Type: tuple.Time, Zone: "Europe/Berlin"}, Marks{})
}

func TestReadingFormats(t *testing.T) {
	for format, e := range map[string]examples{
		"%d/%b/%Y:%H:%M:%S %z": {
			"10/Oct/2000:13:55:36 -0700": "2000-10-10T20:55:36Z", "1/OCTOBER/2000:1:5:6  Z": "2000-10-01T01:05:06Z", "10/Okt/2000:13:55:36 -0700": "!does not fit",
			"31/Apr/2000:13:55:36 -0700": "!calendar", "10/Oct/2000:13:55:36": "!does not fit", "10/Oct/2000:13:55:36 -0700 x": "!does not fit",
			"10/Oct/2000:24:55:36 -0700": "!clock", "10/Oct/2000:13:55:36 -0760": "!does not fit",
		},
		"%d/%m/%Y":      {"3/4/2026": "2026-04-02T22:00:00Z", "03/04/26": "!does not fit", "04/13/2026": "!calendar"},
		"%Y%m%d":        {"20260111": "2026-01-10T23:00:00Z", "2026111": "!does not fit"},
		"%D %r%z":       {"01/02/69 12:00:00 amZ": "1969-01-02T00:00:00Z", "01/02/68 12:00:00 PMZ": "2068-01-02T12:00:00Z", "01/02/68 13:00:00 PMZ": "!clock"},
		"%a %F":         {"Sun 2026-03-01": "2026-02-28T23:00:00Z", "Mon 2026-03-01": "!contradict"},
		"%Y-%j":         {"2024-366": "2024-12-30T23:00:00Z", "2026-366": "!contradict"},
		"%G-W%V":        {"2026-W01": "2025-12-28T23:00:00Z", "2025-W53": "!contradict"},
		"%s%.f":         {"1772357400.25": "2026-03-01T09:30:00.25Z", "-1": "1969-12-31T23:59:59Z", "-1.25": "!ambiguous", "1772357400000": "!counts seconds"},
		"%F %T.%f %Z":   {"2026-10-25 02:30:00.5 CET": "2026-10-25T01:30:00.5Z", "2026-10-25 02:30:00.5 UTC": "2026-10-25T02:30:00.5Z", "2026-10-25 02:30:00.5 EST": "!zone"},
		"%H:%M":         {"09:30": "1970-01-01T08:30:00Z"},
		"%B %Y":         {"March 2026": "2026-02-28T23:00:00Z"},
		"%Y年%m月%d日 %H時": {"2026年3月1日 9時": "2026-03-01T08:00:00Z"},
	} {
		e.check(t, tuple.Declaration{Type: tuple.Time, Format: format, Zone: "Europe/Berlin"}, Marks{})
	}
}

func TestWritingFormats(t *testing.T) {
	instant := time.Date(2027, 1, 3, 14, 5, 9, 120000000, time.UTC).UnixMicro()
	for format, want := range map[string]string{
		"%c|%x|%r|%R":                "Sun Jan  3 09:05:09 2027|01/03/27|09:05:09 AM|09:05",
		"%A %B %-d %_m %0e %k %l %P": "Sunday January 3  1 03  9  9 am",
		"%C %y %j %U %W %w":          "20 27 003 01 00 0",
		"%G %g %V %u":                "2026 26 53 7",
		"%f %3f %L %N %S%.f %S%.3f":  "120000 120 120 120000000 09.12 09.120",
		"%z %:z %Z %s 100%%%n":       "-0500 -05:00 EST 1798985109 100%\n",
	} {
		if got := string(mustLayout(t, format).Append(nil, instant, mustZone(t, "America/New_York"))); got != want {
			t.Errorf("%s gives %q, want %q", format, got, want)
		}
	}
}

func mustLayout(t testing.TB, format string) *Layout {
	l, err := NewLayout(format)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func mustZone(t testing.TB, name string) *Zone {
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestCalendarAgreesWithTime(t *testing.T) {
	for days := int64(MinDate - 1000); days <= MaxDate+1000; days += 13 {
		wantYear, wantMonth, wantDay := time.Unix(days*86400, 0).UTC().Date()
		year, month, day := Civil(days)
		_, exists := checkedDays(max(year, 0), month, day)
		_, hasNext := checkedDays(2000+(year+400)%400, month, day+1)
		_, _, nextDay := Civil(days + 1)
		if hasNext != (nextDay > 1) || year != wantYear || month != int(wantMonth) || day != wantDay || Days(year, month, day) != days || exists != (days >= MinDate) {
			t.Fatalf("day %d is %d-%d-%d", days, year, month, day)
		}
	}
	for days, want := range map[int64]string{MinDate: "0001-01-01", MaxDate: "9999-12-31", MaxDate + 1: "10000-01-01", MinDate - 367: "-0001-12-31"} {
		if got := string(AppendDate(nil, days)); got != want {
			t.Errorf("day %d is written as %s, want %s", days, got, want)
		}
	}
}

var oddZones = []string{"UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu", "Africa/Casablanca", "Europe/Dublin", "Pacific/Kwajalein"}

// checkInstant compares a zone with package time, at an instant and at the local time of the same count.
func checkInstant(t testing.TB, z *Zone, at int64) {
	offsetAt := func(instant int64) int64 {
		_, offset := time.UnixMicro(instant).In(z.location).Zone()
		return int64(offset) * microsPerSecond
	}
	if got := z.Local(at); got != at+offsetAt(at) {
		t.Fatalf("%s at %d shows %d", z, at, got)
	}
	var want int64
	var exists bool
	for near := at - microsPerDay; near <= at+microsPerDay && !exists; near += microsPerDay / 2 {
		want = at - offsetAt(near)
		exists = want+offsetAt(want) == at
	}
	if got, ok := z.Instant(at); ok != exists || ok && got != want || !ok && z.Local(got) <= at {
		t.Fatalf("%s shows %d at %d (%v), want %d (%v)", z, at, got, ok, want, exists)
	}
}

func TestZonesAroundEveryTransition(t *testing.T) {
	for _, name := range oddZones {
		z := mustZone(t, name)
		for i := 1; i < len(z.periods); i++ {
			before := z.periods[i-1]
			for _, edge := range []int64{before.end, before.end + before.offset, before.end + z.periods[i].offset} {
				checkInstant(t, z, edge-1)
				checkInstant(t, z, edge)
			}
		}
	}
}

var wholeFormats = []string{
	"%d/%b/%Y:%H:%M:%S.%f %z", "%FT%T%.f%:z", "%F %T,%N%z", "%A, %-d %B %C%y %l:%M:%S.%f %p %z", "%Y%m%d%H%M%S%f%z",
	"%G-W%V-%u %T.%f%z", "%Y %U %a %T.%f%z", "%Y %W %w %T.%f%z", "%Y-%j %T.%f%z",
}

func checkRandomTime(t testing.TB, r *rand.Rand) {
	at := MinTime + 7*microsPerDay + r.Int64N(MaxTime-MinTime-14*microsPerDay)
	if at /= []int64{1, 50}[r.IntN(2)]; r.IntN(2) == 0 {
		at -= at % int64(powersOfTen[r.IntN(7)])
	}
	z := mustZone(t, oddZones[r.IntN(len(oddZones))])
	checkInstant(t, z, at)
	iso := time.UnixMicro(at).UTC().Format(time.RFC3339Nano)
	if got, err := convert(t, mustParser(t, of(tuple.Time), Marks{}), iso); got != iso || string(AppendTime(nil, at)) != iso {
		t.Fatalf("%s comes back as %s and %v", iso, got, err)
	}
	there := time.UnixMicro(at).In(z.location)
	year, week := there.ISOWeek()
	want := there.Format("Mon Monday Jan January 2006 06 01 02 _2 002 15 03 PM 04 05.000000 MST") + fmt.Sprintf(" %04d %02d", year, week)
	if got := mustLayout(t, "%a %A %b %B %Y %y %m %d %e %j %H %I %p %M %S.%f %Z %G %V").Append(nil, at, z); string(got) != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	l := mustLayout(t, wholeFormats[r.IntN(len(wholeFormats))])
	written := l.Append(nil, at, z)
	if back, err := readWith(l, string(written)); back != at || l.checkReadable() != nil {
		t.Fatalf("%s as %s is %s, and comes back as %d and %v", iso, l, written, back, err)
	}
	if general := withoutFixedForm(l).Append(nil, at, z); string(general) != string(written) {
		t.Fatalf("%s as %s is %s, want %s", iso, l, written, general)
	}
	damaged := []byte(iso)
	damaged[r.IntN(len(damaged))] = "0123456789-:T .+/\xb0"[r.IntN(18)]
	checkTimeText(t, "%F", string(damaged))
	written[r.IntN(len(written))] = "0123456789-: aJ\xb0"[r.IntN(16)]
	checkTimeText(t, l.source, string(written))
}

// checkTimeText reads any text, with any format and with none. What it accepts must be written back as a valid time.
func checkTimeText(t testing.TB, format, s string) {
	for _, d := range []tuple.Declaration{of(tuple.Date), of(tuple.Time), {Type: tuple.Time, Zone: "Pacific/Apia"}, {Type: tuple.Time, Format: format}, {Type: tuple.Date, Format: format}} {
		p, err := NewParser(d, Marks{})
		if err != nil {
			continue
		}
		_, _ = convert(t, p, s[:min(len(s), 10)])
		got, err := convert(t, p, s)
		if back, _ := convert(t, mustParser(t, of(d.Type), Marks{}), got); err == nil && back != got {
			t.Fatalf("%q as %s gives %s", s, d, got)
		}
		want, oracleErr := time.Parse(time.RFC3339, s)
		if d == of(tuple.Time) && err == nil && oracleErr == nil && got != string(AppendTime(nil, want.UnixMicro())) {
			t.Fatalf("%q gives %s, want %s", s, got, want)
		}
	}
	l, err := NewLayout(format)
	if err != nil {
		return
	}
	sample := string(l.Append(nil, int64(len(s))<<45+123456, utc))
	if want := withoutFixedForm(l).Append(nil, int64(len(s))<<45+123456, utc); sample != string(want) {
		t.Fatalf("%q writes %q, want %q", format, sample, want)
	}
	for _, s := range []string{s, sample} {
		got, gotErr := readWith(l, s)
		if want, wantErr := readWith(withoutFixedForm(l), s); got != want || (gotErr == "") != (wantErr == "") {
			t.Fatalf("%q as %q gives %d and %v, want %d and %v", s, format, got, gotErr, want, wantErr)
		}
	}
}

func readWith(l *Layout, s string) (int64, problem) {
	p := Parser{layout: l, zone: utc}
	return p.readTime(trim(s))
}

func withoutFixedForm(l *Layout) *Layout {
	return &Layout{source: l.source, items: l.items, has: l.has}
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 700 {
		checkRandomTime(t, r)
	}
}

func FuzzText(f *testing.F) {
	for i, format := range wholeFormats {
		f.Add(string(mustLayout(f, format).Append(nil, int64(i)<<47, utc)), format, uint64(i))
	}
	for i, s := range []string{"-1.234,50", "1e-7", "9223372036854775807", "2026-03-01 09:30:00", "é\"\n"} {
		f.Add(s, "%c %Z", uint64(i))
	}
	f.Fuzz(func(t *testing.T, s, format string, seed uint64) {
		r := rand.New(rand.NewPCG(seed, uint64(len(s))))
		checkRandomNumbers(t, r, s)
		checkQuoting(t, s)
		checkTimeText(t, format, s)
		checkRandomTime(t, r)
	})
}
