package sortkey_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/sortkey"
	"github.com/weir/weir/scheme/schemetest"
	"github.com/weir/weir/tuple"
)

func compare(c *tuple.Column, i, j int, descending bool) (order int) {
	switch {
	case c.IsNull(i) && c.IsNull(j):
		return 0
	case c.IsNull(i):
		return 1
	case c.IsNull(j):
		return -1
	}
	switch c.Type.Storage() {
	case tuple.InInts:
		order = cmp.Compare(c.Ints[i], c.Ints[j])
	case tuple.InFloats:
		order = -cmp.Compare(-c.Floats[i], -c.Floats[j]) // cmp puts NaN first
	case tuple.InDecimals:
		order = c.Decimals[i].Cmp(c.Decimals[j])
	case tuple.InBools:
		order = strings.Compare(map[bool]string{true: "t"}[c.Bools[i]], map[bool]string{true: "t"}[c.Bools[j]])
	case tuple.InStrings:
		order = strings.Compare(c.Strings[i], c.Strings[j])
	}
	if descending {
		return -order
	}
	return order
}

func checkOrder(t *testing.T, b *tuple.Batch, parts []sortkey.Part) {
	t.Helper()
	keys := sortkey.NewEncoder(parts).Encode(b).Strings
	checkDecoding(t, keys, parts)
	for i := range keys {
		for j := range keys {
			first := compare(b.Columns[parts[0].Position], i, j, parts[0].Descending)
			want := cmp.Or(first, compare(b.Columns[parts[1].Position], i, j, parts[1].Descending))
			if got := strings.Compare(keys[i], keys[j]); got != want {
				t.Fatalf("by %v, %q and %q compare as %d, want %d", parts, keys[i], keys[j], got, want)
			}
			if same := strings.HasPrefix(keys[j], sortkey.Prefix(keys[i], parts[:1])); same != (first == 0) {
				t.Fatalf("by %v, %q and %q share a group: %v", parts, keys[i], keys[j], same)
			}
		}
	}
}

// checkDecoding relies on the order: only equal values have equal keys.
func checkDecoding(t *testing.T, keys []string, parts []sortkey.Part) {
	t.Helper()
	parts = slices.Clone(parts)
	parts[0].Position, parts[1].Position = 0, 1
	back := &tuple.Batch{Len: len(keys), Columns: tuple.NewColumns([]tuple.Type{parts[0].Type, parts[1].Type})}
	new(sortkey.Decoder).Decode(keys, parts, []*tuple.Column{back.Columns[0]})
	new(sortkey.Decoder).Decode(keys, parts, []*tuple.Column{nil, back.Columns[1]})
	if again := sortkey.NewEncoder(parts).Encode(back).Strings; !slices.Equal(again, keys) {
		t.Fatalf("by %v, %q came back as %q", parts, keys, again)
	}
}

func TestKeysCompareAsValuesDo(t *testing.T) {
	fields := schemetest.EveryType()
	b := schemetest.Records(fields, 60, 1, nil)
	for i := range fields {
		for directions := range 4 {
			parts := sortkey.Ascending(fields, []int{i, (i + 3) % len(fields)})
			parts[0].Descending, parts[1].Descending = directions&1 != 0, directions&2 != 0
			checkOrder(t, b, parts)
		}
	}
}

func FuzzKeys(f *testing.F) {
	f.Add("a", "a\x00", math.Copysign(0, -1), 0.0, false)
	f.Add("12345678\x01", "12345678\x00\x02", math.NaN(), math.Inf(1), true)
	f.Add("\xff", "\xff", -math.NaN(), math.NaN(), true)
	f.Fuzz(func(t *testing.T, a, b string, x, y float64, descending bool) {
		batch := &tuple.Batch{Len: 2, Columns: []*tuple.Column{{Type: tuple.String, Strings: []string{a, b}}, {Type: tuple.Float, Floats: []float64{x, y}}}}
		checkOrder(t, batch, []sortkey.Part{{Type: tuple.String, Descending: descending}, {Position: 1, Type: tuple.Float}})
		if back := sortkey.FloatOfOrder(sortkey.FloatOrder(x)); math.Float64bits(back) != math.Float64bits(sortkey.Canonical(x)) {
			t.Errorf("%v came back as %v", x, back)
		}
	})
}
