package glance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/weir/weir/internal/label"
)

const (
	gap = "  "
	// narrowest is the least that a column is cut to, before records are shown one below another instead.
	narrowest = 12
)

// Table shows the records under their fields' names and types, in lines of at most that width, or of any if it is 0.
func (r *Records) Table(width int) string {
	lines := make([][]string, 2+len(r.Rows))
	widths := make([]int, len(r.Fields))
	for i, f := range r.Fields {
		column := []string{label.Printable(f.Name), f.Type.String()}
		for _, row := range r.Rows {
			column = append(column, row[i].shown())
		}
		for line, text := range column {
			lines[line], widths[i] = append(lines[line], text), max(widths[i], runewidth.StringWidth(text))
		}
	}
	if width > 0 && !narrow(widths, width) {
		return stacked(lines, width)
	}
	rule := make([]string, len(widths))
	for i, w := range widths {
		rule[i] = strings.Repeat("-", w)
	}
	var out strings.Builder
	for _, line := range slices.Insert(lines, 2, rule) {
		for i, text := range line {
			fill := runewidth.FillRight
			if r.Fields[i].Type.IsNumber() {
				fill = runewidth.FillLeft
			}
			line[i] = fill(cut(text, widths[i]), widths[i])
		}
		fmt.Fprintln(&out, strings.TrimRight(strings.Join(line, gap), " "))
	}
	return out.String()
}

// shown keeps apart what would look alike: null, the empty string, and blanks at either end.
func (c Cell) shown() string {
	switch {
	case c.Null:
		return "null"
	case c.Text == "" || c.Text == "null" || strings.TrimSpace(c.Text) != c.Text:
		return `"` + label.Printable(c.Text) + `"`
	}
	return label.Printable(c.Text)
}

func cut(text string, width int) string { return runewidth.Truncate(text, width, "…") }

// narrow cuts the widest columns until all fit, and reports whether they can.
func narrow(widths []int, room int) bool {
	for most := room; most >= narrowest; most-- {
		total := -len(gap)
		for i := range widths {
			widths[i] = min(widths[i], most)
			total += widths[i] + len(gap)
		}
		if total <= room {
			return true
		}
	}
	return false
}

// stacked has a line for each value. lines are the names, the types, and then the records.
func stacked(lines [][]string, width int) string {
	var widths [2]int
	for i, line := range lines[:2] {
		for _, text := range line {
			widths[i] = max(widths[i], runewidth.StringWidth(text))
		}
	}
	widths[0] = min(widths[0], width/3)
	records := lines[2:]
	if len(records) == 0 {
		records = [][]string{make([]string, len(lines[0]))}
	}
	var out strings.Builder
	for n, record := range records {
		if n > 0 {
			out.WriteByte('\n')
		}
		for i, text := range record {
			line := runewidth.FillRight(cut(lines[0][i], widths[0]), widths[0]) + gap + runewidth.FillRight(lines[1][i], widths[1]) + gap + text
			fmt.Fprintln(&out, cut(strings.TrimRight(line, " "), width))
		}
	}
	return out.String()
}
