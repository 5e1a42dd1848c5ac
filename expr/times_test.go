package expr

import (
	"slices"
	"testing"
)

func TestPartsOfTimes(t *testing.T) {
	const parts = "year(a) * 1000000 + month(a) * 10000 + day(a) * 100 + hour(a)"
	const zoned = "year(a, b) * 1000000 + month(a, b) * 10000 + day(a, b) * 100 + hour(a, b)"
	check(t,
		ex(parts, "int 2025123123", "time 2025-12-31T23:30:00Z"),
		ex(parts, "int 1969123123", "time 1969-12-31T23:59:59.5Z"),
		ex(zoned, "int 2026010100", "time 2025-12-31T23:30:00Z", "string Europe/Berlin"),
		ex(zoned, "int 2026030100", "date 2026-03-01", "string America/Denver"),
		ex("hour(a, b)", "bad: unknown zone", "time 2026-03-01", "string Mars/Olympus"),
		ex("weekday(a)", "int 7", "date 2026-03-01"),
		ex("weekday(a)", "int 1", "date 1969-12-22"),
		ex(`weekday(a, "Asia/Tokyo")`, "int 1", "time 2026-03-01T20:00:00Z"),
		ex("date(a)", "date 1969-12-31", "time 1969-12-31T23:59:59Z"),
		ex(`date(a, "Europe/Berlin")`, "date 2026-01-01", "time 2025-12-31T23:30:00Z"),
		ex("unix(a)", "int -1", "time 1969-12-31T23:59:59.5Z"),
		ex("unix(a)", "int 1772323200", "date 2026-03-01"),
		ex("fromUnix(a)", "time 1969-12-31T23:59:59Z", "int -1"),
		ex("fromUnix(a / 1000)", "time 2026-03-01T00:00:00.123Z", "int 1772323200123"),
		ex("fromUnix(a)", "bad: for milliseconds write fromUnix(a / 1000)", "int 1772323200123"),
		ex("fromUnix(a)", "bad: out of range", "float NaN"),
		ex("date(a)", `bad: date(parseTime(s, "%d.%m.%Y")) (day first)`, "string 01.03.2026"),
		ex(`date(parseTime(a, "%d.%m.%Y"))`, "date 2026-03-01", "string 01.03.2026"),
		ex("time(a)", `bad: as in parseTime(s, "%d/%m/%Y %H:%M")`, "string 01/03/2026 09:30"),
		ex("time(a, b)", "bad: parseTime(s, ", "string 1 March 2026", "string Europe/Berlin"),
		ex("time(a)", "bad: write fromUnix(int(s) / 1000)", "string 1772323200123"),
	)
}

func TestTruncTime(t *testing.T) {
	const at = "time 2026-03-29T12:34:56.789Z"
	check(t,
		ex(`truncTime(a, "second")`, "time 2026-03-29T12:34:56Z", at),
		ex(`truncTime(a, "minute")`, "time 2026-03-29T12:34:00Z", at),
		ex(`truncTime(a, "hour")`, "time 1969-12-31T23:00:00Z", "time 1969-12-31T23:59:59Z"),
		ex(`truncTime(a, "day")`, "time 2026-03-29T00:00:00Z", at),
		ex(`truncTime(a, "week")`, "time 2026-03-23T00:00:00Z", at),
		ex(`truncTime(a, "month")`, "time 2026-03-01T00:00:00Z", at),
		ex(`truncTime(a, "year")`, "time 2026-01-01T00:00:00Z", at),
		ex(`truncTime(a, "day", "Europe/Berlin")`, "time 2026-03-28T23:00:00Z", at),
		ex(`truncTime(a, "hour", "Asia/Kolkata")`, "time 2026-03-29T12:30:00Z", at),
		ex(`truncTime(a, "hour", "Europe/Berlin")`, "time 2026-10-25T01:00:00Z", "time 2026-10-25T02:30:00+01:00"),
		// That day had no midnight.
		ex(`truncTime(a, "day", "America/Sao_Paulo")`, "time 2018-11-04T03:00:00Z", "time 2018-11-04T15:00:00Z"),
		ex(`truncTime(a, "month")`, "date 2026-03-01", "date 2026-03-29"),
		ex(`truncTime(a, "hour")`, "time 2026-03-29T00:00:00Z", "date 2026-03-29"),
	)
}

func TestAddTime(t *testing.T) {
	check(t,
		ex(`addTime(a, 90, "minute")`, "time 2026-03-01T01:30:00Z", "date 2026-03-01"),
		ex(`addTime(a, -1, "second")`, "time 2026-02-28T23:59:59Z", "time 2026-03-01"),
		ex(`addTime(a, 1, "month")`, "time 2026-02-28T09:30:15.75Z", "time 2026-01-31T09:30:15.75Z"),
		ex(`addTime(a, -14, "month")`, "date 2024-11-30", "date 2026-01-31"),
		ex(`addTime(a, -1, "year")`, "time 2023-02-28T23:00:00Z", "time 2024-02-29T23:00:00Z"),
		ex(`addTime(a, 1, "week")`, "date 2024-03-07", "date 2024-02-29"),
		ex(`addTime(a, 1, "day", "Europe/Berlin")`, "time 2026-03-29T10:00:00Z", "time 2026-03-28T11:00:00Z"),
		ex(`addTime(a, 24, "hour", "Europe/Berlin")`, "time 2026-03-29T11:00:00Z", "time 2026-03-28T11:00:00Z"),
		ex(`addTime(a, 1, "day", "Europe/Berlin")`, "time 2026-03-29T01:30:00Z", "time 2026-03-28T02:30:00+01:00"),
		ex(`addTime(a, 0, "day", "Europe/Berlin")`, "time 2026-10-25T01:30:00Z", "time 2026-10-25T02:30:00+01:00"),
		ex(`addTime(a, 8000, "year")`, "bad: out of range", "date 2026-03-01"),
		ex(`addTime(a, b, "second")`, "bad: out of range", "time 2026-03-01", greatestInt),
		ex(`addTime(a, b, "month")`, "bad: out of range", "time 2026-03-01", leastInt),
	)
}

func TestTimesAsText(t *testing.T) {
	const format, berlin = "string %d/%m/%Y %H:%M", "string Europe/Berlin"
	check(t,
		ex(`formatTime(a, "%Y-%m-%d %Hh")`, "string 2026-03-29 12h", "time 2026-03-29T12:34:56Z"),
		ex("formatTime(a, b, c)", "string 29/03/2026 14:00", "time 2026-03-29T12:00:00Z", format, berlin),
		ex("formatTime(a, b, c)", "string 29/03/2026 00:00", "date 2026-03-29", format, "string America/Denver"),
		ex("parseTime(a, b)", "time 2026-03-29T14:00:00Z", "string 29/03/2026 14:00", format),
		ex("parseTime(a, b, c)", "time 2026-03-29T12:00:00Z", "string 29/03/2026 14:00", format, berlin),
		ex("parseTime(a, b, c)", "time <null>", "string  ", format, berlin),
		ex("parseTime(a, b, c)", "bad: 29/03/2026 02:30", "string 29/03/2026 02:30", format, berlin),
		ex(`parseTime(a, "%Y")`, `bad: parseTime(a, "%Y"): "soon"`, "string soon"),
		ex("time(a)", "time 2026-03-01T09:30:00Z", "string 2026-03-01 09:30"),
		ex("time(a, b)", "time 2026-03-01T08:30:00Z", "string 2026-03-01 09:30", berlin),
		ex("time(a, b)", "time 2026-02-28T23:00:00Z", "date 2026-03-01", berlin),
		ex("date(a)", "bad: 2026-02-30", "string 2026-02-30"),
	)
}

func TestSettingsMayDifferFromRecordToRecord(t *testing.T) {
	const noon = "2026-07-01T12:00:00Z"
	fields, b := table(column(t, "time", noon, noon, noon, noon), column(t, "string", "UTC", "Asia/Tokyo", null, "UTC"))
	for source, want := range map[string][]string{
		`formatTime(a, "%H", b)`:                     {"12", "21", null, "12"},
		`b == "UTC" ? "-" : formatTime(a, "%H")`:     {"-", "12", "12", "-"},
		`hour(parseTime("2026 09", "%Y %j", b))`:     {"0", "15", null, "0"},
		`hour(time("2026-07-01 12:00", b ?? "UTC"))`: {"12", "3", "12", "12"},
	} {
		p := compile(t, source, fields)
		if got := run(t, p, p.NewEvaluator(), b); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}
