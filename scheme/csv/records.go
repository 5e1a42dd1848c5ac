package csv

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/tuple"
)

var spareLexers = sync.Pool{New: func() any { return new(lexer) }}

// settlingTail is how much of a chunk's end is tried first, to find its last record without lexing it all.
const settlingTail = 16 << 10

// complete implements textio.Input.Complete.
func (s syntax) complete(lines string, inside bool) int {
	if s.quote == "" || strings.IndexByte(lines, s.quote[0]) < 0 {
		if inside {
			return 0
		}
		return len(lines)
	}
	l := spareLexers.Get().(*lexer)
	defer spareLexers.Put(l)
	l.syntax = s
	if len(lines) > 4*settlingTail {
		// A line starts either inside quotes or outside. Where both lead to the same end, what came before is no matter.
		from := len(lines) - settlingTail
		from += strings.IndexByte(lines[from:], s.newline) + 1
		if end := l.lastEnd(lines[from:], true); end > 0 && end == l.lastEnd(lines[from:], false) {
			return from + end
		}
	}
	return l.lastEnd(lines, inside)
}

func (l *lexer) lastEnd(lines string, inside bool) int {
	l.mark(lines, inside)
	for i := len(l.recordEnds) - 1; i >= 0; i-- {
		if mask := l.recordEnds[i]; mask != 0 {
			return i*bytescan.Block + bits.Len64(mask)
		}
	}
	return 0
}

// isComment reports whether a record is passed over as a comment.
func (s syntax) isComment(record string) bool {
	return s.comment != "" && strings.HasPrefix(record, s.comment)
}

// isBlank reports whether a record has no delimiter and nothing but blanks.
func (s syntax) isBlank(record string) bool {
	return strings.Trim(record, " \t\r") == "" && !strings.Contains(record, s.delimiter)
}

// isEmptyRow reports whether a record is only delimiters.
func (s syntax) isEmptyRow(record string) bool {
	record = trimCR(record)
	for found := record != ""; found; {
		if record, found = strings.CutPrefix(record, s.delimiter); record == "" {
			return true
		}
	}
	return false
}

// cells returns the values of each whole record in a sample, and whether all were well formed.
func (s syntax) cells(sample string, most int) (rows [][]string, wellFormed bool) {
	l := spareLexers.Get().(*lexer)
	defer spareLexers.Put(l)
	l.syntax = s
	l.index(sample)
	var arena tuple.Arena
	var row []string
	for i := 1; i < len(l.values) && len(rows) < most; i++ {
		start, next := l.values[i-1], l.values[i]
		last := sample[next-1] == s.newline
		value := trimCR(sample[start : next-1])
		if !last {
			value = sample[start : int(next)-len(s.delimiter)]
		}
		if l.quoted && strings.HasPrefix(value, s.quote) {
			value = l.unquote(value, &arena)
		}
		if row = append(row, value); last {
			rows, row = append(rows, row), nil
		}
	}
	return rows, len(l.flaws) == 0 && int(l.records[len(l.records)-1]) == len(sample)
}
