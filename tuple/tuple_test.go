package tuple_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/tuple"
)

func named(names string) (fields tuple.Fields) {
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, tuple.Field{Name: name, Type: tuple.Int})
	}
	return fields
}

func TestSelectOutput(t *testing.T) {
	input, arguments, keys := named("a b c"), []int{1}, []string{"c"}
	for _, c := range []struct {
		selector      tuple.Selector
		results, want string
	}{
		{tuple.All, "x", "[0 1 2 3]"},
		{tuple.None, "x", "[]"},
		{tuple.Results, "x y", "[3 4]"},
		{tuple.Swap, "x", "[0 2 3]"},
		{tuple.Replace, "b", "[0 3 2]"},
		{tuple.Replace, "a", `"a" replaces no argument`},
		{tuple.Set, "x a", "[4 1 2 3]"},
		{tuple.Selector{}, "c", "[0 1 3]"},
		{tuple.Group, "x", "[2]"},
		{tuple.Values, "x", "[0 1 3]"},
		{tuple.Names("b", "c"), "b", "[3 2]"},
		{tuple.Names("cc"), "x", `did you mean "c"`},
		{tuple.Positions(-1, 0), "x", "[3 0]"},
		{tuple.Positions(4), "x", "no position 4"},
	} {
		positions, err := c.selector.SelectOutput(input, arguments, named(c.results), keys)
		got := fmt.Sprint(positions)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with results %s: got %s, want %s", c.selector, c.results, got, c.want)
		}
	}
}

func TestSelectArguments(t *testing.T) {
	if all, _ := tuple.Group.Select(named("a b"), nil); !slices.Equal(all, []int{0, 1}) {
		t.Errorf("with no grouping, Group is %v", all)
	}
	if _, err := tuple.Swap.Select(named("a"), nil); err == nil {
		t.Error("Swap chose arguments")
	}
}

func TestHiddenFieldsAreNotSuggested(t *testing.T) {
	if _, err := named(tuple.Hidden("total") + " price").Find("total"); strings.Contains(err.Error(), tuple.Hidden("total")) {
		t.Error(err)
	}
}

func TestInt128AgreesWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() tuple.Int128 {
		x := tuple.Int128{Lo: random.Uint64(), Hi: random.Int64() >> random.IntN(64)}
		if random.IntN(2) == 0 {
			x = tuple.Int128{Lo: x.Lo>>random.IntN(64) | 1}
		}
		if random.IntN(2) == 0 {
			return x.Neg()
		}
		return x
	}
	for range 20_000 {
		x, y := draw(), draw()
		check := func(name string, got tuple.Int128, fits bool, want *big.Int) {
			if fits != (want.BitLen() <= 127) || fits && got.Big().Cmp(want) != 0 {
				t.Fatalf("%s of %s and %s: got %s (fits: %v), want %s", name, x.Big(), y.Big(), got.Big(), fits, want)
			}
		}
		sum, fits := x.Add(y)
		check("sum", sum, fits, new(big.Int).Add(x.Big(), y.Big()))
		product, fits := x.Mul(y)
		check("product", product, fits, new(big.Int).Mul(x.Big(), y.Big()))
		quotient, remainder := x.QuoRem(y)
		check("quotient", quotient, true, new(big.Int).Quo(x.Big(), y.Big()))
		check("remainder", remainder, true, new(big.Int).Rem(x.Big(), y.Big()))
		if x.Cmp(y) != x.Big().Cmp(y.Big()) {
			t.Fatalf("comparing %s and %s", x.Big(), y.Big())
		}
	}
}

func TestValueGivesCopies(t *testing.T) {
	fields := tuple.Fields{{Name: "word", Type: tuple.String}, {Name: "day", Type: tuple.Date}, {Name: "price", Type: tuple.Decimal(5, 2)}}
	b, buffer := tuple.NewBatch(fields, nil), []byte("weir")
	b.Reset(2)
	b.Columns[0].Strings[0], b.Columns[1].Ints[0], b.Columns[2].Decimals[0] = tuple.View(buffer), 1, tuple.Int128Of(250)
	b.Columns[0].SetNull(1)
	word, day, price := b.Columns[0].Value(0), b.Columns[1].Value(0), b.Columns[2].Value(0)
	copy(buffer, "lock")
	if word != "weir" || day != time.Date(1970, 1, 2, 0, 0, 0, 0, time.UTC) || price.(*big.Rat).String() != "5/2" {
		t.Errorf("got %v, %v and %v", word, day, price)
	}
	if b.Columns[0].Value(1) != nil {
		t.Error("a null is not nil")
	}
}

func FuzzParseType(f *testing.F) {
	for _, seed := range []string{"int", "decimal(10, 2)", "decimal(39,0)", " time"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		parsed, err := tuple.ParseType(name)
		if err != nil {
			return
		}
		if again, err := tuple.ParseType(parsed.String()); err != nil || again != parsed || parsed.Validate() != nil {
			t.Errorf("%q gave %v, which gives %v, %v", name, parsed, again, err)
		}
	})
}
