package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

const (
	sampleSize = 32 << 10
	sampleRows = 40
)

var usualDelimiters = []string{",", ";", "\t", "|"}

// Advice is the error for a header that seems to need other options. Those that it does not need are zero.
type Advice struct {
	Delimiter string
	Skip      int64
	message   string
}

func (a *Advice) Error() string { return a.message }

// checkHeader reports a header that is probably not what the options take it for. in is at the line after it.
func (f *format) checkHeader(h header, in *textio.Input) error {
	if in.File.Own {
		return nil
	}
	rest, all, err := in.Peek(sampleSize)
	if err != nil {
		return err
	}
	newline := string(h.syntax.newline)
	sample := h.line + newline + rest[:min(len(rest), sampleSize)]
	if all && len(rest) <= sampleSize && !strings.HasSuffix(sample, newline) {
		sample += newline
	}
	if named, found := strings.CutPrefix(h.line, "sep="); found && len(named) == 1 && f.Skip == nil {
		return &Advice{Delimiter: named, Skip: h.place.Line,
			message: fmt.Sprintf("%s: the first line only names the delimiter: set skip: %d and delimiter: %q", h.place, h.place.Line, named)}
	}
	current := newTable(h.syntax, sample)
	if err := f.checkTitle(h, current, sample); err != nil {
		return err
	}
	if f.Delimiter != "" {
		return nil
	}
	best := current
	for _, delimiter := range usualDelimiters {
		s := h.syntax
		s.delimiter = delimiter
		other := newTable(s, sample)
		// Commas are common in text and numbers, so they lose a tie.
		wider := other.width() > best.width() || other.width() == best.width() && other.width() > 1 && best.delimiter == ","
		if wider && (current.width() <= 1 || other.isRegular(0)) {
			best = other
		}
	}
	if best.delimiter == current.delimiter {
		spaced := h.syntax
		spaced.delimiter += " "
		best = newTable(spaced, sample)
		if best.width() < 2 || best.width() != current.width() || !f.hasStringAfterFirst(best.rows[0]) {
			return nil
		}
		if !best.isRegular(0) {
			return strayBlanks(h, current)
		}
	}
	return &Advice{Delimiter: best.delimiter, message: fmt.Sprintf(
		"%s: the header %s seems to be separated by %q: set delimiter: %[3]q, or delimiter: %q to read it as it is",
		h.place, tuple.Excerpt(h.line), best.delimiter, current.delimiter)}
}

// checkTitle looks for a header further down. Below a title of one value, the delimiter that finds it soonest wins:
// decimal commas make rows look like a header too.
func (f *format) checkTitle(h header, current table, sample string) error {
	if f.Skip != nil {
		return nil
	}
	best, below, needed := current, current.headerBelowTitle(), ""
	for _, delimiter := range usualDelimiters {
		s := h.syntax
		if s.delimiter = delimiter; f.Delimiter != "" || current.width() != 1 {
			break
		}
		other := newTable(s, sample)
		if at := other.headerBelowTitle(); at > 0 && other.isRegular(at) && (below == 0 || at < below && len(other.rows[at]) >= len(best.rows[below])) {
			best, below, needed = other, at, delimiter
		}
	}
	if below == 0 {
		return nil
	}
	return titleError(h, best, below, needed)
}

// strayBlanks reports a file whose header has a blank after each delimiter, and whose rows have one after some.
func strayBlanks(h header, t table) error {
	for _, row := range t.rows[1:] {
		if len(row) > 1 && slices.ContainsFunc(row[1:], func(value string) bool { return strings.HasPrefix(value, " ") }) {
			return fmt.Errorf("%s: a blank follows each delimiter of the header %s, and some in the rows: set delimiter: %q to read those as part of the values, and remove them with trim()",
				h.place, tuple.Excerpt(h.line), t.delimiter)
		}
	}
	return nil
}

// hasStringAfterFirst reports whether a blank after each delimiter would end up in some column's values.
func (f *format) hasStringAfterFirst(names []string) bool {
	typed := map[string]bool{}
	for _, d := range f.Fields {
		typed[fold(d.Name)] = d.Type != tuple.String
	}
	return slices.ContainsFunc(names[1:], func(name string) bool { return !typed[fold(name)] })
}

func titleError(h header, t table, below int, delimiter string) error {
	skip, alsoSet := h.place.Line-1, ""
	if delimiter != "" {
		alsoSet = fmt.Sprintf(" and delimiter: %q", delimiter)
	}
	for _, row := range t.rows[:below] {
		skip += 1 + int64(strings.Count(strings.Join(row, ""), string(t.newline)))
	}
	if strings.HasPrefix(h.line, "#") {
		alsoSet += ` (or comment: "#")`
	}
	return &Advice{Delimiter: delimiter, Skip: skip, message: fmt.Sprintf(
		"%s: %s seems to be a title, with the header on line %d: set skip: %d%s, or skip: 0 if it is the header",
		h.place, tuple.Excerpt(h.line), skip+1, skip, alsoSet)}
}

// table is the start of a file, from its supposed header on, as one delimiter divides it.
type table struct {
	syntax
	rows [][]string
}

func newTable(s syntax, sample string) table {
	rows, _ := s.cells(sample, sampleRows)
	for i, row := range rows {
		if s.isComment(row[0]) && i > 0 {
			rows[i] = []string{""}
		}
	}
	return table{syntax: s, rows: rows}
}

func (t table) width() int {
	if len(t.rows) == 0 {
		return 0
	}
	return len(t.rows[0])
}

// isRegular reports whether there are records below a row, and all are as wide as it is.
func (t table) isRegular(row int) bool {
	records := slices.DeleteFunc(slices.Clone(t.rows[row+1:]), isEmpty)
	return len(records) > 0 && !slices.ContainsFunc(records, func(r []string) bool { return len(r) != len(t.rows[row]) })
}

// headerBelowTitle returns the row that looks like the real header, or 0 if that is the first.
func (t table) headerBelowTitle() int {
	width := t.usualWidth()
	if width < 2 || t.width() > width {
		return 0
	}
	title := t.rows[0]
	padded := len(title) == width
	if padded && (filled(title) > (width+1)/2 || filled(title[width-1:]) > 0) {
		return 0
	}
	at := slices.IndexFunc(t.rows, func(row []string) bool { return len(row) == width && filled(row) > (width+1)/2 })
	if at <= 0 || slices.ContainsFunc(t.rows[at], looksLikeNumber) {
		return 0
	}
	// A header may have blank names, or fewer than its rows have values. So it takes more than that to call it a title.
	setApart := slices.ContainsFunc(t.rows[1:at], isEmpty)
	numbersBelow := slices.ContainsFunc(t.rows[at+1:], func(row []string) bool { return slices.ContainsFunc(row, looksLikeNumber) })
	alone := filled(title) == 1 && (width > 2 || strings.Contains(strings.TrimSpace(title[0]), " ") || !padded && t.isRegular(at))
	if setApart || numbersBelow || alone {
		return at
	}
	return 0
}

// usualWidth returns the most frequent number of values below the first row. A tie goes to the later rows.
func (t table) usualWidth() int {
	counts, usual := map[int]int{}, 0
	for i, row := range t.rows {
		if i > 0 && !isEmpty(row) {
			if counts[len(row)]++; counts[len(row)] >= counts[usual] {
				usual = len(row)
			}
		}
	}
	return usual
}

func filled(row []string) int {
	n := 0
	for _, value := range row {
		if strings.TrimSpace(value) != "" {
			n++
		}
	}
	return n
}

func isEmpty(row []string) bool { return filled(row) == 0 }

// looksLikeNumber is true of dates and times too.
func looksLikeNumber(value string) bool {
	return strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789+-.,:/% TZ") == ""
}
