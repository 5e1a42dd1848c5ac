package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir"
)

// standardStream is the path of standard input and output.
const standardStream = "-"

// summary describes a run that did not fail.
func summary(stats weir.Stats) string {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(printable(fmt.Sprintf(format, args...)) + "\n") }
	if stats.Status == weir.Skipped {
		line("%s: up to date (--force runs it anyway)", stats.Name)
		return out.String()
	}
	line("%s: read %s in %.2f s", stats.Name, records(stats.Read), stats.Seconds)
	for _, sink := range stats.Sinks {
		line("  wrote %s to %s", records(sink.Records), destination(sink))
	}
	for _, trap := range stats.Traps {
		line("  trapped %s of %s in %s", records(trap.Records), trap.Pipe, destination(trap))
	}
	for _, name := range slices.Sorted(maps.Keys(stats.Counters)) {
		if n := stats.Counters[name]; n != 0 {
			line("  %s: %s", name, humanize.Comma(n))
		}
	}
	if stats.Spilled > 0 {
		line("  spilled %s to disk", humanize.IBytes(uint64(stats.Spilled)))
	}
	return out.String()
}

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return humanize.Comma(n) + " records"
}

func destination(s weir.TapStats) string {
	if s.Tap == standardStream {
		return "standard output"
	}
	return s.Tap
}
