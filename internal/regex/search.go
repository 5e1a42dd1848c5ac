package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"strings"

	"github.com/weir/weir/tuple"
)

// search finds the first match that starts at or after a position, and leaves it in the slots.
// If it finds none and the budget is negative, it has given up.
func (m *Matcher) search(s string, at int) bool {
	p := m.program
	if p == nil {
		m.budget = -1
		return false
	}
	if p.anchored {
		return at == 0 && m.attempt(s, 0)
	}
	if p.required != p.prefix && !strings.Contains(s[at:], p.required) {
		return false
	}
	for at <= len(s) && m.budget >= 0 {
		if p.prefix != "" {
			skipped := strings.Index(s[at:], p.prefix)
			if skipped < 0 {
				return false
			}
			at += skipped
		} else if p.barren != nil {
			if at += span(p.barren, s[at:]); p.barren.admits(s, at) {
				return false
			}
		}
		if m.attempt(s, at) {
			return true
		}
		if lead := p.start; lead.max == unbounded {
			// A later start within the same run could only end it at places that have failed already.
			at = lead.class.runEnd(s, at)
		}
		at = nextCharacter(s, at)
	}
	return false
}

// literal is text to expect. If it is short, it is also a word to compare under a mask.
type literal struct {
	string
	word, mask uint64
}

func newLiteral(text string) literal {
	var word [8]byte
	size := copy(word[:], text)
	return literal{string: text, word: binary.LittleEndian.Uint64(word[:]), mask: 1<<(8*size) - 1}
}

func (l *literal) isAt(s string, at int) bool {
	if len(l.string) <= 8 && len(s)-at >= 8 {
		return binary.LittleEndian.Uint64(tuple.ViewBytes(s[at:]))&l.mask == l.word
	}
	return len(s)-at >= len(l.string) && s[at:at+len(l.string)] == l.string
}

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = syntax.IsWordChar(rune(c))
	}
	return table
}()

func holds(context syntax.EmptyOp, s string, at int) bool {
	switch context {
	case syntax.EmptyBeginText:
		return at == 0
	case syntax.EmptyEndText:
		return at == len(s)
	case syntax.EmptyBeginLine:
		return at == 0 || s[at-1] == '\n'
	case syntax.EmptyEndLine:
		return at == len(s) || s[at] == '\n'
	}
	boundary := (at > 0 && isWordByte[s[at-1]]) != (at < len(s) && isWordByte[s[at]])
	return boundary == (context == syntax.EmptyWordBoundary)
}
