package jsonl

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/weir/weir/internal/jsonscan"
	"github.com/weir/weir/scheme/internal/textio"
)

// span is where a value is in a chunk. An absent value has the zero span.
type span struct{ start, end int32 }

// invalid is returned in place of a position by a scan that meets something other than JSON.
const invalid = -1

// scanner checks lines and finds the wanted values in one pass. It learns in which order keys come, so that most
// are recognised, checked and skipped by one comparison.
type scanner struct {
	root    *node
	slots   int
	members int
	// discover, if set, is asked about each top-level key that is not wanted yet.
	discover func(key string) *node
	key      []byte

	// line is a chunk's text up to the end of the current line, and so is followed by a line end and padding.
	line string
	// found has the current line's values, by slot.
	found []span
	// irregular is set for each slot that gets a string which might hold an escape. The scanner never clears it.
	irregular []bool
}

func newScanner() *scanner {
	return &scanner{root: &node{}, slots: noSlot + 1, irregular: []bool{noSlot: false}}
}

// scan reports whether text[start:end] is one object, and sets the slots of the values that it has in found.
func (s *scanner) scan(text string, start, end int) bool {
	s.line = text[:end]
	if start = jsonscan.SkipSpace(s.line, start); jsonscan.Peek(s.line, start) != '{' {
		return false
	}
	at := s.object(s.root, start+1, 1)
	return at != invalid && jsonscan.SkipSpace(s.line, at) == end
}

// What follows may look past the line's end. No token goes on over that, so a scan stops there.

func (m *member) leads(line string, at int) bool {
	return (textio.WordAt(line, at)&m.masks[0]^m.words[0])|(textio.WordAt(line, at+8)&m.masks[1]^m.words[1]) == 0
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// plainEnd returns the position of the next quote, backslash or control character.
func plainEnd(line string, at int) int {
	for ; ; at += 8 {
		word := textio.WordAt(line, at)
		if found := ((word ^ ones*2 - ones*0x21) | (word ^ ones*'\\' - ones)) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// digitsEnd returns the position of the next byte that is no digit.
func digitsEnd(line string, at int) int {
	for ; ; at += 8 {
		word := textio.WordAt(line, at) ^ ones*'0'
		if found := (word + ones*0x76 | word) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// object scans the members that follow an opening brace, and returns the end of the object.
func (s *scanner) object(n *node, at, depth int) int {
	line := s.line
	for previous := &n.first; ; {
		if textio.ByteAt(line, at) == '}' {
			return at + 1
		}
		m := previous.next[0]
		if m == nil || !m.leads(line, at) || len(m.lead) > 16 && !strings.HasPrefix(line[at:], m.lead) {
			if m = s.recall(n, previous, at); m == nil {
				return s.close(at, '}')
			}
		}
		start := at + len(m.lead)
		switch c := textio.ByteAt(line, start); {
		case m.isParent:
			start, at = s.parent(m.node, start, depth)
		case c == '"':
			if at = plainEnd(line, start+1) + 1; textio.ByteAt(line, at-1) != '"' {
				at, s.irregular[m.slot] = s.other(start, depth), true
			}
		case c-'1' < 9:
			if at = digitsEnd(line, start); textio.ByteAt(line, at) == '.' || textio.ByteAt(line, at)|0x20 == 'e' {
				at = s.fraction(start, at)
			}
		default:
			if c <= ' ' {
				start, s.irregular[m.slot] = jsonscan.SkipSpace(line, start), true
			}
			at = s.value(&m.node, start, depth)
		}
		if at == invalid {
			return invalid
		}
		s.found[m.slot], previous = span{int32(start), int32(at)}, m
	}
}

// recall finds the member at a position where the likeliest was not, or returns nil.
func (s *scanner) recall(n *node, previous *member, at int) *member {
	for _, m := range previous.next[1:] {
		if m != nil && m.leads(s.line, at) && (len(m.lead) <= 16 || strings.HasPrefix(s.line[at:], m.lead)) {
			return m
		}
	}
	return s.learn(n, previous, at)
}

// close returns the end of an object or array that has no more parts.
func (s *scanner) close(at int, closer byte) int {
	if at = jsonscan.SkipSpace(s.line, at); jsonscan.Peek(s.line, at) != closer {
		return invalid
	}
	return at + 1
}

// other checks any value without looking for anything in it.
func (s *scanner) other(at, depth int) int {
	end, err := jsonscan.SkipValue(s.line, at, depth)
	if err != nil {
		return invalid
	}
	return end
}

// value is other, but faster for the usual values. It learns their keys in the node at a place, which it may add.
func (s *scanner) value(place **node, at, depth int) int {
	line := s.line
	switch c := textio.ByteAt(line, at); {
	case c == '"':
		if end := plainEnd(line, at+1); textio.ByteAt(line, end) == '"' {
			return end + 1
		}
	case c >= 'f' && c <= 't':
		// Which of the three it is cannot be predicted, so that takes no branch.
		word := textio.WordAt(line, at)
		isFalse, isOther := textio.One(word<<24 == falseWord<<24), textio.One(uint32(word) == trueWord)|textio.One(uint32(word) == nullWord)
		if isFalse|isOther != 0 {
			return at + len("true") + int(isFalse)
		}
	case c == '{' || c == '[':
		if *place == nil && s.members < mostMembers && depth < deepestLearned {
			*place = &node{}
			s.members++
		}
		switch {
		case *place == nil || depth >= jsonscan.MaxDepth:
		case c == '{':
			return s.object(*place, at+1, depth+1)
		default:
			return s.array(*place, at+1, depth+1)
		}
	default:
		digits := at + int(textio.One(c == '-'))
		if end := digitsEnd(line, digits); end == digits+1 || end > digits && textio.ByteAt(line, digits) != '0' {
			return s.fraction(at, end)
		}
	}
	return s.other(at, depth)
}

// The literals as textio.WordAt reads them.
const (
	trueWord  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	nullWord  = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	falseWord = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
)

// fraction returns the end of a number whose whole part has been checked.
func (s *scanner) fraction(start, at int) int {
	if textio.ByteAt(s.line, at) == '.' {
		point := at
		if at = digitsEnd(s.line, point+1); at == point+1 {
			return invalid
		}
	}
	if textio.ByteAt(s.line, at)|0x20 == 'e' {
		return s.other(start, 0)
	}
	return at
}

// parent scans a value that paths lead into.
func (s *scanner) parent(n *node, at, depth int) (start, end int) {
	for _, slot := range n.below {
		s.found[slot] = span{} // Of a repeated key, the last value counts.
	}
	if start = at; textio.ByteAt(s.line, at) == '{' && depth < jsonscan.MaxDepth {
		return start, s.object(n, start+1, depth+1)
	}
	start, s.irregular[n.slot] = jsonscan.SkipSpace(s.line, at), true
	return start, s.value(&n, start, depth)
}

// array scans the elements that follow an opening bracket, and returns the end of the array.
func (s *scanner) array(n *node, at, depth int) int {
	line := s.line
	if at = jsonscan.SkipSpace(line, at); textio.ByteAt(line, at) == ']' {
		return at + 1
	}
	for index := 0; ; index++ {
		if len(n.indexed) > 0 && n.indexed[index] != nil {
			child := n.indexed[index]
			start, end := s.parent(child, at, depth)
			s.found[child.slot], at = span{int32(start), int32(end)}, end
		} else {
			at = s.value(&n.element, at, depth)
		}
		if at == invalid {
			return invalid
		}
		if at = jsonscan.SkipSpace(line, at); textio.ByteAt(line, at) != ',' {
			return s.close(at, ']')
		}
		at = jsonscan.SkipSpace(line, at+1)
	}
}

// diagnose says why a line that is not blank is no record.
func diagnose(line string) error {
	start := jsonscan.SkipSpace(line, 0)
	end, err := jsonscan.SkipValue(line, start, 0)
	if trimmed := strings.TrimSpace(line); trimmed == "[" || trimmed == "{" {
		return errors.New("invalid JSON: the line only opens a value, but JSON Lines has one whole object on each line: convert the file, as with jq -c")
	}
	if err != nil {
		return err
	}
	if end = jsonscan.SkipSpace(line, end); end < len(line) {
		return jsonscan.Unexpected(line, end, "the end of the line")
	}
	kind := "a single value"
	if line[start] == '[' {
		kind = "an array"
	}
	return fmt.Errorf("the line holds %s, but JSON Lines has one object on each line", kind)
}
