package cli

import (
	"strings"

	"github.com/weir/weir/internal/label"
)

// printableLines is [label.Printable] for a message of several lines. It indents the later ones, so that none can pass for a
// message of its own.
func printableLines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = label.Printable(strings.TrimLeft(line, "\t"))
	}
	return strings.Join(lines, "\n  ")
}
