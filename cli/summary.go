package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/internal/report"
)

// standardStream is the path of standard input and output.
const standardStream = "-"

// summary describes a run that did not fail.
func summary(stats weir.Stats) string {
	var out strings.Builder
	line := func(format string, args ...any) {
		out.WriteString(label.Printable(fmt.Sprintf(format, args...)) + "\n")
	}
	switch stats.Status {
	case weir.Skipped:
		line("%s: up to date", stats.Name)
	case weir.Blocked:
		line("%s: blocked (%s)", stats.Name, stats.Reason)
	default:
		line("%s: read %s in %.2f s", stats.Name, report.Records(stats.Read), stats.Seconds)
	}
	for _, name := range stats.Restarted {
		line("  reused the checkpoint %s", name)
	}
	for _, sink := range stats.Sinks {
		line("  wrote %s to %s", report.Records(sink.Records), destination(sink))
	}
	for _, trap := range stats.Traps {
		line("  trapped %s of %s in %s", report.Records(trap.Records), trap.Pipe, destination(trap))
	}
	for _, counter := range report.Counters(stats.Counters) {
		line("  %s", counter)
	}
	if stats.Spilled > 0 {
		line("  spilled %s to disk", humanize.IBytes(uint64(stats.Spilled)))
	}
	return out.String()
}

// tally counts a cascade's flows by how they ended.
func tally(flows []weir.Stats) string {
	counts := map[weir.Status]int{}
	for _, flow := range flows {
		counts[flow.Status]++
	}
	var parts []string
	for _, status := range []weir.Status{weir.Done, weir.Skipped, weir.Failed, weir.Blocked} {
		if n := counts[status]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", strings.Replace(string(status), "skipped", "up to date", 1)))
		}
	}
	return fmt.Sprintf("%d flows: %s", len(flows), strings.Join(parts, ", "))
}

func destination(s weir.TapStats) string {
	if s.Tap == standardStream {
		return "standard output"
	}
	return s.Tap
}
