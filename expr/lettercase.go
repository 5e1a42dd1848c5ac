package expr

import (
	"unicode/utf8"

	"github.com/weir/weir/tuple"
)

// caseMap puts strings in lower or upper case, one character at a time.
type caseMap struct {
	convert func(rune) rune
	ascii   [utf8.RuneSelf]byte
	// changes is 1 for each byte that the map may alter.
	changes [256]uint8
}

func newCaseMap(convert func(rune) rune) *caseMap {
	m := &caseMap{convert: convert}
	for b := range m.changes {
		m.changes[b] = 1
		if b < utf8.RuneSelf {
			m.ascii[b] = byte(convert(rune(b)))
			m.changes[b] = bit(m.ascii[b] != byte(b))
		}
	}
	return m
}

func (m *caseMap) bind(args []*node) (*node, error) {
	n := strict(tuple.String, m.kernel, args...)
	n.costly = true
	return n, nil
}

func (m *caseMap) kernel(f *frame) {
	addNulls(f.out, f.unneeded)
	out := f.out.Strings
	for row, s := range f.args[0].Strings[:len(out)] {
		var changes uint8
		for i := range len(s) {
			changes |= m.changes[s[i]]
		}
		if changes != 0 && !f.out.IsNull(row) {
			s = f.arena.Keep(m.append(f.arena.Reserve(len(s)), s))
		}
		out[row] = s
	}
}

// append keeps bytes that are not UTF-8 as they are, where strings.ToLower would lose them.
func (m *caseMap) append(dst []byte, s string) []byte {
	for i := 0; i < len(s); {
		if b := s[i]; b < utf8.RuneSelf {
			dst = append(dst, m.ascii[b])
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 {
			dst = append(dst, s[i])
		} else {
			dst = utf8.AppendRune(dst, m.convert(r))
		}
		i += size
	}
	return dst
}
