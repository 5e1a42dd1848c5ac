package csv

import (
	"math/bits"
	"strings"

	"github.com/weir/weir/scheme/internal/bytescan"
	"github.com/weir/weir/tuple"
)

// syntax is the punctuation of one file.
type syntax struct {
	delimiter string
	quote     string // one byte, or none
	comment   string
	newline   byte
}

// lexer finds the records and values of whole lines. A quote opens a value only at its start, and is text elsewhere.
type lexer struct {
	syntax
	// quotes, valueEnds and recordEnds have a bit for each byte.
	quotes, valueEnds, recordEnds []uint64
	// values and records hold where each starts, and then where another would.
	values, records []int32
	// flaws are the positions of text that follows a closing quote.
	flaws []int32
	// quoted and escaped are true if any value is in quotes, and if any of those holds a doubled quote.
	quoted, escaped bool
}

// index fills in everything about text, which starts with a record.
func (l *lexer) index(text string) {
	l.mark(text, false)
	if len(text) > 10*mostColumns {
		l.dropExcessValues()
	}
	l.values = bytescan.Starts(l.values, l.valueEnds)
	l.records = bytescan.Starts(l.records, l.recordEnds)
}

// dropExcessValues stops counting a record's values once it has too many, so that the index of a long one stays small.
func (l *lexer) dropExcessValues() {
	count := 0
	for i, recordEnds := range l.recordEnds {
		if count > mostColumns+bytescan.Block {
			l.valueEnds[i] &= recordEnds | -recordEnds // from the record's end on
		}
		if count += bits.OnesCount64(l.valueEnds[i]); recordEnds != 0 {
			count = 0
		}
	}
}

// mark fills in the masks.
func (l *lexer) mark(text string, startsInside bool) {
	l.recordEnds = bytescan.Masks(l.recordEnds, text, l.newline)
	l.valueEnds = bytescan.Masks(l.valueEnds, text, l.delimiter[len(l.delimiter)-1])
	if len(l.delimiter) > 1 {
		l.keepWholeDelimiters(text)
	}
	if l.quote != "" {
		l.quotes = bytescan.Masks(l.quotes, text, l.quote[0])
	} else {
		l.quotes = tuple.Resize(l.quotes, len(l.valueEnds))
		clear(l.quotes)
	}
	l.flaws = l.flaws[:0]

	// What one block leaves to the next: all ones inside quotes, and 1 if a quote may open or has just closed.
	var inside, mayOpen, closed uint64 = 0, 1, 0
	if startsInside {
		inside = ^inside
	}
	var anyOpening, anyEscape uint64
	comments, hasComments := commentState{atLineStart: 1}, l.comment != ""
	valueEnds, recordEnds := l.valueEnds[:len(l.quotes)], l.recordEnds[:len(l.quotes)]
	for i, quotes := range l.quotes {
		ends := valueEnds[i] | recordEnds[i]
		if hasComments {
			quotes, ends = l.hideComments(&comments, text[i*bytescan.Block:], quotes, ends, recordEnds[i], inside, mayOpen)
		}
		if quotes|inside|closed == 0 {
			valueEnds[i], mayOpen = ends, ends>>63
			continue
		}
		quotes, within := pairQuotes(quotes, ends, inside, mayOpen)
		opening, closing := quotes&within, quotes&^within
		afterClosing := closing<<1 | closed
		for odd := afterClosing &^ (ends | quotes); odd != 0; odd &= odd - 1 {
			l.checkAfterQuote(text, i*bytescan.Block+bits.TrailingZeros64(odd))
		}
		anyOpening |= opening
		anyEscape |= opening & afterClosing
		valueEnds[i] = ends &^ within
		recordEnds[i] &^= within
		inside, mayOpen, closed = uint64(int64(within)>>63), (ends|quotes)>>63, closing>>63
	}
	l.quoted, l.escaped = anyOpening != 0, anyEscape != 0
}

// pairQuotes drops a block's quotes that are text. It returns the others, and the bytes from each opening quote
// up to its closing one. A doubled quote closes and opens again.
func pairQuotes(quotes, ends, inside, mayOpen uint64) (paired, within uint64) {
	for {
		within = quotes ^ quotes<<1
		within ^= within << 2
		within ^= within << 4
		within ^= within << 8
		within ^= within << 16
		within ^= within<<32 ^ inside
		stray := quotes & within &^ ((ends|quotes)<<1 | mayOpen)
		if stray == 0 {
			return quotes, within
		}
		quotes &^= stray & -stray // The later ones were judged by a wrong count.
	}
}

// checkAfterQuote notes a flaw unless only blanks lie between a closing quote and the value's end.
func (l *lexer) checkAfterQuote(text string, at int) {
	for rest := text[at:]; rest != "" && rest[0] != l.newline && !strings.HasPrefix(rest, l.delimiter); rest = rest[1:] {
		if rest[0] != ' ' && rest[0] != '\r' {
			l.flaws = append(l.flaws, int32(at))
			return
		}
	}
}

// keepWholeDelimiters clears the marks of bytes that only look like the end of a delimiter of several bytes.
func (l *lexer) keepWholeDelimiters(text string) {
	previous := 0
	for i, mask := range l.valueEnds {
		for ; mask != 0; mask &= mask - 1 {
			if end := i*bytescan.Block + bits.TrailingZeros64(mask) + 1; strings.HasSuffix(text[previous:end], l.delimiter) {
				previous = end
			} else {
				l.valueEnds[i] &^= mask & -mask
			}
		}
	}
}

// commentState is what one block leaves to the next, as 1 or 0.
type commentState struct{ atLineStart, inComment uint64 }

// hideComments drops the quotes and delimiters in the comments of the block that text starts with.
func (l *lexer) hideComments(state *commentState, text string, quotes, ends, newlines, inside, mayOpen uint64) (_, _ uint64) {
	continued := state.inComment
	lineStarts := newlines<<1 | state.atLineStart | continued
	*state = commentState{atLineStart: newlines >> 63}
	for ; lineStarts != 0; lineStarts &= lineStarts - 1 {
		start := lineStarts & -lineStarts
		if start != continued {
			if !strings.HasPrefix(text[bits.TrailingZeros64(start):], l.comment) {
				continue
			}
			if _, within := pairQuotes(quotes, ends, inside, mayOpen); within&start != 0 {
				continue
			}
		}
		later := newlines & -start
		comment := later&-later - start
		quotes, ends = quotes&^comment, ends&^comment
		if later == 0 {
			state.inComment = 1
		}
	}
	return quotes, ends
}

// unquote returns the text of a value that starts with a quote and has no flaw. It may use the arena.
func (l *lexer) unquote(value string, arena *tuple.Arena) string {
	quote, end := value[0], len(value)-1
	for value[end] != quote {
		end--
	}
	value = value[1:max(1, end)]
	if !l.escaped {
		return value
	}
	at := strings.IndexByte(value, quote)
	if at < 0 {
		return value
	}
	built := arena.Reserve(len(value))
	for ; at >= 0; at = strings.IndexByte(value, quote) {
		built, value = append(built, value[:at+1]...), value[min(len(value), at+2):]
	}
	return arena.Keep(append(built, value...))
}

// mostCRs is how many CRs can be part of a line's end. Some programs write two before the LF.
const mostCRs = 2

// trimCR drops what is left of a line's end.
func trimCR(line string) string {
	for n := 0; n < mostCRs && line != "" && line[len(line)-1] == '\r'; n++ {
		line = line[:len(line)-1]
	}
	return line
}
