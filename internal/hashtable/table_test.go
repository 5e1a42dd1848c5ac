package hashtable

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func TestTableAgreesWithAMap(t *testing.T) {
	fields, random := schemetest.EveryType(), rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 17, 90} {
		positions := make([]int, width)
		for i := range positions {
			positions[i] = random.IntN(len(fields))
		}
		types := fields.Pick(positions).Types()
		layout, reference := NewLayout(types), sortkey.NewEncoder(sortkey.Ascending(fields, positions))
		table, keys, want := New(layout, 1), layout.NewKeys(NewSeed()), map[string]uint32{}
		for round := range 12 {
			b := schemetest.Records(fields, 200, uint64(round%8), nil)
			keys.Set(b, positions)
			found, encoded := table.Find(keys, nil), reference.Encode(b).Strings
			for row, key := range encoded {
				if at, known := want[key]; known && found[row] != at || !known && found[row] != Absent {
					t.Fatalf("%v: %q was found at %d, want %d (known: %v)", types, key, found[row], at, known)
				}
			}
			inserted := table.Insert(keys, nil)
			for row, key := range encoded {
				if at, known := want[key]; known && inserted[row] != at {
					t.Fatalf("%v: %q has two entries", types, key)
				}
				want[strings.Clone(key)] = inserted[row]
			}
			decoded := &tuple.Batch{Len: b.Len, Columns: tuple.NewColumns(types)}
			table.Decode(inserted, decoded.Columns)
			picked := fields.Pick(positions)
			if again := sortkey.NewEncoder(sortkey.Ascending(picked, picked.Positions())).Encode(decoded); table.Len() != len(want) || !slices.Equal(again.Strings, encoded) {
				t.Fatalf("%v: %d keys of %d, or they changed", types, table.Len(), len(want))
			}
		}
	}
}

func TestLongStringsWithOneHashStayApart(t *testing.T) {
	layout := NewLayout([]tuple.Type{tuple.String})
	table, keys := New(layout, 0), layout.NewKeys(NewSeed())
	long := strings.Repeat("x", mostInline)
	keys.Set(&tuple.Batch{Len: 3, Columns: []*tuple.Column{{Type: tuple.String, Strings: []string{long + "a", long + "b", long + "a"}}}}, []int{0})
	copy(keys.data[layout.words:], keys.data[:layout.words])
	for range 2 {
		if at := table.Insert(keys, nil); at[0] == at[1] || at[0] != at[2] || table.Len() != 2 {
			t.Errorf("entries: %v of %d", at, table.Len())
		}
	}
}
