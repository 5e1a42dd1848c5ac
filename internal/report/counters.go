package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weir/weir/scheme"
)

// Counters describes those of a run's counters that are worth a line.
func Counters(counters map[string]int64) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		switch key, isKey := strings.CutPrefix(name, scheme.RecordsWith); {
		case isKey && counters[name] == 0:
			lines = append(lines, fmt.Sprintf("no record has the key %q, so its field is always null: check the spelling, or give a nested key a path", key))
		case !isKey && counters[name] != 0:
			lines = append(lines, name+": "+humanize.Comma(counters[name]))
		}
	}
	return lines
}
