package jsonl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/weir/weir/internal/jsonscan"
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
}

func newScanner() *scanner { return &scanner{root: &node{}, slots: noSlot + 1} }

// scan reports whether text[start:end] is one object, and sets the slots of the values that it has in found.
func (s *scanner) scan(text string, start, end int) bool {
	s.line = text[:end]
	if start = jsonscan.SkipSpace(s.line, start); jsonscan.Peek(s.line, start) != '{' {
		return false
	}
	at := s.object(s.root, start+1, 1)
	return at != invalid && jsonscan.SkipSpace(s.line, at) == end
}

// byteAt and wordAt may look past the line's end. No token goes on over that, so a scan stops there.
func byteAt(line string, at int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(line)), at))
}

func wordAt(line string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(line)), at))[:])
}

func (m *member) leads(line string, at int) bool {
	return (wordAt(line, at)&m.masks[0]^m.words[0])|(wordAt(line, at+8)&m.masks[1]^m.words[1]) == 0
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// plainEnd returns the position of the next quote, backslash or control character.
func plainEnd(line string, at int) int {
	for ; ; at += 8 {
		word := wordAt(line, at)
		if found := ((word ^ ones*2 - ones*0x21) | (word ^ ones*'\\' - ones)) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// digitsEnd returns the position of the next byte that is no digit.
func digitsEnd(line string, at int) int {
	for ; ; at += 8 {
		word := wordAt(line, at) ^ ones*'0'
		if found := (word + ones*0x76 | word) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
}

// object scans the members that follow an opening brace, and returns the end of the object.
func (s *scanner) object(n *node, at, depth int) int {
	line := s.line
	for previous := &n.first; ; {
		if byteAt(line, at) == '}' {
			return at + 1
		}
		m := previous.next[0]
		if m == nil || !m.leads(line, at) || len(m.lead) > 16 && !strings.HasPrefix(line[at:], m.lead) {
			if m = s.recall(n, previous, at); m == nil {
				return s.close(at, '}')
			}
		}
		start := at + len(m.lead)
		switch c := byteAt(line, start); {
		case m.node != nil && m.node.children != nil:
			start, at = s.parent(m.node, start, depth)
		case c == '"':
			if at = plainEnd(line, start+1) + 1; byteAt(line, at-1) != '"' {
				at = s.other(start, depth)
			}
		case c-'1' < 9:
			if at = digitsEnd(line, start); byteAt(line, at) == '.' || byteAt(line, at)|0x20 == 'e' {
				at = s.other(start, depth)
			}
		case c == '{' && depth < deepestLearned && m != &n.stranger:
			if m.node == nil {
				m.node = &node{}
			}
			at = s.object(m.node, start+1, depth+1)
		default:
			start = jsonscan.SkipSpace(line, start)
			at = s.other(start, depth)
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

// parent scans a value that paths lead into.
func (s *scanner) parent(n *node, at, depth int) (start, end int) {
	for _, slot := range n.below {
		s.found[slot] = span{} // Of a repeated key, the last value counts.
	}
	switch start = jsonscan.SkipSpace(s.line, at); {
	case depth >= jsonscan.MaxDepth:
	case byteAt(s.line, start) == '{':
		return start, s.object(n, start+1, depth+1)
	case byteAt(s.line, start) == '[' && len(n.indexed) > 0:
		return start, s.array(n, start+1, depth+1)
	}
	return start, s.other(start, depth)
}

// array scans the elements that follow an opening bracket, and returns the end of the array.
func (s *scanner) array(n *node, at, depth int) int {
	if end := s.close(at, ']'); end != invalid {
		return end
	}
	for index := 0; ; index++ {
		if child := n.indexed[index]; child == nil {
			at = s.other(jsonscan.SkipSpace(s.line, at), depth)
		} else {
			var start int
			start, at = s.parent(child, at, depth)
			s.found[child.slot] = span{int32(start), int32(at)}
		}
		if at == invalid {
			return invalid
		}
		if at = jsonscan.SkipSpace(s.line, at); byteAt(s.line, at) != ',' {
			return s.close(at, ']')
		}
		at++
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
