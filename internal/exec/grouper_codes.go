package exec

import (
	"github.com/weir/weir/internal/hashtable"
	"github.com/weir/weir/tuple"
)

// keyMemo finds the groups of keys that all come from small dictionaries, without hashing them.
type keyMemo struct {
	dictionaries []uint64
	// at has the table's entry for each combination of the keys' codes, or hashtable.Absent.
	at           []uint32
	combinations []uint32
	codes        []int32
	// unknown are the rows whose entries it lacked, and missed their keys.
	unknown []int32
	missed  tuple.Batch
	found   []uint32
}

// forget must be called whenever the table is emptied.
func (m *keyMemo) forget() { m.at = m.at[:0] }

// suits reports whether the memo can serve these keys, and makes it ready if so.
func (m *keyMemo) suits(keys []*tuple.Column) bool {
	m.dictionaries = tuple.Resize(m.dictionaries, len(keys))
	size := 1
	for i, c := range keys {
		coding := c.Coding()
		if coding == nil || coding.Size >= tuple.SmallDictionary/size {
			return false
		}
		// Null is one more code.
		if size *= coding.Size + 1; m.dictionaries[i] != coding.Dictionary {
			m.dictionaries[i] = coding.Dictionary
			m.forget()
		}
	}
	for len(m.at) < size {
		m.at = append(m.at, hashtable.Absent)
	}
	return true
}

// insertByCodes sets g.at as the table's Insert would.
func (g *grouper) insertByCodes(keys []*tuple.Column, records int) {
	m := &g.memo
	combinations := tuple.Resize(m.combinations, records)
	clear(combinations)
	for _, c := range keys {
		combine(combinations, c.Codes(&m.codes), uint32(c.Coding().Size)+1)
	}
	at, known, unknown := tuple.Resize(g.at, records), m.at, m.unknown[:0]
	for row, combination := range combinations {
		if at[row] = known[combination]; at[row] == hashtable.Absent {
			unknown = append(unknown, int32(row))
		}
	}
	if g.at, m.combinations, m.unknown = at, combinations, unknown; len(unknown) == 0 {
		return
	}
	for i, c := range keys {
		if i == len(m.missed.Columns) {
			m.missed.Columns = append(m.missed.Columns, tuple.NewColumn(c.Type))
		}
		m.missed.Columns[i].Gather(c, unknown)
	}
	m.missed.Len = len(unknown)
	g.keys.Set(&m.missed, g.of.partial.Positions[:len(keys)])
	m.found = g.table.Insert(g.keys, m.found)
	for i, row := range unknown {
		at[row], known[combinations[row]] = m.found[i], m.found[i]
	}
}

// combine appends codes to the combinations, as one more digit.
func combine(combinations []uint32, codes []int32, base uint32) {
	for row, code := range codes[:len(combinations)] {
		combinations[row] = combinations[row]*base + uint32(code)
	}
}
