package csv

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weir/weir/internal/suggest"
	"github.com/weir/weir/scheme/internal/textio"
	"github.com/weir/weir/tuple"
)

// mostColumns keeps a file that is no table from becoming millions of fields.
const mostColumns = 100_000

// header is what comes before a file's records.
type header struct {
	syntax syntax
	// line is the row of names. It is "" if there is none.
	line  string
	place tuple.Place
}

// readHeader consumes all that comes before a file's first record, and tells in where records end.
func (f *format) readHeader(in *textio.Input) (header, error) {
	h := header{syntax: f.syntax}
	if err := f.detectNewline(in); err != nil {
		return h, err
	}
	h.syntax.newline = in.Newline
	for range f.skipped() {
		if _, err := in.Record(); err == io.EOF {
			return h, f.skippedAll(in)
		} else if err != nil {
			return h, err
		}
	}
	in.Complete = h.syntax.complete
	for !f.NoHeader && h.line == "" {
		h.place = in.Place()
		record, err := in.Record()
		if err == io.EOF {
			return h, f.skippedAll(in)
		} else if err != nil {
			return h, err
		}
		if !h.syntax.isComment(record) && !h.syntax.isBlank(record) && !h.syntax.isEmptyRow(record) {
			h.line = strings.Clone(trimCR(record))
		}
	}
	return h, nil
}

// skippedAll reports a file whose header was among the lines that skip passed over.
func (f *format) skippedAll(in *textio.Input) error {
	if f.NoHeader || f.skipped() == 0 || in.Place().Line == 1 {
		return nil
	}
	return fmt.Errorf("%s: skip: %d leaves no header in this file", in.File.Name, f.skipped())
}

// detectNewline goes by the first line break outside quotes, since a file whose records end in CR may have LF in its values.
func (f *format) detectNewline(in *textio.Input) error {
	for _, size := range [...]int{1, textio.NewlineSample} {
		head, all, err := in.Peek(size)
		if err != nil {
			return err
		}
		inside := false
		for i := range min(len(head), textio.NewlineSample) {
			switch c := head[i]; {
			case head[i:i+1] == f.syntax.quote:
				inside = !inside
			case inside:
			case c == '\n':
				return nil
			case c == '\r' && (i+1 < len(head) && head[i+1] != '\r' && head[i+1] != '\n' || i+1 == len(head) && all):
				// One stray CR does not make a file of them.
				if head, _, err = in.Peek(textio.NewlineSample); endsLinesWithCR(head, f.syntax) {
					in.Newline = '\r'
				}
				return err
			}
		}
	}
	return in.DetectNewline()
}

// endsLinesWithCR reports whether more records of a sample would end in a lone CR than in LF.
func endsLinesWithCR(head string, s syntax) bool {
	head = head[:min(len(head), textio.NewlineSample)]
	s.newline = '\r'
	l := lexer{syntax: s}
	l.index(head)
	balance := 0
	for i, next := range l.records[1:] {
		if record := head[l.records[i]:next]; strings.HasPrefix(head[next:], "\n") ||
			strings.Contains(record, "\n") && (s.quote == "" || !strings.Contains(record, s.quote)) {
			balance--
		} else {
			balance++
		}
	}
	rest := head[l.records[len(l.records)-1]:]
	return balance > 0 && balance > strings.Count(rest, "\n")
}

// cells returns the header's names as they are written.
func (f *format) cells(h header) ([]string, error) {
	if !utf8.ValidString(h.line) {
		return nil, fmt.Errorf("%s: in the header, %w", h.place, f.settings.EncodingError())
	}
	if strings.Contains(h.line, "\x00") {
		return nil, fmt.Errorf("%s: the header holds zero bytes: check the source's format, or set its encoding, such as utf-16le", h.place)
	}
	if strings.Count(h.line, h.syntax.delimiter) >= mostColumns {
		return nil, fmt.Errorf("%s: the header has more than %d columns", h.place, mostColumns)
	}
	rows, wellFormed := h.syntax.cells(h.line+string(h.syntax.newline), 1)
	if !wellFormed {
		return nil, fmt.Errorf("%s: a quoted name in the header %s does not end at a delimiter: check the source's delimiter and quote",
			h.place, tuple.Excerpt(h.line))
	}
	return rows[0], nil
}

// names returns the field that each of a file's columns gives.
func (f *format) names(h header) ([]string, error) {
	names, err := f.cells(h)
	if err != nil {
		return nil, err
	}
	columns := make(map[string]int, len(names))
	loosely := make(map[string][]int, len(names))
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		if _, repeated := columns[name]; repeated {
			return nil, fmt.Errorf("%s: the header repeats the name %q: rename a column, or set header: false and skip, and list all of the fields",
				h.place, name)
		}
		names[i], columns[name] = name, i
		loosely[fold(name)] = append(loosely[fold(name)], i)
	}
	taken := make([]bool, len(names))
	for _, d := range f.Fields {
		if i, exact := columns[d.Name]; exact {
			taken[i] = true
		}
	}
	for _, d := range f.Fields {
		if _, exact := columns[d.Name]; exact {
			continue
		}
		switch found := slices.DeleteFunc(slices.Clone(loosely[fold(d.Name)]), func(i int) bool { return taken[i] }); len(found) {
		case 0:
		case 1:
			names[found[0]], taken[found[0]] = d.Name, true
		default:
			return nil, fmt.Errorf("%s: field %q could be column %q or %q: declare it with that exact spelling",
				h.place, d.Name, names[found[0]], names[found[1]])
		}
	}
	return names, nil
}

// fold makes names equal that differ only in letter case and surrounding blanks.
func fold(name string) string { return strings.ToLower(strings.ToUpper(strings.TrimSpace(name))) }

// missingColumn is the error for a declared field that no column gives.
func missingColumn(h header, name string, names []string) error {
	hint := ""
	if slices.ContainsFunc(names, looksLikeNumber) {
		hint = " (if the file has no header, set header: false)"
	}
	return fmt.Errorf("%s: the header lacks a declared field: %w%s", h.place, suggest.Unknown("column", name, names), hint)
}
