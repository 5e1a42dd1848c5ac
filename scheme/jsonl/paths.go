package jsonl

import (
	"strconv"
	"strings"

	"github.com/weir/weir/internal/jsonscan"
)

const (
	// mostMembers bounds the members and nodes that a scanner remembers of input whose keys never repeat.
	mostMembers = 4096
	// longestLead and deepestLearned bound the memory of each member and the depth of the recursion.
	longestLead    = 256
	deepestLearned = 8
)

// noSlot is the slot of every value that is not wanted. Writing to it costs less than asking.
const noSlot = 0

// node is a place in records: the record itself, or a key below another node.
type node struct {
	// slot is where the value at this place goes.
	slot int
	// below has the slots of all places inside this one.
	below []int
	// children has the keys that are wanted.
	children map[string]*node
	// indexed has the children whose keys could be an array's indexes.
	indexed map[int]*node

	// element is the place of the other elements of an array here, once one is seen to hold something.
	element *node

	// first stands before the first member of an object here.
	first member
	// stranger is the latest member here that there was no room to remember.
	stranger member
	// members has those seen in objects here, by their lead.
	members map[string]*member
}

// member is one spelling of a key, with what was seen to follow it.
type member struct {
	// words and masks hold the first 16 bytes of lead.
	words, masks [2]uint64
	// lead is the text from the previous value, or the brace, up to this member's value.
	lead string
	slot int
	node *node // nil until an object or array is seen here, unless the key is wanted
	// isParent is true if something inside the value is wanted.
	isParent bool
	// next has the members that have come after this one, the latest first.
	next [4]*member
}

func memberAt(n *node, lead string) member {
	m := member{lead: lead, node: n}
	if n != nil {
		m.slot, m.isParent = n.slot, n.children != nil
	}
	return m
}

func newMember(n *node, lead string) *member {
	m := memberAt(n, strings.Clone(lead))
	for i := range min(len(lead), 16) {
		m.words[i/8] |= uint64(lead[i]) << (i % 8 * 8)
		m.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return &m
}

// want returns the slot for the value at a path, and gives it one if it has none.
func (s *scanner) want(path []string) int {
	n := s.root
	var parents []*node
	for _, key := range path {
		child := n.children[key]
		if child == nil {
			child = n.addChild(key)
		}
		n, parents = child, append(parents, n)
	}
	if n.slot == noSlot {
		n.slot = s.slots
		s.slots, s.irregular = s.slots+1, append(s.irregular, false)
		for _, parent := range parents[1:] {
			parent.below = append(parent.below, n.slot)
		}
	}
	return n.slot
}

func (n *node) addChild(key string) *node {
	if n.children == nil {
		n.children, n.indexed = map[string]*node{}, map[int]*node{}
	}
	child := &node{}
	n.children[key] = child
	if index, err := strconv.Atoi(key); err == nil && index >= 0 && strconv.Itoa(index) == key {
		n.indexed[index] = child
	}
	return child
}

// learn reads a member's lead the long way, and remembers that it can follow previous. It returns nil if there is none.
func (s *scanner) learn(n *node, previous *member, at int) *member {
	line := s.line
	key := jsonscan.SkipSpace(line, at)
	if previous != &n.first {
		if jsonscan.Peek(line, key) != ',' {
			return nil
		}
		key = jsonscan.SkipSpace(line, key+1)
	}
	if jsonscan.Peek(line, key) != '"' {
		return nil
	}
	quoted, value, err := jsonscan.SkipKey(line, key)
	if err != nil {
		return nil
	}
	lead := line[at:value]
	m := n.members[lead]
	if m == nil {
		s.key = jsonscan.AppendUnquoted(s.key[:0], quoted)
		child := n.children[string(s.key)]
		if child == nil && n == s.root && s.discover != nil {
			child = s.discover(string(s.key))
		}
		if s.members >= mostMembers || len(lead) > longestLead {
			n.stranger = memberAt(child, lead)
			return &n.stranger
		}
		if n.members == nil {
			n.members = map[string]*member{}
		}
		m = newMember(child, lead)
		n.members[m.lead] = m
		s.members++
	}
	previous.expect(m)
	return m
}

// expect puts m first among the members that may come next.
func (previous *member) expect(m *member) {
	copy(previous.next[1:], previous.next[:])
	previous.next[0] = m
}
